#ifndef SLIMPROF_BACKENDS_LAZY_H_
#define SLIMPROF_BACKENDS_LAZY_H_

#include "slimprof/backend.h"

namespace slimprof {

// Keeps the file open and decodes a function when it is first asked for, so
// damage to a function is an error of the call that meets it. The file may be
// deleted or replaced by renaming while the profile lives, but not changed in
// place: calls that decode it then return an error. Names point into the file,
// so reading one that a truncation has cut off raises SIGBUS.
Backend LazyBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_LAZY_H_
