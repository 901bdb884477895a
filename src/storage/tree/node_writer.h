// Writes one node as node_format.h describes.

#ifndef SLIMPROF_STORAGE_TREE_NODE_WRITER_H_
#define SLIMPROF_STORAGE_TREE_NODE_WRITER_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/bytes.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/node_format.h"

namespace slimprof::internal {

// An inlinee that is already in the block.
struct PlacedInlinee {
  LineLocation where;
  uint32_t offset;
};

// Its lists are canonical.
struct NodeContents {
  NameId name;
  uint64_t total;
  std::span<const PlacedInlinee> inlinees;
  std::span<const Record> records;
  std::span<const NamedCount> targets;
  std::span<const NamedCount> vtables = {};
  uint64_t checksum = 0;
  uint32_t attributes = 0;

  // With room for the whole words that fields are written as.
  size_t MaxBytes() const {
    return 96 + (24 * (inlinees.size() + records.size() + targets.size() +
                       vtables.size()));
  }
};

struct WrittenNode {
  const uint8_t* records;
  const uint8_t* end;
};

// `name_bytes` is 0 unless the entries have names. Only a count may repeat.
template <typename T, typename ValueOf>
[[gnu::always_inline]] inline uint8_t* PutGroup(uint8_t* out,
                                                std::span<const T> entries,
                                                uint64_t last,
                                                unsigned name_bytes,
                                                ValueOf value_of) {
  uint32_t line = 0;
  for (const T& entry : entries) {
    const LineLocation where = entry.where;
    const uint64_t value = value_of(entry);
    out = PutEntry(out, where.line - line, where.discriminator, value, last);
    line = where.line;
    if constexpr (requires { entry.count; }) last = LastUnlessZero(value, last);
    if constexpr (requires { entry.name; }) {
      Store(out, entry.name);
      out += name_bytes;
    }
  }
  return out;
}

template <typename T, typename ValueOf>
[[gnu::noinline]] uint8_t* PutGroups(uint8_t* const list,
                                     std::span<const T> entries, uint64_t total,
                                     unsigned name_bytes, ValueOf value_of) {
  const unsigned end_bytes = GroupEndBytes(entries.size());
  uint8_t* out = list + (end_bytes * GroupCount(entries.size()));
  for (uint8_t* end = list; !entries.empty(); end += end_bytes) {
    const size_t count = std::min(kGroupEntries, entries.size());
    out = PutGroup(out, entries.first(count), total, name_bytes, value_of);
    entries = entries.subspan(count);
    const auto offset = static_cast<uint32_t>(out - list);
    std::memcpy(end, &offset, end_bytes);
  }
  return out;
}

template <typename T, typename ValueOf>
[[gnu::always_inline]] inline uint8_t* PutList(uint8_t* out,
                                               std::span<const T> entries,
                                               uint64_t total,
                                               unsigned name_bytes,
                                               ValueOf value_of) {
  if (entries.size() <= kGroupEntries) [[likely]]
    return PutGroup(out, entries, total, name_bytes, value_of);
  return PutGroups(out, entries, total, name_bytes, value_of);
}

inline uint8_t* PutCounts(uint8_t* out, std::span<const NamedCount> counts,
                          uint64_t total, unsigned name_bits) {
  return PutList(out, counts, total, BytesFor(name_bits),
                 [](const NamedCount& entry) { return entry.count; });
}

[[gnu::always_inline]] inline uint8_t* PutWord(uint8_t* out, uint64_t flags,
                                               NameId name, uint64_t total,
                                               unsigned name_bits) {
  const unsigned total_shift = kNameShift + name_bits;
  const unsigned least = BytesFor(total_shift);
  const unsigned bytes =
      BytesFor(total_shift + 63 -
               static_cast<unsigned>(std::countl_zero((2 * total) + 1)));
  const uint64_t word = flags | uint64_t{Index(name)} << kNameShift;
  if (total >> (8 * std::min(least + kMaxLength, 8U) - total_shift) != 0)
      [[unlikely]] {
    Store(out, word | 1U << kLengthShift);
    return PutUleb(out + least + 1, total);
  }
  Store(out, word | (bytes - least) << kLengthShift | total << total_shift);
  return out + bytes;
}

// Writes to `out` the bytes that the node would have at `offset` in its block.
[[gnu::always_inline]] inline WrittenNode WriteNode(const NodeContents& node,
                                                    size_t offset,
                                                    unsigned name_bits,
                                                    uint8_t* out) {
  const bool rare =
      (node.checksum | node.attributes | node.vtables.size()) != 0;
  const uint64_t flags = std::min<size_t>(node.records.size(), kCountEscape) |
                         std::min<size_t>(node.inlinees.size(), kCountEscape)
                             << kInlineeCountShift |
                         (node.targets.empty() ? 0 : kHasTargets) |
                         (rare ? kHasRareFields : 0);
  out = PutWord(out, flags, node.name, node.total, name_bits);
  if (node.records.size() >= kCountEscape)
    out = PutUleb(out, node.records.size());
  if (node.inlinees.size() >= kCountEscape)
    out = PutUleb(out, node.inlinees.size());
  if (!node.targets.empty()) out = PutUleb(out, node.targets.size());
  if (rare)
    out = PutUleb(PutUleb(PutUleb(out, node.checksum), node.attributes),
                  node.vtables.size());
  out = PutList(
      out, node.inlinees, /*total=*/0, 0,
      [offset](const PlacedInlinee& entry) { return offset - entry.offset; });
  const uint8_t* const records = out;
  out = PutList(out, node.records, node.total, 0,
                [](const Record& entry) { return entry.count; });
  if (!node.targets.empty())
    out = PutCounts(out, node.targets, node.total, name_bits);
  if (rare) out = PutCounts(out, node.vtables, node.total, name_bits);
  return {records, out};
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_NODE_WRITER_H_
