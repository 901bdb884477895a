// A function's bytes are found through offsets_, and parsed anew for each
// request, so the source holds only an index. Decode() is the reference: it
// takes every valid function and words every error. Validate() and Pack() run
// the same parser with other sinks, and leave what they cannot finish to it.
#include "io/binary/binary_source.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"
#include "io/binary/node_decoder.h"
#include "io/readers.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {
namespace {

// Moves from the start of a composite node to its counts, if it has any.
bool EnterBlock(Cursor& cursor) {
  const Blocks blocks = ReadBlocks(cursor);
  if (blocks.begin != nullptr) cursor.MoveTo(blocks.begin);
  return blocks.begin != nullptr;
}

}  // namespace

BinarySource::BinarySource(InputPtr input, Tables tables, Encoding encoding)
    : FunctionSource(std::move(tables)),
      input_(std::move(input)),
      encoding_(std::move(encoding)) {}

uint32_t BinarySource::ReadKey(Cursor& cursor) const {
  if (contexts() == nullptr) {
    return cursor.UlebIndex("a function's name", names().size());
  }
  const uint32_t index =
      cursor.UlebIndex("a function's context", encoding_.context_ids.size());
  return cursor.ok() ? Index(encoding_.context_ids[index]) : 0;
}

size_t BinarySource::KeyLimit() const {
  return contexts() == nullptr ? names().size() : contexts()->size();
}

absl::StatusOr<size_t> BinarySource::AddMetadata(const Region& region,
                                                 MetadataLayout layout) {
  const Metadata last = metadata_.empty() ? Metadata{} : metadata_.back();
  const uint64_t begin = last.end;
  metadata_.push_back({region, layout, size(), begin + region.bytes.size()});
  key_metadata_.resize(KeyLimit());
  for (size_t i = last.functions; i < size(); ++i)
    key_metadata_[keys_[i]].has_function = true;
  size_t strays = 0;
  Cursor cursor(region);
  while (!cursor.at_end()) {
    const uint32_t key = ReadKey(cursor);
    if (!cursor.ok()) break;
    KeyMetadata& entry = key_metadata_[key];
    if (!entry.has_function && entry.place <= begin) ++strays;
    entry.place = (begin + cursor.position()) & INT64_MAX;
    ReadMetadata(cursor, names(), layout, nullptr);
  }
  RETURN_IF_ERROR(cursor.status("the function metadata"));
  return strays;
}

void BinarySource::EndMetadata() {
  if (metadata_.empty()) return;
  const std::vector<KeyMetadata> by_key = std::move(key_metadata_);
  metadata_places_.resize(size());
  for (size_t i = 0; i < size(); ++i) {
    const uint64_t place = by_key[keys_[i]].place;
    if (i < MetadataAt(place).functions) metadata_places_[i] = place;
  }
}

const BinarySource::Metadata& BinarySource::MetadataAt(uint64_t place) const {
  return *std::ranges::lower_bound(metadata_, place, {}, &Metadata::end);
}

bool BinarySource::HasRepeats() const {
  if (contexts() == nullptr && !names().ordered()) return ByKey().repeats;
  std::vector<bool> seen(KeyLimit());
  for (const uint32_t key : keys_) {
    if (seen[key]) return true;
    seen[key] = true;
  }
  return false;
}

// Only in an ordered table is an id as good as its name.
void BinarySource::HashKeys(std::span<const uint32_t> keys,
                            uint64_t* hashes) const {
  if (!names().ordered()) return names().HashSpellings(keys, hashes);
  for (const uint32_t key : keys) *hashes++ = MixHash(0, key);
}

const BinarySource::KeyIndex& BinarySource::ByKey() const {
  return by_key_.Get([this] {
    KeyIndex index{HashIndex(size())};
    std::array<uint64_t, 256> hashes;  // A batch, so that cache misses overlap.
    for (size_t begin = 0; begin < size(); begin += hashes.size()) {
      const size_t count = std::min(hashes.size(), size() - begin);
      HashKeys({&keys_[begin], count}, hashes.data());
      index.repeats |= !index.functions.InsertNew(
          hashes, count, begin, [this](uint32_t a, uint32_t b) {
            return names().Compare(ToNameId(keys_[a]), ToNameId(keys_[b])) == 0;
          });
    }
    return index;
  });
}

