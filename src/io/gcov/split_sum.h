#ifndef SLIMPROF_IO_GCOV_SPLIT_SUM_H_
#define SLIMPROF_IO_GCOV_SPLIT_SUM_H_

#include <span>

#include "storage/tree/function_tree.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

// Makes `parts` add up to `sum` again, after `sum` has been changed: they lose
// the entries that it has lost, and share each count in their old proportions.
// `sum_names` leads from the names of the parts to those of the sum, or to
// kNoName. Totals become the sums of the counts, and vtable counts go.
//
// Returns false, with the parts unchanged, if `sum` has an entry that no part
// has.
bool SplitSum(const FunctionTree& sum, std::span<const NameId> sum_names,
              std::span<FunctionTree> parts);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_GCOV_SPLIT_SUM_H_
