// Changes one function or inlinee of a profile on an editable backend.
//
// An editor is a small handle. It stays valid through every other edit and a
// move of the profile, until its own node or one that encloses it is erased.
// Edits need exclusive access to the profile. Counts saturate at 2^64-1.
#ifndef SLIMPROF_FUNCTION_EDITOR_H_
#define SLIMPROF_FUNCTION_EDITOR_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slimprof/function_samples.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof {

namespace internal {
class EditableStorage;
struct EditableFunction;
}  // namespace internal

class FunctionEditor {
 public:
  // `function` is null for an inlinee.
  FunctionEditor(internal::EditableStorage* storage, void* node,
                 internal::EditableFunction* function, size_t depth,
                 bool created_node)
      : storage_(storage),
        node_(node),
        function_(function),
        depth_(depth),
        created_node_(created_node) {}

  // The node as it is now.
  FunctionSamples samples() const;

  // The total does not follow the records: profiles store it and do not derive
  // it.
  void AddTotal(uint64_t count);
  void SetTotal(uint64_t count);
  // Only a top-level function has a head count; an inlinee is an error.
  absl::Status AddHead(uint64_t count);
  absl::Status SetHead(uint64_t count);
  void SetChecksum(uint64_t checksum);
  void SetAttributes(uint32_t attributes);

  // These four create the record if it is absent.
  void AddSamples(LineLocation where, uint64_t count);
  void SetSamples(LineLocation where, uint64_t count);
  void MaxSamples(LineLocation where, uint64_t count);
  absl::Status AddCallTarget(LineLocation where, NameRef callee,
                             uint64_t count);

  absl::Status AddVtable(LineLocation where, NameRef vtable, uint64_t count);

  // Gets or creates an inlinee.
  absl::StatusOr<FunctionEditor> Inlinee(LineLocation where, NameRef callee);

  // Adds `weight` times `other`, which may belong to any profile, this one
  // included, by the rule of MergeProfiles(). A node that was there keeps its
  // attributes, and one that was created for this editor, and is still empty,
  // takes those of `other`. A subtree whose checksum conflicts is left out.
  // That and saturation go to `warn`. Without a handler they are an error,
  // which comes after the rest has been added.
  absl::Status Merge(FunctionSamples other, uint64_t weight = 1,
                     const WarningHandler& warn = {});

  // Each tells whether there was anything to erase. A record takes its call
  // targets with it.
  bool EraseRecord(LineLocation where);
  bool EraseCallTarget(LineLocation where, NameRef callee);
  bool EraseVtable(LineLocation where, NameRef vtable);
  bool EraseInlinee(LineLocation where, NameRef callee);

 private:
  internal::EditableStorage* storage_;
  void* node_;
  internal::EditableFunction* function_;
  size_t depth_;
  bool created_node_;  // Until the first Merge().
};

}  // namespace slimprof

#endif  // SLIMPROF_FUNCTION_EDITOR_H_
