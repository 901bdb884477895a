#include <filesystem>

#include "support/checks.h"

namespace slimprof::test {
namespace {

// Checks a tree of three layers that has one more file.
ProgramResult CheckWith(const std::string& file, const std::string& text) {
  const TempDir root;
  for (const char* folder :
       {"src/low/a/b", "src/mid", "src/top", "include/slimprof"}) {
    std::filesystem::create_directories(root.Path(folder));
  }
  root.Write("src/layers.txt", "low | |\nmid | low | api.h\ntop | mid |\n");
  for (const char* header :
       {"src/low/a.h", "src/top/a.h", "include/slimprof/api.h"}) {
    root.Write(header, "");
  }
  root.Write(file, text);
  return RunProgram({SourcePath("scripts/check_includes.py"), root.path()});
}

TEST(IncludeCheck, FindsEachKindOfFault) {
  REQUIRE_PROGRAM("python3");
  EXPECT_EQ(CheckWith("src/top/b.cc", "#include \"low/a.h\"\n").status, 0);
  for (const auto& [file, text, fault] :
       {std::tuple("src/mid/b.cc", "#include \"top/a.h\"",
                   "b.cc:1: mid may not include top/a.h"),
        {"src/low/b.cc", "#include <slimprof/api.h>", "low may not include"},
        {"src/low/b.cc", "#include \"../top/a.h\"",
         "spell ../top/a.h from src"},
        {"include/slimprof/new.h", "", "belongs to no layer"},
        {"src/low/a/b/c.h", "", "folders deep"}}) {
    const ProgramResult result = CheckWith(file, text);
    EXPECT_EQ(result.status, 1);
    EXPECT_NE(result.err.find(fault), std::string::npos) << result.err;
  }
}

}  // namespace
}  // namespace slimprof::test
