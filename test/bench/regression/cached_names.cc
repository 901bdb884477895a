// A plausible mistake: `arena` also keeps the name of each function as a
// string.

#include <string>
#include <vector>

#include "slimprof/backend.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace {

[[gnu::noinline]] void CacheNames(const internal::FunctionSource& source) {
  static std::vector<std::string> cache;
  cache.reserve(source.size());
  for (size_t i = 0; i < source.size(); ++i)
    cache.push_back(source.KeyToString(source.key(i)));
}

}  // namespace

// The linker's --wrap puts it in the place of ArenaBackend().
Backend RealArena() asm("__real__ZN8slimprof12ArenaBackendEv");
Backend WastefulArena() asm("__wrap__ZN8slimprof12ArenaBackendEv");

Backend WastefulArena() {
  return {"arena", false,
          [](const internal::SourcePtr& source,
             const internal::BuildOptions& options) {
            CacheNames(*source);
            return ProfileAccess::BuilderOf(RealArena())(source, options);
          }};
}

}  // namespace slimprof
