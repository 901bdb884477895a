// The samples of one function or inlinee, on any backend.
//
// A FunctionSamples is a small view: copy it freely and use it from any thread.
// It stays valid until its profile is changed or destroyed, and survives a move
// of the profile. No call can fail. Lookups take logarithmic time or better.
#ifndef SLIMPROF_FUNCTION_SAMPLES_H_
#define SLIMPROF_FUNCTION_SAMPLES_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "slimprof/context.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof {

namespace internal {
class NodeQueries;
}  // namespace internal

class FunctionSamples {
 public:
  using RecordVisitor = absl::FunctionRef<void(LineLocation, uint64_t count)>;
  using NamedCountVisitor =
      absl::FunctionRef<void(LineLocation, Name, uint64_t count)>;
  using InlineeVisitor = absl::FunctionRef<void(LineLocation, FunctionSamples)>;

  FunctionSamples(const internal::NodeQueries* queries, const void* node,
                  uint64_t head = 0, internal::ContextId context = {})
      : queries_(queries), node_(node), head_(head), context_(context) {}

  Name name() const;
  // The key of a top-level function of a context-sensitive profile.
  std::optional<Context> context() const;

  // As stored: it need not equal any sum.
  uint64_t total() const;
  // The entry count of a top-level function; 0 for an inlinee.
  uint64_t head() const { return head_; }
  // The control-flow hash of a probe-based profile; 0 if there is none.
  uint64_t checksum() const;
  uint32_t attributes() const;

  // How often the function was entered, judged as LLVM does: by a context's
  // head count, or else by the samples at the first location.
  uint64_t EntryEstimate() const;

  // None if there is no record, which differs from a record of 0.
  std::optional<uint64_t> SamplesAt(LineLocation where) const;

  std::optional<FunctionSamples> FindInlinee(LineLocation where,
                                             NameRef callee) const {
    const void* inlinee = InlineeNode(where, callee);
    if (inlinee == nullptr) return std::nullopt;
    return FunctionSamples(queries_, inlinee);
  }
  // The largest total there; as in LLVM, the last in name order wins a tie.
  std::optional<FunctionSamples> HottestInlineeAt(LineLocation where) const;

  // Every visit is by location, then by name.
  void ForEachRecord(RecordVisitor visit) const;
  void ForEachCallTarget(NamedCountVisitor visit) const;
  void ForEachCallTargetAt(LineLocation where, NamedCountVisitor visit) const;
  void ForEachVtable(NamedCountVisitor visit) const;
  void ForEachVtableAt(LineLocation where, NamedCountVisitor visit) const;
  void ForEachInlinee(InlineeVisitor visit) const;
  void ForEachInlineeAt(LineLocation where, InlineeVisitor visit) const;

 private:
  const void* InlineeNode(LineLocation where, NameRef callee) const;

  const internal::NodeQueries* queries_;
  const void* node_;
  uint64_t head_;
  internal::ContextId context_;
};

}  // namespace slimprof

#endif  // SLIMPROF_FUNCTION_SAMPLES_H_