std::optional<size_t> BinarySource::FindName(NameRef name) const {
  const bool strings = names().guid_only_count() == 0;
  if (contexts() != nullptr || (strings && !name.has_text()) ||
      (!strings && names().ordered())) {
    return FunctionSource::FindName(name);
  }
  if (!names().ordered()) {
    if (!strings) name = name.guid();
    return ByKey().functions.Find(HashSpelling(name), [&](uint32_t function) {
      return names().Equals(ToNameId(keys_[function]), name);
    });
  }
  // Binary searches serve a few lookups; many repay hashing every name.
  if (searches_.load(std::memory_order_relaxed) > size() / 8) {
    return FunctionSource::FindName(name);
  }
  ++searches_;
  const std::optional<NameId> id = names().Find(name);
  if (!id) return std::nullopt;
  return ByKey().functions.Find(MixHash(0, Index(*id)), [&](uint32_t function) {
    return ToNameId(keys_[function]) == *id;
  });
}

FunctionKey BinarySource::key(size_t function) const {
  if (contexts() == nullptr) return {ToNameId(keys_[function])};
  return contexts()->Key(ToContextId(keys_[function]));
}

const BinarySource::Section& BinarySource::SectionOf(size_t function) const {
  return *std::ranges::upper_bound(sections_, function, {},
                                   &Section::end_function);
}

NodeEncoding BinarySource::EncodingOf(size_t function) const {
  return {&names(), encoding_.has_vtables, SectionOf(function).composite};
}

Cursor BinarySource::CursorOn(size_t function) const {
  const Section& section = SectionOf(function);
  return {section.region, offsets_[function],
          function + 1 < section.end_function ? offsets_[function + 1]
                                              : section.region.bytes.size()};
}

absl::Status BinarySource::StatusIn(const Cursor& cursor,
                                    size_t function) const {
  if (cursor.ok()) return absl::OkStatus();
  return cursor.status("function " + Quote(KeyToString(key(function))));
}

const uint8_t* BinarySource::ReadHead(Cursor& cursor, size_t function,
                                      uint64_t& head) const {
  const bool composite = SectionOf(function).composite;
  if (!composite) head = cursor.Uleb("a head count");
  const uint8_t* const key = cursor.next();
  const size_t key_start = cursor.position();
  const uint32_t stored = ReadKey(cursor);
  if (stored != keys_[function] && cursor.ok() &&
      (contexts() != nullptr ||
       names().Compare(ToNameId(stored), ToNameId(keys_[function])) != 0)) {
    cursor.Fail(key_start, "the offset table points at another function");
  }
  if (cursor.left() > kMaxFunctionBytes)
    FailTooLarge(cursor, cursor.position());
  if (composite) {
    const uint8_t* const node = cursor.next();
    head = EnterBlock(cursor) ? cursor.Uleb("a head count") : 0;
    cursor.MoveTo(node);
  }
  return key;
}

bool BinarySource::IsPlain(size_t function) const {
  return encoding_.discriminator_mask == UINT32_MAX &&
         MetadataPlace(function) == 0;
}

absl::StatusOr<size_t> BinarySource::Validate(size_t function,
                                              FunctionTree& scratch) const {
  if (uint64_t head = 0; IsPlain(function)) {
    Cursor cursor = CursorOn(function);
    ReadHead(cursor, function, head);
    const std::optional<size_t> entries = CountNodes(
        cursor, EncodingOf(function), key(function).name, scratch.targets);
    if (entries && cursor.ok() && cursor.at_end()) return *entries;
  }
  return FunctionSource::Validate(function, scratch);
}

absl::Status BinarySource::Decode(size_t function, FunctionTree& tree) const {
  RETURN_IF_ERROR(file_checks_.Run([this] { return CheckUnchanged(); }));
  tree.Clear();
  Cursor cursor = CursorOn(function);
  ReadHead(cursor, function, tree.head);
  const bool canonical =
      DecodeNodes(cursor, EncodingOf(function), key(function).name, tree);
  cursor.ExpectEnd("its end, where the offset table has no function");
  RETURN_IF_ERROR(StatusIn(cursor, function));
  if (!canonical) RETURN_IF_ERROR(AddUp(function, tree));
  RETURN_IF_ERROR(ApplyMetadata(function, tree));
  if (MaskDiscriminators(encoding_.discriminator_mask, tree)) {
    return AddUp(function, tree);
  }
  return absl::OkStatus();
}

