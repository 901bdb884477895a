// Every command, on both kinds of profile, when memory runs out.

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "cli/memory_sweep.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

// The names of instrumentation profiles begin with "ir".
constexpr auto kSwept = std::to_array<const char*>({
    "merge text binary",
    "merge --text --convert-sample-profile-layout=nest contexts",
    "merge --gcc --function=. text.gz",
    "merge ir.text ir.indexed",
    "merge --text ir.raw ir.raw",
    "show binary",
    "show --all-functions --counts ir.indexed",
    "overlap text binary",
    "overlap ir.text ir.indexed",
    "info --json binary",
    "info ir.raw",
    "top -n0 --json text",
    "top -n0 --json ir.text",
    "peek -n0 --json binary main",
    "peek -n0 --json ir.indexed main",
    "check binary",
    "check ir.indexed",
    "diff -n0 --json text good",
    "diff -n0 --json ir.text ir.other",
    "trim --remove=^g binary",
    "extract --functions-from=names binary",
    "bisect --text --state=bisect/state good bad -- sh judge",
});

class MemoryEndsUnsanitized : public CliTest,
                              public testing::WithParamInterface<const char*> {
};

TEST_P(MemoryEndsUnsanitized, AtAnyPoint) {
  REQUIRE_PROGRAM("prlimit");
  Dice dice(1);
  Write(
      "text",
      "main:9:1\n 1: 4 _Z1fv:2\n 2: g:5\n  1: 5\n" +
          RandomText(dice, {.functions = 12, .names = 30, .plausible = true}));
  Out({"merge", "--compress-all-sections", "text", "-o", "binary"});
  Out({"merge", "text", "-o", "text.gz"});
  Write("contexts", kContexts);
  Write("names", "main\n");
  Write("good", "f:1:1\n 1: 1\ng:1:1\n 1: 1\n");
  Write("bad", "f:1:1\n 1: 1\ng:7:1\n 1: 7\n");
  Write("judge", "! grep -q g:7 \"$1\"\n");
  std::string counters = ":ir\nmain\n1\n2\n9\n4\n1\n0\n1\n1\n_Z2f1v:3\n";
  Write("ir.other", counters);
  for (int i = 1; i < 10; ++i)
    absl::StrAppend(&counters, "_Z2f", i, "v\n1\n1\n", i, "\n");
  Out({"merge", Write("ir.text", counters), "-o", "ir.indexed"});
  Write("ir.raw", ReadFile(FixturePath("instr/ir22.profraw")));
  MemorySweep(GetParam()).Run();
}

INSTANTIATE_TEST_SUITE_P(Commands, MemoryEndsUnsanitized,
                         testing::ValuesIn(kSwept));

using MemorySweeps = CliTest;

// glibc's regexec() answers "no match" when it has no memory, and glibc aborts
// if it cannot note the destructor of a thread-local object.
TEST_F(MemorySweeps, NoFailureInsideGlibcIsMistakenUnsanitized) {
  Write("in", "f:3:0\n 1: g1:2\n  1: 2\n");
  MemorySweep("trim --remove=^g[0-9] in").RefuseEachRequest();
}

TEST_F(MemorySweeps, LeaveNoCommandAndNoKindOfProfileOut) {
  std::set<std::string> swept;
  const auto add = [&swept](const std::string& command) {
    swept.insert(command.substr(0, command.find(' ')) +
                 (command.find(" ir.") == std::string::npos ? "" : " --instr"));
  };
  for (const char* command : kSwept) add(command);
  for (const char* command : kSweptWithPrograms) add(command);
  std::set<std::string> offered;
  const Words lines = absl::StrSplit(Out({"--help"}), '\n');
  for (const std::string& line : lines) {
    if (line.find_first_not_of(' ') != 2) continue;
    const std::string command = line.substr(2, line.find(' ', 2) - 2);
    offered.insert(command);
    if (Out({command, "--help"}).find("\n  --instr ") != std::string::npos)
      offered.insert(command + " --instr");
  }
  EXPECT_EQ(swept, offered);
}

}  // namespace
}  // namespace slimprof::test
