// What each kind of profile supplies to FindChanges().
#ifndef SLIMPROF_ANALYSIS_CHANGES_H_
#define SLIMPROF_ANALYSIS_CHANGES_H_

#include "analysis/kinds.h"

namespace slimprof::internal::analysis {

// Lists every function. If `options` name exactly one, `lines` has all of its
// lines, whether they have changed or not.
absl::StatusOr<Changes> AllChanges(const Profile& before, const Profile& after,
                                   const ChangeOptions& options);
Changes AllChanges(InstrRecords before, InstrRecords after,
                   const ChangeOptions& options);

inline Change ChangeOf(WideSum old_count, WideSum old_whole, WideSum new_count,
                       WideSum new_whole) {
  return {Saturate(old_count), Saturate(new_count), Share(old_count, old_whole),
          Share(new_count, new_whole)};
}

// The list for a function that has made `change`, or null if that is none.
std::vector<Changes::Function>* ListFor(const Change& change, Changes& changes);
// Puts the largest change of share first in each list, and equal ones by name.
void SortByChange(Changes& changes);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_CHANGES_H_
