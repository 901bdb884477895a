// The commands that read traces and binaries, when memory runs out.

#include <filesystem>
#include <string>

#include "cli/memory_sweep.h"
#include "generate/generate_test.h"

namespace slimprof::test {
namespace {

using MemoryEndsUnsanitized = GenerateTest;

TEST_F(MemoryEndsUnsanitized, AtAnyPoint) {
  REQUIRE_PROGRAM("prlimit");
  Build(std::string(kProbes) + kFrames + "-gz=zlib", 1, 5);
  std::filesystem::rename("app", "probes");
  Record(true, 40, "./probes");
  std::filesystem::rename("script", "stacks");
  Run(Split("clang-22 -O2 -g -gsplit-dwarf -c app.c"));
  Run(Split("clang-22 app.o -o app"));
  Record(false, 40);
  Out(Split("generate app data -o app.prof"));
  for (const char* command : kSweptWithPrograms) {
    SCOPED_TRACE(command);
    MemorySweep(command).Run();
  }
}

}  // namespace
}  // namespace slimprof::test
