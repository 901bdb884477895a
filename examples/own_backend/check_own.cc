// Checks the backends against a plain model.
#include <iostream>

#include "backends.h"
#include "slimprof/bench/conformance.h"

int main() {
  absl::Status all;
  // The last step has the sorted vector in every role.
  for (const slimprof::Backend backend :
       {BTreeBackend(), StdMapBackend(), StepBackends().back()}) {
    const absl::Status status = slimprof::bench::CheckConformance(backend);
    std::cout << backend.name() << ": " << status << "\n";
    all.Update(status);
  }
  return all.ok() ? 0 : 1;
}
