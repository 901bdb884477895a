#ifndef SLIMPROF_BACKENDS_FLATMAP_H_
#define SLIMPROF_BACKENDS_FLATMAP_H_

#include "slimprof/backend.h"

namespace slimprof {

// Abseil's flat hash maps: editable, and the fastest under random updates.
Backend FlatMapBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_FLATMAP_H_
