#include "slimprof/backends/llvm22.h"

#include "slimprof/llvm22_containers.h"

namespace slimprof {
namespace {

// Local to this file, so that the code that is made for it is too.
struct Containers : Llvm22Containers {};

}  // namespace

Backend Llvm22Backend() { return MapBackend<Containers>("llvm22"); }

}  // namespace slimprof
