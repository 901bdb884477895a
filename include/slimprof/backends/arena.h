#ifndef SLIMPROF_BACKENDS_ARENA_H_
#define SLIMPROF_BACKENDS_ARENA_H_

#include "slimprof/backend.h"

namespace slimprof {

// Packed, immutable nodes with names and equal subtrees stored once. Holds a
// whole profile in less memory than its file, and needs no file afterwards.
Backend ArenaBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_ARENA_H_
