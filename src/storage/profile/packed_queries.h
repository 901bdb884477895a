#ifndef SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_
#define SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_

#include <optional>
#include <string_view>
#include <utility>

#include "slimprof/internal/node_queries.h"
#include "storage/profile/storage.h"
#include "storage/tree/node_format.h"

namespace slimprof::internal {

// The queries of the backends whose nodes are packed.
class PackedStorage : public NodeQueries, public Storage {
 public:
  explicit PackedStorage(Tables tables)
      : Storage(std::move(tables)), name_bits_(NameBits(names().size())) {}

  PackedStorage(Tables tables, unsigned name_bits)
      : Storage(std::move(tables)), name_bits_(name_bits) {}

  bool frozen() const override { return true; }

  Context ContextOf(const void* /*node*/, ContextId id) const final {
    return {this, id};
  }
  Name NameOf(const void* node) const final;
  uint64_t TotalOf(const void* node) const final;
  NodeMetadata MetadataOf(const void* node) const final;
  std::optional<uint64_t> SamplesAt(const void* node,
                                    LineLocation where) const final;
  const void* FindInlinee(const void* node, LineLocation where,
                          NameRef callee) const final;
  std::optional<Record> FirstRecord(const void* node) const final;
  std::optional<LineLocation> FirstCallSite(const void* node) const final;
  void VisitRecords(const void* node,
                    FunctionSamples::RecordVisitor visit) const final;
  void VisitCounts(const void* node, CountKind kind, const LineLocation* only,
                   FunctionSamples::NamedCountVisitor visit) const final;
  void VisitInlinees(const void* node, const LineLocation* only,
                     FunctionSamples::InlineeVisitor visit) const final;

 protected:
  unsigned name_bits() const { return name_bits_; }
  FunctionSamples HandleOf(const PackedFunction& function) const {
    return {this, function.root, function.head, function.context};
  }

 private:
  template <typename IsCallee>
  const void* FindAt(const void* node, LineLocation where, NameRef callee,
                     IsCallee is_callee) const;
  const void* SearchInlinee(const void* start, LineLocation where,
                            NameRef callee) const;

  unsigned name_bits_;
  std::string_view guids_ = names().GuidArray();
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_
