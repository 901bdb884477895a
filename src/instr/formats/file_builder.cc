#include "instr/formats/file_builder.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_split.h"
#include "file/compression/zlib_block.h"
#include "file/cursor.h"
#include "instr/formats/errors.h"
#include "names/ids.h"

namespace slimprof::internal::instr {
namespace {

// Names are interned in batches, since that takes the exclusive lock.
constexpr size_t kNamesPerLock = 512;

// The end of a zlib stream is a checksum of all of it.
uint64_t HashEnd(std::string_view block) {
  constexpr size_t kBytes = 64;
  return MixHash(block.size(),
                 HashSpelling(block.substr(block.size() -
                                           std::min(block.size(), kBytes))));
}

}  // namespace

FileBuilder::FileBuilder(const Input& input, SharedSum& shared_sum,
                         bool for_sum, InstrFile& file)
    : input_(input),
      shared_sum_(shared_sum),
      for_sum_(for_sum),
      file_(file),
      lock_(shared_sum.mutex) {
  file.table.Clear();
  file = {.size = input.bytes().size(), .table = std::move(file.table)};
}

absl::Status FileBuilder::Exclusively(
    absl::FunctionRef<absl::Status()> change) {
  lock_.unlock();
  const absl::Cleanup share_again = [this] { lock_.lock(); };
  const std::scoped_lock exclusive(shared_sum_.mutex);
  return change();
}

absl::Status FileBuilder::Intern(std::span<PendingName> names) {
  const auto is_new = [](const PendingName& name) {
    return name.id == kNoName;
  };
  if (std::ranges::none_of(names, is_new)) return absl::OkStatus();
  return WithPrefix(input_.name(), Exclusively([&]() -> absl::Status {
                      for (PendingName& name : names) {
                        if (!is_new(name)) continue;
                        ASSIGN_OR_RETURN(name.id,
                                         shared_sum_.sum.names().InternHashed(
                                             name.text, name.hash, name.guid));
                      }
                      return absl::OkStatus();
                    }));
}

absl::Status FileBuilder::ReadNameBlocks(
    std::string_view section, uint64_t offset,
    absl::FunctionRef<void(std::span<const NameId>)> use) {
  // The cache of blocks may take as much memory as the sum's names and this
  // much more, however many inputs there are.
  constexpr uint64_t kSpareBytes = uint64_t{4} << 20U;
  constexpr size_t kMaxBlocksPerHash = 8;
  const std::string title = Cat(input_.name(), ": ", kMalformed);
  Cursor cursor({section, title, offset});
  while (!cursor.at_end()) {
    const uint64_t start = offset + cursor.position();
    const uint64_t size = cursor.Uleb("the size of a block of names");
    const uint64_t compressed_size =
        cursor.Uleb("the size of a block of names");
    const std::string_view stored = cursor.Take(
        compressed_size != 0 ? compressed_size : size, "a block of names");
    if (!cursor.ok()) break;
    while (cursor.rest().starts_with('\0')) cursor.Take(1, "padding");

    const uint64_t hash = MixHash(HashEnd(stored), compressed_size);
    const auto find = [&]() -> const SharedSum::Block* {
      const auto alike = shared_sum_.blocks.find(hash);
      if (alike == shared_sum_.blocks.end()) return nullptr;
      for (const SharedSum::Block& block : alike->second) {
        if (block.size == size && block.stored == stored) return &block;
      }
      return nullptr;
    };
    if (const SharedSum::Block* block = find()) {
      use(block->names);
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<NameId> ids,
                     InternBlock(stored, size, compressed_size != 0, start));
    use(ids);
    RETURN_IF_ERROR(Exclusively([&] {
      if (shared_sum_.block_bytes < kSpareBytes + names().HeapBytes() &&
          find() == nullptr &&
          shared_sum_.blocks[hash].size() < kMaxBlocksPerHash) {
        shared_sum_.block_bytes += sizeof(SharedSum::Block) + stored.size() +
                                   (ids.size() * sizeof(NameId));
        shared_sum_.blocks[hash].push_back(
            {std::string(stored), size, std::move(ids)});
      }
      return absl::OkStatus();
    }));
  }
  return cursor.status();
}

absl::Status FileBuilder::ReadVtableNames(std::string_view section,
                                          uint64_t offset) {
  std::vector<NameId>& names = file_.properties.vtable_names;
  return ReadNameBlocks(section, offset, [&](std::span<const NameId> ids) {
    names.insert(names.end(), ids.begin(), ids.end());
  });
}

absl::StatusOr<std::vector<NameId>> FileBuilder::InternBlock(
    std::string_view stored, uint64_t size, bool compressed, uint64_t offset) {
  constexpr const char* kWords = "failed to uncompress data (zlib)";
  std::optional<HeapBlock> inflated;
  std::string_view text = stored;
  if (compressed) {
    if (ExceedsDecompressionLimit(size, stored.size())) {
      return Damaged(input_, kWords, offset, stored.size(),
                     " bytes of names claim to unpack to ", size);
    }
    inflated = Inflate(stored, size);
    if (!inflated)
      return Damaged(input_, kWords, offset, "a block of names is damaged");
    text = {inflated->data(), size};
  }
  std::vector<NameId> ids;
  std::vector<PendingName> found;
  const auto intern = [&]() -> absl::Status {
    RETURN_IF_ERROR(Intern(found));
    for (const PendingName& name : found) ids.push_back(name.id);
    found.clear();
    return absl::OkStatus();
  };
  for (const absl::string_view piece :
       absl::StrSplit(ToAbsl(text), kNameSeparator)) {
    const std::string_view name = ToStd(piece);
    if (name.empty()) {
      return Damaged(input_, Cat(kMalformed, ": symbol name is empty"), offset,
                     "a block of names has an empty one");
    }
    const uint64_t hash = HashSpelling(name);
    const std::optional<NameId> id = names().FindSpelling(name, hash);
    found.push_back({name, id ? Guid{} : GuidOf(name), hash, kNoRecord,
                     id.value_or(kNoName)});
    if (found.size() == kNamesPerLock) RETURN_IF_ERROR(intern());
  }
  RETURN_IF_ERROR(intern());
  return ids;
}

void FileBuilder::Reserve(size_t records, size_t names_in_file) {
  if (names().size() != 0) return;
  table().records.reserve(records);
  Exclusively([&] {
    if (names().size() == 0)
      shared_sum_.sum.names().Reserve(names_in_file, true);
    return absl::OkStatus();
  }).IgnoreError();
}

// Three passes, since each needs what the one before has fetched.
void FileBuilder::Prefetch(
    std::span<const std::pair<Guid, uint64_t>> keys) const {
  if (!for_sum_) return;
  const Sum& sum = shared_sum_.sum;
  for (const auto& [guid, hash] : keys) sum.Prefetch(guid, hash);
  absl::InlinedVector<const Record*, 32> records;
  for (const auto& [guid, hash] : keys) {
    if (const Record* record = sum.Guess(guid, hash)) {
      PrefetchLine(records.emplace_back(record));
      PrefetchLine(&record->sum_index);
    }
  }
  for (const Record* record : records) PrefetchText(sum.NameOf(*record));
}

// Whether `values` is a block of just the sites of `known`, all empty. A block
// in another byte order never matches, and is then read in full.
bool FileBuilder::DropIfSitesEmpty(const Record& known,
                                   std::string_view values) {
  const Extras& extras = shared_sum_.sum.table().extras[known.extras];
  if (extras.above_cap || extras.bitmap.size != 0 ||
      extras.uniformity != kNone || values.size() < 8)
    return false;
  uint32_t kinds = 0;
  size_t at = 8;
  for (uint64_t kind = 0; kind < kValueKinds; ++kind) {
    const uint64_t sites = extras.sites[kind].size;
    if (sites == 0) continue;
    ++kinds;
    const size_t end = at + 8 + PadTo8(sites);
    if (end > values.size() ||
        Load<uint64_t>(&values[at]) != (sites << 32U | kind))
      return false;
    for (at += 8; at < end; at += 8) {
      if (Load<uint64_t>(&values[at]) != 0) return false;
    }
  }
  if (at != values.size() || Load<uint32_t>(&values[4]) != kinds) return false;
  table().dropped_extras.push_back(known.extras);
  return true;
}

Record& FileBuilder::Add(Guid guid, uint64_t hash, NameId name,
                         size_t counter_count, const Record* known) {
  return table().records.emplace_back(Record{
      .guid = guid,
      .hash = hash,
      .first_counter = table().counters.size() - counter_count,
      .counter_count = static_cast<uint32_t>(counter_count),
      .name = name,
      .sum_index =
          known == nullptr ? kNone : static_cast<uint32_t>(next_known_ - 1)});
}

Record& FileBuilder::AddNamed(std::string_view name, Guid guid, uint64_t hash,
                              size_t counter_count) {
  pending_.push_back({name, guid, HashSpelling(name), table().records.size()});
  return Add(guid, hash, kNoName, counter_count, nullptr);
}

void FileBuilder::AddValueName(std::string_view name, Guid guid, size_t kind) {
  pending_.push_back({.text = name,
                      .guid = guid,
                      .hash = HashSpelling(name),
                      .is_vtable = kind == kVtables});
}

absl::Status FileBuilder::InternPending(bool last) {
  if (!last && pending_.size() < kNamesPerLock) return absl::OkStatus();
  RETURN_IF_ERROR(Intern(pending_));
  for (const PendingName& name : pending_) {
    if (name.record != kNoRecord) table().records[name.record].name = name.id;
    if (name.is_vtable) file_.properties.vtable_names.push_back(name.id);
  }
  pending_.clear();
  if (table().records.size() + shared_sum_.sum.table().records.size() > kMaxIds)
    return WithPrefix(input_.name(), OutOfIds("records"));
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
