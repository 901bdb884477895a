#ifndef OWN_BACKEND_BACKENDS_H_
#define OWN_BACKEND_BACKENDS_H_

#include "slimprof/backend.h"

slimprof::Backend BTreeBackend();
slimprof::Backend StdMapBackend();

#endif  // OWN_BACKEND_BACKENDS_H_
