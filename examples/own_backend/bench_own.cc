// bench_read, with two more backends.
#include "backends.h"
#include "slimprof/bench/bench_read.h"

int main(int argc, char** argv) {
  return slimprof::bench::BenchReadMain(argc, argv,
                                        {BTreeBackend(), StdMapBackend()});
}
