#include <array>
#include <string>

#include "backend_list.h"
#include "base/errors.h"
#include "slimprof/backend.h"

namespace slimprof {

absl::Span<const Backend> AllBackends() {
  static const std::array kBackends = {SLIMPROF_BACKENDS};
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
