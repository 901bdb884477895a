#include "storage/packed/node_packer.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "storage/packed/node_format.h"

namespace slimprof::internal {
namespace {

constexpr size_t kFirstSlots = 256;
constexpr size_t kMaxSlots = size_t{1} << 16U;
constexpr size_t kMaxBlockBytes = 0xffffff00;

// With room for the whole words that fields are written as.
constexpr size_t kMaxHeaderBytes = 96;
constexpr size_t kMaxEntryBytes = 24;

inline uint8_t* PutEntry(uint8_t* out, uint32_t line, uint32_t discriminator,
                         uint64_t value) {
  const unsigned line_class =
      line <= kMaxBareLine ? line
                           : kMaxBareLine + std::min(ByteWidth(line), 3U);
  const unsigned value_class = std::min(ByteWidth(value), 5U);
  const unsigned control =
      line_class + (8 * (ByteWidth(discriminator) + (5 * value_class)));
  const EntryShape& shape = kEntryShapes[control];
  *out = static_cast<uint8_t>(control);
  Store(out + 1, line);
  Store(out + shape.discriminator_at, discriminator);
  Store(out + shape.value_at, value);
  return out + shape.size;
}

// `put(out, line delta, entry)` writes one entry.
template <typename T, typename Put>
inline uint8_t* PutList(uint8_t* out, std::span<const T> entries, Put put) {
  uint8_t* const list = out;
  const bool grouped = entries.size() > kGroupEntries;
  if (grouped) out += 4 * GroupCount(entries.size());
  for (size_t begin = 0; begin < entries.size(); begin += kGroupEntries) {
    const size_t end = std::min(entries.size(), begin + kGroupEntries);
    uint32_t line = 0;
    for (size_t i = begin; i < end; ++i) {
      out = put(out, entries[i].where.line - line, entries[i]);
      line = entries[i].where.line;
    }
    if (grouped) {
      Store(list + (4 * (begin / kGroupEntries)),
            static_cast<uint32_t>(out - list));
    }
  }
  return out;
}

uint8_t* PutCounts(uint8_t* out, std::span<const NamedCount> counts,
                   unsigned name_bytes) {
  return PutList(
      out, counts, [=](uint8_t* to, uint32_t line, const NamedCount& entry) {
        to = PutEntry(to, line, entry.where.discriminator, entry.count);
        Store(to, entry.name);
        return to + name_bytes;
      });
}

}  // namespace

NodePacker::NodePacker(unsigned name_bytes)
    : name_bytes_(name_bytes), seen_(kFirstSlots) {}

inline uint32_t NodePacker::Hash(const FunctionTree& tree,
                                 const Node& node) const {
  uint64_t hash = MixHash(uint64_t{Index(node.name)} << 32U, node.total);
  for (const Record& record : tree.RecordsOf(node)) {
    hash = MixHash(hash + record.count, Ordinal(record.where));
  }
  for (const Inlinee& inlinee : inlinees_) {
    hash = MixHash(hash + inlinee.offset, Ordinal(inlinee.where));
  }
  for (const NamedCount& target : tree.TargetsOf(node)) {
    hash = MixHash(hash + target.count, Index(target.name));
  }
  return std::max(static_cast<uint32_t>(hash + node.attributes), 1U);
}

inline NodePacker::Encoded NodePacker::Encode(const FunctionTree& tree,
                                              const Node& node, size_t offset,
                                              uint8_t* out) const {
  const bool rare =
      (node.checksum | node.attributes) != 0 || !node.vtables.empty();
  *out = static_cast<uint8_t>(
      std::min<size_t>(node.records.size(), kCountEscape) |
      std::min<size_t>(inlinees_.size(), kCountEscape) << kInlineeCountShift |
      (node.targets.empty() ? 0 : kHasTargets) | (rare ? kHasRareFields : 0));
  Store(out + 1, node.name);
  out = PutUleb(out + 1 + name_bytes_, node.total);
  if (node.records.size() >= kCountEscape)
    out = PutUleb(out, node.records.size());
  if (inlinees_.size() >= kCountEscape) out = PutUleb(out, inlinees_.size());
  if (!node.targets.empty()) out = PutUleb(out, node.targets.size());
  if (rare) {
    out = PutUleb(out, node.checksum);
    out = PutUleb(out, node.attributes);
    out = PutUleb(out, node.vtables.size());
  }
  out = PutList(out, std::span(inlinees_),
                [offset](uint8_t* to, uint32_t line, const Inlinee& entry) {
                  return PutEntry(to, line, entry.where.discriminator,
                                  offset - entry.offset);
                });
  const uint8_t* const records = out;
  out = PutList(out, tree.RecordsOf(node),
                [](uint8_t* to, uint32_t line, const Record& entry) {
                  return PutEntry(to, line, entry.where.discriminator,
                                  entry.count);
                });
  if (!node.targets.empty())
    out = PutCounts(out, tree.TargetsOf(node), name_bytes_);
  if (rare) out = PutCounts(out, tree.VtablesOf(node), name_bytes_);
  return {records, out};
}

inline void NodePacker::Remember(Seen seen) {
  if (++remembered_ > seen_.size() / 2 && seen_.size() < kMaxSlots)
      [[unlikely]] {
    const std::vector<Seen> old =
        std::exchange(seen_, std::vector<Seen>(4 * seen_.size()));
    for (const Seen& entry : old) {
      if (entry.hash != 0) seen_[entry.hash & (seen_.size() - 1)] = entry;
    }
  }
  seen_[seen.hash & (seen_.size() - 1)] = seen;
}

inline size_t NodePacker::Place(const FunctionTree& tree, const Node& node) {
  const size_t entries = inlinees_.size() + node.records.size() +
                         node.targets.size() + node.vtables.size();
  auto* const out = reinterpret_cast<uint8_t*>(
      block_.Reserve(kMaxHeaderBytes + (entries * kMaxEntryBytes)));
  const uint32_t hash = Hash(tree, node);
  const Seen seen = seen_[hash & (seen_.size() - 1)];
  const size_t offset = block_.size();
  // One call of Encode keeps the code small: the first turn tries the match.
  for (size_t at = seen.hash == hash ? seen.offset : offset;; at = offset) {
    const Encoded encoded = Encode(tree, node, at, out);
    if (at == offset) {
      block_.Commit(encoded.end);
      record_bytes_ += encoded.end - encoded.records;
      Remember({hash, static_cast<uint32_t>(offset)});
      return offset;
    }
    if (std::memcmp(block_.data() + at, out, encoded.end - out) == 0) return at;
  }
}

absl::StatusOr<uint32_t> NodePacker::Add(const FunctionTree& tree,
                                         ContextId context) {
  offsets_.resize(std::max(offsets_.size(), tree.nodes.size()));
  // Backwards, so that inlinees come before their caller.
  for (size_t i = tree.nodes.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    inlinees_.clear();
    for (const Node& inlinee : Inlinees(node)) {
      inlinees_.emplace_back(inlinee.call_site,
                             offsets_[&inlinee - tree.nodes.data()]);
    }
    offsets_[i] = static_cast<uint32_t>(Place(tree, node));
  }
  const size_t offset = block_.size();
  if (offset > kMaxBlockBytes) {
    return absl::ResourceExhaustedError(
        "neighbouring functions take more than 4 GiB even when packed");
  }
  char* out = PutUleb(block_.Reserve(3 * kMaxUlebBytes), tree.head);
  block_.Commit(PutUleb(PutUleb(out, Index(context)), offset - offsets_[0]));
  return static_cast<uint32_t>(offset);
}

ByteBuffer NodePacker::Seal() {
  ByteBuffer sealed = block_.TightCopy(kPackedPadding);
  block_.Clear();
  std::ranges::fill(seen_, Seen{});
  return sealed;
}

}  // namespace slimprof::internal
