#ifndef SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_
#define SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_

#include <optional>
#include <string_view>

#include "slimprof/internal/node_queries.h"
#include "storage/profile/function_source.h"
#include "storage/tree/node_format.h"

namespace slimprof::internal {

// Answers for packed nodes that use the tables of a source, which must outlive
// this.
class PackedQueries final : public NodeQueries {
 public:
  PackedQueries(const FunctionSource& source, unsigned name_bits)
      : source_(source), name_bits_(name_bits) {}
  explicit PackedQueries(const FunctionSource& source)
      : PackedQueries(source, NameBits(source.names().size())) {}

  unsigned name_bits() const { return name_bits_; }
  FunctionSamples HandleOf(const PackedFunction& function) const {
    return {this, function.root, function.head, function.context};
  }

  Context ContextOf(const void* /*node*/, ContextId id) const override {
    return {&source_, id};
  }
  Name NameOf(const void* node) const override;
  uint64_t TotalOf(const void* node) const override;
  NodeMetadata MetadataOf(const void* node) const override;
  std::optional<uint64_t> SamplesAt(const void* node,
                                    LineLocation where) const override;
  const void* FindInlinee(const void* node, LineLocation where,
                          NameRef callee) const override;
  std::optional<Record> FirstRecord(const void* node) const override;
  std::optional<LineLocation> FirstCallSite(const void* node) const override;
  void VisitRecords(const void* node,
                    FunctionSamples::RecordVisitor visit) const override;
  void VisitCounts(const void* node, CountKind kind, const LineLocation* only,
                   FunctionSamples::NamedCountVisitor visit) const override;
  void VisitInlinees(const void* node, const LineLocation* only,
                     FunctionSamples::InlineeVisitor visit) const override;

 private:
  template <typename IsCallee>
  const void* FindAt(const void* node, LineLocation where, NameRef callee,
                     IsCallee is_callee) const;
  const void* SearchInlinee(const void* start, LineLocation where,
                            NameRef callee) const;

  const FunctionSource& source_;
  const NameTable& names_ = source_.names();
  unsigned name_bits_;
  std::string_view guids_ = names_.GuidArray();
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_PACKED_QUERIES_H_
