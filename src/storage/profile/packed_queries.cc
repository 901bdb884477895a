#include "storage/profile/packed_queries.h"

#include "base/bytes.h"

namespace slimprof::internal {
namespace {

// Calls `visit()` with `entry` at each entry, or at each one at `only`.
template <typename Visit>
void VisitEntries(EntryCursor& entry, const LineLocation* only, Visit visit) {
  for (bool more = only == nullptr ? entry.Next() : entry.SeekLocation(*only);
       more;
       more = entry.Next() && (only == nullptr || entry.where() == *only)) {
    visit();
  }
}

// A descent then waits for the next node while it waits for this one's name.
[[gnu::always_inline]] inline void PrefetchInlinees(const PackedNode& node) {
  constexpr size_t kFew = 4;
  if (node.inlinee_count > kFew) return PrefetchLine(node.lists + 64);
  for (EntryCursor entry = node.Inlinees(); entry.Next();)
    PrefetchLine(node.Inlinee(entry));
}

}  // namespace

Name PackedQueries::NameOf(const void* node) const {
  return {&names_,
          PackedNode::NameAt(static_cast<const uint8_t*>(node), name_bits_)};
}

uint64_t PackedQueries::TotalOf(const void* node) const {
  const auto* start = static_cast<const uint8_t*>(node);
  return PackedNode::TakeTotal(start, name_bits_);
}

NodeMetadata PackedQueries::MetadataOf(const void* node) const {
  if ((*static_cast<const uint8_t*>(node) & kHasRareFields) == 0) return {};
  const PackedNode packed(node, name_bits_);
  return {packed.checksum, packed.attributes};
}

std::optional<uint64_t> PackedQueries::SamplesAt(const void* node,
                                                 LineLocation where) const {
  EntryCursor record = PackedNode(node, name_bits_).Records();
  if (!record.SeekLocation(where)) return std::nullopt;
  return record.value();
}

template <typename IsCallee>
[[gnu::always_inline]] inline const void* PackedQueries::FindAt(
    const void* node, LineLocation where, NameRef callee,
    IsCallee is_callee) const {
  const PackedNode packed(node, name_bits_);
  EntryCursor entry = packed.Inlinees();
  if (!entry.SeekLocation</*kValuesRepeat=*/false>(where)) return nullptr;
  for (size_t tried = 0; tried < kGroupEntries; ++tried) {
    if (is_callee(packed.Inlinee(entry))) return packed.Inlinee(entry);
    if (!entry.Next() || entry.where() != where) return nullptr;
  }
  return SearchInlinee(node, where, callee);
}

const void* PackedQueries::FindInlinee(const void* node, LineLocation where,
                                       NameRef callee) const {
  if (!guids_.empty()) {
    const Guid guid = callee.guid();
    return FindAt(node, where, callee, [&](const uint8_t* inlinee) {
      const size_t name = Index(PackedNode::NameAt(inlinee, name_bits_));
      return Load<Guid>(&guids_[name * sizeof(Guid)]) == guid;
    });
  }
  // It is seldom in the cache, and is needed only after several other misses.
  PrefetchText(callee.text());
  return FindAt(node, where, callee, [&](const uint8_t* inlinee) {
    const PackedNode candidate(inlinee, name_bits_);
    PrefetchInlinees(candidate);
    return names_.Equals(candidate.name, callee);
  });
}

// For the rare location with very many inlinees.
const void* PackedQueries::SearchInlinee(const void* start, LineLocation where,
                                         NameRef callee) const {
  const PackedNode node(start, name_bits_);
  const std::optional<NameId> wanted = names_.Find(callee);
  if (!wanted) return nullptr;
  const auto compare = [&](const EntryCursor& entry) {
    return SiteOrder(&names_).Compare(
        entry.where(), PackedNode::NameAt(node.Inlinee(entry), name_bits_),
        where, *wanted);
  };
  EntryCursor entry = node.Inlinees();
  const bool found = entry.Seek([&](const EntryCursor& at) {
    return compare(at) < 0;
  }) && compare(entry) == 0;
  return found ? node.Inlinee(entry) : nullptr;
}

std::optional<Record> PackedQueries::FirstRecord(const void* node) const {
  EntryCursor record = PackedNode(node, name_bits_).Records();
  if (!record.Next()) return std::nullopt;
  return Record{record.where(), record.value()};
}

std::optional<LineLocation> PackedQueries::FirstCallSite(
    const void* node) const {
  EntryCursor entry = PackedNode(node, name_bits_).Inlinees();
  if (!entry.Next()) return std::nullopt;
  return entry.where();
}

void PackedQueries::VisitRecords(const void* node,
                                 FunctionSamples::RecordVisitor visit) const {
  EntryCursor record = PackedNode(node, name_bits_).Records();
  while (record.Next()) visit(record.where(), record.value());
}

void PackedQueries::VisitCounts(
    const void* node, CountKind kind, const LineLocation* only,
    FunctionSamples::NamedCountVisitor visit) const {
  const bool targets = kind == CountKind::kCallTarget;
  const unsigned flags = *static_cast<const uint8_t*>(node);
  if ((flags & (targets ? kHasTargets : kHasRareFields)) == 0) return;
  const PackedNode packed(node, name_bits_);
  EntryCursor entry = targets ? packed.Targets() : packed.Vtables();
  VisitEntries(entry, only, [&] {
    visit(entry.where(), Name(&names_, entry.name()), entry.value());
  });
}

void PackedQueries::VisitInlinees(const void* node, const LineLocation* only,
                                  FunctionSamples::InlineeVisitor visit) const {
  const PackedNode packed(node, name_bits_);
  EntryCursor entry = packed.Inlinees();
  VisitEntries(entry, only, [&] {
    visit(entry.where(), FunctionSamples(this, packed.Inlinee(entry)));
  });
}

}  // namespace slimprof::internal
