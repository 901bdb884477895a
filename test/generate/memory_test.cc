// The commands that read traces and binaries, when memory runs out.

#include <filesystem>
#include <string>

#include "absl/strings/str_cat.h"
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

TEST_F(MemoryEndsUnsanitized, InsideElfutilsIsNoDamageAndNoCrash) {
  // Only a section that gets smaller is compressed.
  std::string source;
  for (const char* name : {"f", "g", "h", "i", "j", "k"})
    absl::StrAppend(&source, "int ", name, "(int x) { return x + 1; }\n");
  Write("f.c", source);
  Run(Split("clang-22 -O2 -g -gz=zlib -c f.c"));
  Write("in", "f:1:1\n 0: 1\n");
  MemorySweep("extract --functions-from=f.o in").RefuseEachRequest();
}

}  // namespace
}  // namespace slimprof::test
