#include "instr/collector.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_split.h"
#include "file/compression/zlib_block.h"
#include "file/cursor.h"
#include "instr/faults.h"
#include "names/ids.h"

namespace slimprof::internal::instr {
namespace {

// The end of a zlib stream is a checksum of all of it.
uint64_t HashEnd(std::string_view block) {
  constexpr size_t kBytes = 64;
  return MixHash(block.size(),
                 HashSpelling(block.substr(block.size() -
                                           std::min(block.size(), kBytes))));
}

}  // namespace

Collector::Collector(const Input& input, Catalog& catalog, bool for_sum,
                     InstrFile& file)
    : input_(input),
      catalog_(catalog),
      for_sum_(for_sum),
      file_(file),
      lock_(catalog.mutex) {
  file.table.Clear();
  file = {.size = input.bytes().size(), .table = std::move(file.table)};
}

absl::Status Collector::Exclusively(absl::FunctionRef<absl::Status()> change) {
  lock_.unlock();
  const absl::Cleanup share_again = [this] { lock_.lock(); };
  const std::scoped_lock exclusive(catalog_.mutex);
  return change();
}

absl::Status Collector::Intern(std::span<Pending> names) {
  const auto is_new = [](const Pending& name) { return name.id == kNoName; };
  if (std::ranges::none_of(names, is_new)) return absl::OkStatus();
  return WithPrefix(
      input_.name(), Exclusively([&]() -> absl::Status {
        for (Pending& name : names) {
          if (!is_new(name)) continue;
          ASSIGN_OR_RETURN(
              name.id, catalog_.sum.names().InternHashed(name.text, name.guid));
        }
        return absl::OkStatus();
      }));
}

absl::Status Collector::ReadNameBlocks(
    std::string_view section, uint64_t offset,
    absl::FunctionRef<void(std::span<const NameId>)> use) {
  // The blocks that are kept follow the size of the sum, and not the number of
  // inputs.
  constexpr uint64_t kSpareBytes = uint64_t{4} << 20U;
  constexpr size_t kMostAlike = 8;
  const std::string title = Cat(input_.name(), ": ", kMalformed);
  Cursor cursor({section, title, offset});
  while (!cursor.at_end()) {
    const uint64_t start = offset + cursor.position();
    const uint64_t size = cursor.Uleb("the size of a block of names");
    const uint64_t packed_size = cursor.Uleb("the size of a block of names");
    const std::string_view stored =
        cursor.Take(packed_size != 0 ? packed_size : size, "a block of names");
    if (!cursor.ok()) break;
    while (cursor.rest().starts_with('\0')) cursor.Take(1, "padding");

    const uint64_t hash = MixHash(HashEnd(stored), packed_size);
    const auto find = [&]() -> const Catalog::Block* {
      const auto alike = catalog_.blocks.find(hash);
      if (alike == catalog_.blocks.end()) return nullptr;
      for (const Catalog::Block& block : alike->second) {
        if (block.size == size && block.stored == stored) return &block;
      }
      return nullptr;
    };
    if (const Catalog::Block* block = find()) {
      use(block->names);
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<NameId> ids,
                     InternBlock(stored, size, packed_size != 0, start));
    use(ids);
    RETURN_IF_ERROR(Exclusively([&] {
      if (catalog_.block_bytes < kSpareBytes + names().HeapBytes() &&
          find() == nullptr && catalog_.blocks[hash].size() < kMostAlike) {
        catalog_.block_bytes += sizeof(Catalog::Block) + stored.size() +
                                (ids.size() * sizeof(NameId));
        catalog_.blocks[hash].push_back(
            {std::string(stored), size, std::move(ids)});
      }
      return absl::OkStatus();
    }));
  }
  return cursor.status();
}

absl::StatusOr<std::vector<NameId>> Collector::InternBlock(
    std::string_view stored, uint64_t size, bool packed, uint64_t offset) {
  constexpr const char* kWords = "failed to uncompress data (zlib)";
  std::optional<HeapBlock> unpacked;
  std::string_view text = stored;
  if (packed) {
    if (PassesUnpackLimit(size, stored.size())) {
      return Damaged(input_, kWords, offset, stored.size(),
                     " bytes of names claim to unpack to ", size);
    }
    unpacked = Inflate(stored, size);
    if (!unpacked)
      return Damaged(input_, kWords, offset, "a block of names is damaged");
    text = {unpacked->data(), size};
  }
  std::vector<Pending> found;
  for (const absl::string_view piece :
       absl::StrSplit(ToAbsl(text), kNameSeparator)) {
    const std::string_view name = ToStd(piece);
    if (name.empty()) {
      return Damaged(input_, Cat(kMalformed, ": symbol name is empty"), offset,
                     "a block of names has an empty one");
    }
    const std::optional<NameId> id =
        names().FindSpelling(name, HashSpelling(name));
    found.push_back({.text = name,
                     .guid = id ? Guid{} : GuidOf(name),
                     .id = id.value_or(kNoName)});
  }
  RETURN_IF_ERROR(Intern(found));
  std::vector<NameId> ids(found.size());
  std::ranges::transform(found, ids.begin(), &Pending::id);
  return ids;
}

Record& Collector::Add(Guid guid, uint64_t hash, NameId name,
                       size_t counter_count, const Record* known) {
  return table().records.emplace_back(Record{
      .guid = guid,
      .hash = hash,
      .first_counter = table().counters.size() - counter_count,
      .counter_count = static_cast<uint32_t>(counter_count),
      .name = name,
      .in_sum = known == nullptr ? kNone : static_cast<uint32_t>(guess_ - 1)});
}

Record& Collector::AddNamed(std::string_view name, Guid guid, uint64_t hash,
                            size_t counter_count) {
  pending_.push_back({name, guid, table().records.size()});
  return Add(guid, hash, kNoName, counter_count, nullptr);
}

void Collector::AddValueName(std::string_view name, Guid guid, size_t kind) {
  pending_.push_back(
      {.text = name, .guid = guid, .is_vtable = kind == kVtables});
}

absl::Status Collector::InternPending(bool last) {
  constexpr size_t kBatch = 1024;
  if (!last && pending_.size() < kBatch) return absl::OkStatus();
  RETURN_IF_ERROR(Intern(pending_));
  for (const Pending& name : pending_) {
    if (name.record != kNoRecord) table().records[name.record].name = name.id;
    if (name.is_vtable) file_.properties.vtable_names.push_back(name.id);
  }
  pending_.clear();
  if (table().records.size() + catalog_.sum.table().records.size() > kMaxIds)
    return WithPrefix(input_.name(), OutOfIds("records"));
  return absl::OkStatus();
}

}  // namespace slimprof::internal::instr
