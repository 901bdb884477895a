#ifndef SLIMPROF_BACKENDS_FLATMAP_H_
#define SLIMPROF_BACKENDS_FLATMAP_H_

#include "slimprof/backend.h"

namespace slimprof {

// Abseil's flat hash maps: editable. An insertion takes constant time on
// average, however large the function. It takes more memory than sortedvec.
Backend FlatMapBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_FLATMAP_H_
