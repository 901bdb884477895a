#ifndef SLIMPROF_BACKENDS_LLVM22_H_
#define SLIMPROF_BACKENDS_LLVM22_H_

#include "slimprof/backend.h"

namespace slimprof {

// The containers of LLVM 22, which take about as much memory here as there.
// Editable. slimprof/llvm22_containers.h lets you change one of them.
Backend Llvm22Backend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_LLVM22_H_
