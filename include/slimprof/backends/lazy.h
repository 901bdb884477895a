#ifndef SLIMPROF_BACKENDS_LAZY_H_
#define SLIMPROF_BACKENDS_LAZY_H_

#include "slimprof/backend.h"

namespace slimprof {

// Keeps the file open and decodes a function when it is first asked for, so
// damage to a function is an error of the call that meets it. The file must not
// be changed in place while the profile lives.
Backend LazyBackend();

}  // namespace slimprof

#endif  // SLIMPROF_BACKENDS_LAZY_H_
