#include "storage/profile/packed_storage.h"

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

}  // namespace

Name PackedStorage::NameOf(const void* node) const {
  return {&names(),
          PackedNode::NameAt(static_cast<const uint8_t*>(node), name_bytes_)};
}

uint64_t PackedStorage::TotalOf(const void* node) const {
  return PackedNode::TotalAt(static_cast<const uint8_t*>(node), name_bytes_);
}

NodeMetadata PackedStorage::MetadataOf(const void* node) const {
  if ((*static_cast<const uint8_t*>(node) & kHasRareFields) == 0) return {};
  const PackedNode packed(node, name_bytes_);
  return {packed.checksum, packed.attributes};
}

std::optional<uint64_t> PackedStorage::SamplesAt(const void* node,
                                                 LineLocation where) const {
  EntryCursor record = PackedNode(node, name_bytes_).Records();
  if (!record.SeekLocation(where)) return std::nullopt;
  return record.value();
}

const void* PackedStorage::FindInlinee(const void* node, LineLocation where,
                                       NameRef callee) const {
  const PackedNode packed(node, name_bytes_);
  EntryCursor entry = packed.Inlinees();
  if (!entry.SeekLocation(where)) return nullptr;
  if (names().guid_only_count() == names().size()) callee = callee.guid();
  for (size_t tried = 0; tried < kGroupEntries; ++tried) {
    const uint8_t* inlinee = packed.Inlinee(entry);
    if (names().Equals(PackedNode::NameAt(inlinee, name_bytes_), callee)) {
      return inlinee;
    }
    if (!entry.Next() || entry.where() != where) return nullptr;
  }
  return SearchInlinee(packed, where, callee);
}

// For the rare location with very many inlinees.
const void* PackedStorage::SearchInlinee(const PackedNode& node,
                                         LineLocation where,
                                         NameRef callee) const {
  const std::optional<NameId> wanted = names().Find(callee);
  if (!wanted) return nullptr;
  const auto compare = [&](const EntryCursor& entry) {
    return SiteOrder(&names()).Compare(
        entry.where(), PackedNode::NameAt(node.Inlinee(entry), name_bytes_),
        where, *wanted);
  };
  EntryCursor entry = node.Inlinees();
  const bool found = entry.Seek([&](const EntryCursor& at) {
    return compare(at) < 0;
  }) && compare(entry) == 0;
  return found ? node.Inlinee(entry) : nullptr;
}

std::optional<Record> PackedStorage::FirstRecord(const void* node) const {
  EntryCursor record = PackedNode(node, name_bytes_).Records();
  if (!record.Next()) return std::nullopt;
  return Record{record.where(), record.value()};
}

std::optional<LineLocation> PackedStorage::FirstCallSite(
    const void* node) const {
  EntryCursor entry = PackedNode(node, name_bytes_).Inlinees();
  if (!entry.Next()) return std::nullopt;
  return entry.where();
}

void PackedStorage::VisitRecords(const void* node,
                                 FunctionSamples::RecordVisitor visit) const {
  EntryCursor record = PackedNode(node, name_bytes_).Records();
  while (record.Next()) visit(record.where(), record.value());
}

void PackedStorage::VisitCounts(
    const void* node, CountKind kind, const LineLocation* only,
    FunctionSamples::NamedCountVisitor visit) const {
  const bool targets = kind == CountKind::kCallTarget;
  const unsigned flags = *static_cast<const uint8_t*>(node);
  if ((flags & (targets ? kHasTargets : kHasRareFields)) == 0) return;
  const PackedNode packed(node, name_bytes_);
  EntryCursor entry = targets ? packed.Targets() : packed.Vtables();
  VisitEntries(entry, only, [&] {
    visit(entry.where(), Name(&names(), entry.name()), entry.value());
  });
}

void PackedStorage::VisitInlinees(const void* node, const LineLocation* only,
                                  FunctionSamples::InlineeVisitor visit) const {
  const PackedNode packed(node, name_bytes_);
  EntryCursor entry = packed.Inlinees();
  VisitEntries(entry, only, [&] {
    visit(entry.where(), FunctionSamples(this, packed.Inlinee(entry)));
  });
}

}  // namespace slimprof::internal
