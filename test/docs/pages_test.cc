// The commands and the code that the manual shows. transcript.h has the rules
// for writing them.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "docs/help.h"
#include "docs/page.h"
#include "docs/transcript.h"
#include "gtest/gtest.h"
#include "support/checks.h"
#include "support/perf.h"

namespace slimprof::test {
namespace {

namespace fs = std::filesystem;

// Commands of one page that share a directory and a shell.
struct Session {
  std::string page;
  std::string name;
  std::string test_name;
  std::vector<std::string> programs;
  bool needs_benchmarks = false;
  bool needs_generator = false;
  bool needs_corpus = false;
};

std::vector<Session> Sessions() {
  return {
      {.page = "README.md",
       .name = "engine",
       .test_name = "ReadmeEngineUnsanitized",
       .needs_benchmarks = true},
      {.page = "README.md",
       .name = "loop",
       .test_name = "ReadmeLoopUnsanitized",
       .programs = {"clang++-22", "perf"},
       .needs_generator = true},
      {.page = "docs/recipes.md",
       .name = "release",
       .test_name = "RecipesCorpus",
       .needs_corpus = true},
      {.page = "docs/recipes.md",
       .name = "program",
       .test_name = "RecipesProgramUnsanitized",
       .programs = {"clang++-22"},
       .needs_generator = true},
      {.page = "docs/profiles.md", .name = "terms", .test_name = "Profiles"},
      {.page = "docs/files.md",
       .name = "files",
       .test_name = "Files",
       .programs = {"zstd"}},
  };
}

Page ReadPage(const std::string& path) {
  return ParsePage(ReadFile(SourcePath(path)));
}

// Why no test would notice if `block` were wrong. Empty if one would.
std::string WhyUnchecked(const std::string& page, const CodeBlock& block) {
  constexpr std::string_view kExcerpt = "excerpt of ";
  if (IsRunnable(block)) {
    const bool runs =
        std::ranges::any_of(Sessions(), [&](const Session& session) {
          return session.page == page && session.name == block.session;
        });
    return runs ? "" : "no test runs its session";
  }
  // scripts/check_install.sh compiles and runs the blocks of this language.
  if (page == "README.md" && block.language == "cpp") return "";
  if (block.note.starts_with(kExcerpt)) {
    const std::string file =
        ReadFile(SourcePath(block.note.substr(kExcerpt.size())));
    return file.find(absl::StrJoin(block.lines, "\n")) != std::string::npos
               ? ""
               : "its file differs";
  }
  // These build the project and run this very test, so they are only looked up.
  if (block.note == "set-up") {
    const bool exist =
        std::ranges::all_of(block.lines, [](const std::string& line) {
          return line.starts_with("scripts/") &&
                 HasProgram(SourcePath(line.substr(0, line.find(' '))));
        });
    return exist ? "" : "it has a line that is not one of the scripts";
  }
  return "it is neither a transcript nor of another known kind";
}

class Commands : public testing::TestWithParam<Session> {};

TEST_P(Commands, PrintWhatThePageShows) {
  const Session& session = GetParam();
  for (const std::string& program : session.programs) {
    REQUIRE_PROGRAM(program);
    if (program == "perf") REQUIRE_RECORDING();
  }
  if (session.needs_benchmarks)
    REQUIRE_THAT(HasProgram(BuiltProgram("bench_read")), "the benchmarks");
  if (session.needs_generator)
    REQUIRE_THAT(ListedFlags("generate").contains("--pid"), "the generator");
  const TempDir dir;
  fs::copy(SourcePath("examples"), dir.Path("examples"),
           fs::copy_options::recursive);
  if (session.needs_corpus) {
    REQUIRE_CORPUS("profiles");
    for (const std::string& file : CorpusFiles("profiles/android"))
      fs::create_symlink(fs::absolute(file),
                         dir.Path(fs::path(file).filename().string()));
  }
  for (const std::string& fault :
       RunSession(ReadPage(session.page), session.name, dir))
    ADD_FAILURE() << session.page << ", " << fault;
}

INSTANTIATE_TEST_SUITE_P(Pages, Commands, testing::ValuesIn(Sessions()),
                         [](const auto& session) {
                           return session.param.test_name;
                         });

TEST(Blocks, NoneGoesUnchecked) {
  for (const Session& session : Sessions()) {
    for (const CodeBlock& block : ReadPage(session.page).blocks)
      EXPECT_EQ(WhyUnchecked(session.page, block), "")
          << session.page << ", line " << block.line;
  }
}

TEST(Blocks, OneThatWouldDropOutIsFound) {
  const auto reason = [](const std::string& markdown) {
    const Page page = ParsePage("<!-- session: loop -->\n\n" + markdown);
    return WhyUnchecked("README.md", page.blocks.at(0));
  };
  EXPECT_EQ(reason("```console\n$ true\n```"), "");
  for (const char* markdown :
       {"    slimprof top a", "```sh\nslimprof top a\n```", "~~~\n$ true\n~~~",
        "```console\ntrue\n```", "- Run:\n  ```console\n  $ true\n  ```",
        "<!-- session: lop -->\n```console\n$ true\n```",
        "<!-- test: skip -->\n```console\n$ true\n```",
        "<!-- test: set-up -->\n```sh\nscripts/absent.sh\n```",
        "<!-- test: excerpt of LICENSE -->\n```c++\nint i;\n```"})
    EXPECT_NE(reason(markdown), "") << markdown;
}

bool Passes(const std::string& transcript, const std::string& note = "") {
  const TempDir dir;
  return RunSession(ParsePage("<!-- test: " + note + " -->\n```console\n" +
                              transcript + "\n```"),
                    "", dir)
      .empty();
}

TEST(Transcript, ComparesOutputAndStatus) {
  EXPECT_TRUE(Passes("$ n=4\n$ seq \\\n  $n\n1\n...\n4"));
  EXPECT_TRUE(Passes("$ echo error: no >&2; false\nerror: no"));
  for (const char* transcript :
       {"$ seq 2\n1", "$ seq 2\n1\n3", "$ seq 2\n...\n2\n3",
        "$ echo warning >&2", "$ false | cat", "$ echo error: no\nerror: no",
        "$ exit 0\n$ true", ""})
    EXPECT_FALSE(Passes(transcript)) << transcript;
}

TEST(Transcript, MustUseTheFilesThatItIsGiven) {
  const auto faults = [](const std::string& transcript) {
    const TempDir dir;
    return RunSession(ParsePage("<!-- test: file a.sh -->\n```sh\necho "
                                "hello\n```\n```console\n" +
                                transcript + "\n```"),
                      "", dir)
        .size();
  };
  EXPECT_EQ(faults("$ ./a.sh\nhello"), 0);
  EXPECT_EQ(faults("$ true"), 1);
}

TEST(Transcript, LetsOnlyWhatIsNotedVary) {
  EXPECT_TRUE(Passes("$ echo 'a 10.5 ms'\n a   7.0 ms", "decimals vary"));
  EXPECT_FALSE(Passes("$ echo 'a 10.5 ms'\nb 7.0 ms", "decimals vary"));
  EXPECT_FALSE(Passes("$ echo 10 calls\n7 calls", "decimals vary"));
  EXPECT_FALSE(Passes("$ echo a; echo b\nb\na", "decimals vary"));
  EXPECT_TRUE(Passes("$ echo a; echo b 1; echo c\nb 2\na", "output varies"));
  EXPECT_FALSE(Passes("$ echo a\nb", "output varies"));
}

}  // namespace
}  // namespace slimprof::test
