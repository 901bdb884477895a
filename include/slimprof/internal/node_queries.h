// Internal: no part of the API, and free to change.
#ifndef SLIMPROF_INTERNAL_NODE_QUERIES_H_
#define SLIMPROF_INTERNAL_NODE_QUERIES_H_

#include <cstdint>
#include <optional>

#include "slimprof/function_samples.h"
#include "slimprof/internal/tree.h"

namespace slimprof::internal {

struct NodeMetadata {
  uint64_t checksum = 0;
  uint32_t attributes = 0;
};

enum class CountKind : uint8_t { kCallTarget, kVtable };

// What stands behind a FunctionSamples. A `node` is whatever pointer was put in
// the handle. Visits go by location, then by name; a non-null `only` limits one
// to that location.
class NodeQueries {
 public:
  virtual ~NodeQueries() = default;

  virtual Context ContextOf(const void* node, ContextId id) const = 0;
  virtual Name NameOf(const void* node) const = 0;
  virtual uint64_t TotalOf(const void* node) const = 0;
  virtual NodeMetadata MetadataOf(const void* node) const = 0;
  virtual std::optional<uint64_t> SamplesAt(const void* node,
                                            LineLocation where) const = 0;
  // Null if there is none.
  virtual const void* FindInlinee(const void* node, LineLocation where,
                                  NameRef callee) const = 0;
  virtual std::optional<Record> FirstRecord(const void* node) const = 0;
  virtual std::optional<LineLocation> FirstCallSite(const void* node) const = 0;

  virtual void VisitRecords(const void* node,
                            FunctionSamples::RecordVisitor visit) const = 0;
  virtual void VisitCounts(const void* node, CountKind kind,
                           const LineLocation* only,
                           FunctionSamples::NamedCountVisitor visit) const = 0;
  virtual void VisitInlinees(const void* node, const LineLocation* only,
                             FunctionSamples::InlineeVisitor visit) const = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_NODE_QUERIES_H_
