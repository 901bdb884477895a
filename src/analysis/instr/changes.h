// How the shares of functions differ between two instrumentation profiles.
#ifndef SLIMPROF_ANALYSIS_INSTR_CHANGES_H_
#define SLIMPROF_ANALYSIS_INSTR_CHANGES_H_

#include "cli/print/changes.h"
#include "instr/store/sum.h"

namespace slimprof::internal::cli {

// Of the context-sensitive records, or else of the others.
ShareChanges ChangesBetween(const instr::Sum& old_sum,
                            const instr::Sum& new_sum, bool cs);

// Sets the lines of `changes` to the counters of `function`, unless its code
// has changed and they cannot be paired.
void AddCounterChanges(const instr::Sum& old_sum, const instr::Sum& new_sum,
                       bool cs, Guid function, ShareChanges& changes);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_INSTR_CHANGES_H_
