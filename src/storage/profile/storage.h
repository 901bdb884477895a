// What a backend implements: a source of functions whose nodes can also be read
// in place. FunctionSamples and FunctionEditor are thin handles over these.
#ifndef SLIMPROF_STORAGE_PROFILE_STORAGE_H_
#define SLIMPROF_STORAGE_PROFILE_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "slimprof/function_samples.h"
#include "slimprof/types.h"
#include "storage/profile/function_source.h"
#include "storage/profile/scan.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

class EditableStorage;

// How a backend takes in the functions of a source.
struct BuildOptions {
  ScanOptions scan = {};
  // Whether even `lazy` must decode them now, and keep nothing of the source.
  bool eager = false;
  // Whether `arena` surveys them on the way, which spares a writer that pass.
  bool survey = false;
};

struct NodeMetadata {
  uint64_t checksum = 0;
  uint32_t attributes = 0;
};

enum class CountKind : uint8_t { kCallTarget, kVtable };

// A `node` is whatever pointer the backend put in a FunctionSamples. Visits go
// by location, then by name; a non-null `only` limits one to that location.
class Storage : public FunctionSource {
 public:
  using FunctionSource::FunctionSource;

  virtual absl::StatusOr<FunctionSamples> Open(size_t function) const = 0;

  virtual NameId NameOf(const void* node) const = 0;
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

  // Whether it reads from the source that it was built from.
  virtual bool keeps_source() const { return false; }
  // Null unless the backend is editable.
  virtual EditableStorage* editable() { return nullptr; }
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_STORAGE_H_
