#ifndef SLIMPROF_BACKENDS_SORTEDVEC_H_
#define SLIMPROF_BACKENDS_SORTEDVEC_H_

#include "slimprof/backend.h"

namespace slimprof {

// Sorted vectors: the smallest editable backend. An insertion moves the entries
// behind it, so prefer flatmap for random updates of very large functions.
Backend SortedVecBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_SORTEDVEC_H_
