#ifndef SLIMPROF_BACKENDS_DENSEMAP_H_
#define SLIMPROF_BACKENDS_DENSEMAP_H_

#include "slimprof/backend.h"

namespace slimprof {

// LLVM's DenseMap of 2015, with 64 buckets from the first insertion. Editable.
// It exists to show how a 21 MB profile once took 3 GB.
Backend DenseMapBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_DENSEMAP_H_
