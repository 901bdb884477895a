// scripts/results.sh, in a copy of the tree whose programs only log their use.

#include <filesystem>
#include <string>
#include <vector>

#include "support/checks.h"

namespace slimprof::test {
namespace {

class ResultsScript : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("/usr/bin/python3");
    Mock("scripts/install_deps.sh", "");
    Mock("scripts/build.sh", "echo Building");
    Mock("build/bin/gen_profile", "touch \"${@: -1}\"");
    Mock("build/bin/profile_shape", R"(echo '{"depth": 7}')");
    root_.Write("RESULTS.md", "published");
    root_.Write("log", "");
    std::filesystem::create_directory(root_.Path("bench"));
    for (const char* path : {"scripts/results.sh", "scripts/fetch_corpus.py",
                             "bench/corpus.tsv", "bench/results"}) {
      std::filesystem::copy(SourcePath(path), root_.Path(path));
    }
  }

  void Mock(const std::string& path, const std::string& body) const {
    std::filesystem::permissions(
        root_.Write(path, "#!/usr/bin/env bash\necho \"${0##*/}\" >>'" +
                              root_.Path("log") + "'\n" + body + "\n"),
        std::filesystem::perms::owner_all);
  }
  ProgramResult Run(std::vector<std::string> words) const {
    words.insert(words.begin(), {"env", "--unset=SLIMPROF_CORPUS",
                                 root_.Path("scripts/results.sh")});
    return RunProgram(words);
  }
  std::string Log() const { return ReadFile(root_.Path("log")); }

  TempDir root_;
};

TEST_F(ResultsScript, PrintsOneTableAndMakesOnlyItsWorkloads) {
  const ProgramResult result = Run({"--only", "shapes"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out,
            "|  | `cpp` | `kernel` | `rust` |\n"
            "| --- | --: | --: | --: |\n"
            "| depth | 7 | 7 | 7 |\n\n");
  EXPECT_TRUE(Holds(result.err, "real profiles are left out"));
  EXPECT_EQ(Log(),
            "install_deps.sh\nbuild.sh\ngen_profile\nprofile_shape\n"
            "gen_profile\nprofile_shape\ngen_profile\nprofile_shape\n");
  EXPECT_EQ(ReadFile(root_.Path("RESULTS.md")), "published");
  EXPECT_FALSE(std::filesystem::exists(root_.Path("docs")));
}

TEST_F(ResultsScript, ChecksItsArgumentsBeforeItBuilds) {
  ProgramResult result = Run({"--only", "shape"});
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(Holds(result.err, "heap_sites"));
  result = Run({"--only", "compiler", "--write"});
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(Holds(result.err, "not yet measured: fleet "));
  result = Run({"--help"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(Holds(result.out, "heap_sites"));
  EXPECT_EQ(Log(), "");
}

TEST_F(ResultsScript, RefusesAPartOfTheFleet) {
  root_.Write("corpus/profiles/kernel/perf.2024-11-05.afdo", "");
  const ProgramResult result = Run({"--only", "shapes"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "only 0 of 40 files"));
  EXPECT_EQ(result.out, "");
}

}  // namespace
}  // namespace slimprof::test
