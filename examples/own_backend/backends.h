#ifndef OWN_BACKEND_BACKENDS_H_
#define OWN_BACKEND_BACKENDS_H_

#include <vector>

#include "slimprof/backend.h"

slimprof::Backend BTreeBackend();
slimprof::Backend StdMapBackend();
// Each has a sorted vector in one more role than the one before.
std::vector<slimprof::Backend> StepBackends();

#endif  // OWN_BACKEND_BACKENDS_H_
