#include "measure/read_benchmark.h"

int main(int argc, char** argv) {
  return slimprof::bench::ReadBenchmarkMain(
      argc, argv, slimprof::bench::BackendSubjects(), "arena");
}
