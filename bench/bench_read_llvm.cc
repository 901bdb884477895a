#include "read/main.h"

int main(int argc, char** argv) {
  return slimprof::bench::BenchReadMain(
      argc, argv, {slimprof::bench::LlvmSubject()}, "llvm");
}
