#include "measure/read_benchmark.h"

int main(int argc, char** argv) {
  const slimprof::bench::SubjectKind llvm = slimprof::bench::LlvmSubject();
  return slimprof::bench::ReadBenchmarkMain(argc, argv, {&llvm, 1}, "llvm");
}
