#ifndef SLIMPROF_OPS_MERGE_RENAME_H_
#define SLIMPROF_OPS_MERGE_RENAME_H_

#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "file/merge_inputs.h"
#include "slimprof/merge.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

// Makes `options` rename by `rules`, which must outlive them. With `hashed`,
// for an output of GUIDs, a name in decimal digits becomes the GUID that it
// spells.
void RenameByRules(const Renames& rules, bool hashed, MergeOptions& options);

// Applies the renames of a merge to one input at a time.
class Renamer {
 public:
  // `options` must outlive this.
  explicit Renamer(const MergeOptions& options) : options_(options) {}

  // Finds the GUIDs of the names in `names` that are renamed, for the inputs
  // that have only those GUIDs.
  void Learn(const NameTable& names);

  // Makes `input` a view with the new names, and returns it for its notices.
  // Null if no function's name changes.
  absl::StatusOr<std::shared_ptr<UnionSource>> Apply(ProfileData& input) const;
  // The same for a sum of renamed inputs: a later input may have told which
  // name one of its GUIDs stands for.
  absl::StatusOr<std::shared_ptr<UnionSource>> ApplyToSum(
      ProfileData& sum) const;

 private:
  std::optional<NameRef> Learnt(NameRef name) const;

  const MergeOptions& options_;
  HashMap<Guid, NameRef> learnt_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_RENAME_H_
