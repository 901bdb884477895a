// Writes one node as node_format.h describes.

#ifndef SLIMPROF_STORAGE_TREE_NODE_WRITER_H_
#define SLIMPROF_STORAGE_TREE_NODE_WRITER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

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
struct NodeParts {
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

[[gnu::always_inline]] inline uint8_t* PutEntry(uint8_t* out, uint32_t line,
                                                uint32_t discriminator,
                                                uint64_t value) {
  const unsigned line_class = std::min(line, kMaxBareLine + 1) +
                              (line > 0xff ? 1 : 0) + (line > 0xffff ? 1 : 0);
  const unsigned value_class = std::min(ByteWidth(value), 5U);
  const unsigned control =
      line_class + (8 * (ByteWidth(discriminator) + (5 * value_class)));
  const EntryShape shape = kEntryShapes[control];
  *out = static_cast<uint8_t>(control);
  Store(out + 1, line);
  Store(out + shape.discriminator_at, discriminator);
  Store(out + shape.value_at, value);
  return out + shape.size;
}

// `put(out, line delta, entry)` writes one entry.
template <typename T, typename Put>
[[gnu::always_inline]] inline uint8_t* PutList(uint8_t* out,
                                               std::span<const T> entries,
                                               Put put) {
  const auto put_group = [&](std::span<const T> group) {
    uint32_t line = 0;
    for (const T& entry : group)
      out = put(out, entry.where.line - std::exchange(line, entry.where.line),
                entry);
  };
  if (entries.size() <= kGroupEntries) [[likely]] {
    put_group(entries);
    return out;
  }
  uint8_t* const list = out;
  out += 4 * GroupCount(entries.size());
  for (size_t begin = 0; begin < entries.size(); begin += kGroupEntries) {
    put_group(entries.subspan(begin,
                              std::min(kGroupEntries, entries.size() - begin)));
    Store(list + (4 * (begin / kGroupEntries)),
          static_cast<uint32_t>(out - list));
  }
  return out;
}

inline uint8_t* PutCounts(uint8_t* out, std::span<const NamedCount> counts,
                          unsigned name_bytes) {
  return PutList(
      out, counts, [=](uint8_t* to, uint32_t line, const NamedCount& entry) {
        to = PutEntry(to, line, entry.where.discriminator, entry.count);
        Store(to, entry.name);
        return to + name_bytes;
      });
}

// Writes to `out` the bytes that the node would have at `offset` in its block.
[[gnu::always_inline]] inline WrittenNode WriteNode(const NodeParts& node,
                                                    size_t offset,
                                                    unsigned name_bytes,
                                                    uint8_t* out) {
  const bool rare =
      (node.checksum | node.attributes | node.vtables.size()) != 0;
  *out = static_cast<uint8_t>(
      std::min<size_t>(node.records.size(), kCountEscape) |
      std::min<size_t>(node.inlinees.size(), kCountEscape)
          << kInlineeCountShift |
      (node.targets.empty() ? 0 : kHasTargets) | (rare ? kHasRareFields : 0));
  Store(out + 1, node.name);
  out = PutWordUleb(out + 1 + name_bytes, node.total);
  if (node.records.size() >= kCountEscape)
    out = PutUleb(out, node.records.size());
  if (node.inlinees.size() >= kCountEscape)
    out = PutUleb(out, node.inlinees.size());
  if (!node.targets.empty()) out = PutUleb(out, node.targets.size());
  if (rare)
    out = PutUleb(PutUleb(PutUleb(out, node.checksum), node.attributes),
                  node.vtables.size());
  out =
      PutList(out, node.inlinees,
              [offset](uint8_t* to, uint32_t line, const PlacedInlinee& entry) {
                return PutEntry(to, line, entry.where.discriminator,
                                offset - entry.offset);
              });
  const uint8_t* const records = out;
  out = PutList(
      out, node.records, [](uint8_t* to, uint32_t line, const Record& entry) {
        return PutEntry(to, line, entry.where.discriminator, entry.count);
      });
  if (!node.targets.empty()) out = PutCounts(out, node.targets, name_bytes);
  if (rare) out = PutCounts(out, node.vtables, name_bytes);
  return {records, out};
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_NODE_WRITER_H_