// A warning would have nobody to hear it: a function is decoded on any thread,
// any number of times, and perhaps long after the file was opened.
absl::Status BinarySource::AddUp(size_t function, FunctionTree& tree) const {
  if (Canonicalize(tree, names(), Collision::kRepeat) == MergeProblem::kNone) {
    return absl::OkStatus();
  }
  Cursor cursor = CursorOn(function);
  cursor.Fail(cursor.position(), Describe(MergeProblem::kSaturated),
              ": the counts of one location add up to more than "
              "2^64-1");
  return StatusIn(cursor, function);
}

std::optional<uint32_t> BinarySource::Pack(size_t function,
                                           std::span<const NameId> name_map,
                                           NodePacker& packer) const {
  if (contexts() != nullptr || encoding_.has_vtables || !IsPlain(function))
    return std::nullopt;
  if (constexpr size_t kAhead = 4;
      !name_map.empty() && function + kAhead < size())
    PrefetchLine(&name_map[keys_[function + kAhead]]);
  Cursor cursor = CursorOn(function);
  uint64_t head = 0;
  const uint8_t* const key = ReadHead(cursor, function, head);
  const std::optional<uint32_t> root =
      Transcode(cursor,
                {.names = &names(),
                 .composite = SectionOf(function).composite,
                 .name_map = name_map},
                key, ToNameId(keys_[function]), packer);
  if (!root || !cursor.at_end()) return std::nullopt;
  const absl::StatusOr<uint32_t> offset =
      packer.AppendFunction(head, kNoContext, *root);
  return offset.ok() ? std::optional(*offset) : std::nullopt;
}

absl::Status BinarySource::ApplyMetadata(size_t function,
                                         FunctionTree& tree) const {
  const uint64_t place = MetadataPlace(function);
  if (place == 0) return absl::OkStatus();
  const Metadata& metadata = MetadataAt(place);
  Cursor cursor(metadata.region, metadata.PositionOf(place),
                metadata.region.bytes.size());
  ReadMetadata(cursor, names(), metadata.layout, &tree);
  return StatusIn(cursor, function);
}

absl::StatusOr<uint64_t> BinarySource::Total(size_t function) const {
  RETURN_IF_ERROR(file_checks_.Run([this] { return CheckUnchanged(); }));
  Cursor cursor = CursorOn(function);
  uint64_t head = 0;
  ReadHead(cursor, function, head);
  const bool composite = SectionOf(function).composite;
  const bool has_counts = !composite || EnterBlock(cursor);
  if (composite && has_counts) cursor.Uleb("a head count");
  const uint64_t total = has_counts ? cursor.Uleb("a total") : 0;
  RETURN_IF_ERROR(StatusIn(cursor, function));
  return total;
}

void BinarySource::Prefetch(std::span<const uint32_t> functions) const {
  for (const uint32_t function : functions) {
    PrefetchLine(SectionOf(function).region.bytes.data() + offsets_[function]);
    if (const uint64_t place = MetadataPlace(function)) {
      const Metadata& metadata = MetadataAt(place);
      PrefetchLine(metadata.region.bytes.data() + metadata.PositionOf(place));
    }
    if (contexts() != nullptr)
      contexts()->Prefetch(ToContextId(keys_[function]));
  }
}

void BinarySource::Release(size_t begin, size_t end) const {
  assert(begin < end);
  const Section& section = SectionOf(begin);
  if (section.region.inflated) return;
  const size_t limit =
      end < section.end_function ? offsets_[end] : section.region.bytes.size();
  input_->Release(
      section.region.bytes.substr(offsets_[begin], limit - offsets_[begin]));
}

void BinarySource::AddMemoryUsage(MemoryUsage& usage) const {
  FunctionSource::AddMemoryUsage(usage);
  input_->AddMemoryUsage(usage);
  for (const InputPtr& section : inflated_) section->AddMemoryUsage(usage);
  usage.contexts += AllocatedBytes(encoding_.context_ids);
  usage.index += AllocatedBytes(sections_) + AllocatedBytes(keys_) +
                 AllocatedBytes(offsets_) + AllocatedBytes(metadata_places_);
  if (const KeyIndex* index = by_key_.Peek()) {
    usage.index += index->functions.HeapBytes();
  }
}

}  // namespace slimprof::internal
