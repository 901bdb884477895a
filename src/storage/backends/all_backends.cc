#include <array>
#include <string>

#include "base/errors.h"
#include "slimprof/backend.h"
#include "slimprof/backends/arena.h"
#include "slimprof/backends/densemap.h"
#include "slimprof/backends/flatmap.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/backends/sortedvec.h"

namespace slimprof {

std::span<const Backend> AllBackends() {
  static const std::array kBackends = {DenseMapBackend(), FlatMapBackend(),
                                       SortedVecBackend(), ArenaBackend(),
                                       LazyBackend()};
  return kBackends;
}

absl::StatusOr<Backend> BackendByName(std::string_view name) {
  std::string known;
  for (const Backend backend : AllBackends()) {
    if (backend.name() == name) return backend;
    known.append(known.empty() ? "" : ", ").append(backend.name());
  }
  return internal::InvalidArgument("unknown backend ", internal::Quote(name),
                                   "; choose from ", known);
}

}  // namespace slimprof
