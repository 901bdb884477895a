// bench_read, with more backends.
#include <vector>

#include "backends.h"
#include "slimprof/bench/bench_read.h"

int main(int argc, char** argv) {
  std::vector backends = {BTreeBackend(), StdMapBackend()};
  for (const slimprof::Backend step : StepBackends()) backends.push_back(step);
  return slimprof::bench::BenchReadMain(argc, argv, backends);
}
