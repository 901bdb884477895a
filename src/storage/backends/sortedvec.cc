#include "slimprof/backends/sortedvec.h"

#include "slimprof/map_backend.h"

namespace slimprof {
namespace {

// Local to this file, so that the code that is made for it is too.
struct Containers : DefaultContainers {};

}  // namespace

Backend SortedVecBackend() { return MapBackend<Containers>("sortedvec"); }

}  // namespace slimprof
