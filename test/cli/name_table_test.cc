// Every command on a binary profile whose table of names is unusual.

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/cli_test.h"

namespace slimprof::test {
namespace {

using NameTable = CliTest;

TEST_F(NameTable, MayHoldANameTwice) {
  const std::string text =
      "f:60:1\n 1: 10 twinA:4\n 2: twinA:50\n  1: 50\n"
      "g:90:1\n 1: 20 twinB:5\n 2: twinB:70\n  1: 70\n"
      "twinB:5:5\n 1: 5\n";
  const auto rename = [](const std::string& bytes) {
    return absl::StrReplaceAll(bytes, {{"twinB", "twinA"}});
  };
  const std::string twice = rename(Out({"merge", "-"}, text));
  const std::string once = Out({"merge", "-"}, rename(text));
  Write("other", "f:9:1\n 2: twinA:9\n  1: 9\ntwinA:1:1\n 1: 1\n");
  for (const Words& words : std::vector<Words>{
           {"merge", "-", "other"},
           {"merge", "-", "--convert-sample-profile-layout=flat"},
           {"merge", "-", "-r", Write("renames", "twinA new\n")},
           {"show", "-", "--function=twinA"},
           {"overlap", "-", "other", "--value-cutoff=0"},
           {"diff", "-", "other"},
           {"top", "-", "--inlined"},
           {"top", "-", "--folded"},
           {"check", "-"},
           {"trim", "-", "--remove=^twinA$"},
           {"extract", "-", "--functions-from", Write("list", "twinA\nf\n")}}) {
    EXPECT_TRUE(SameBytes(Out(words, twice), Out(words, once)))
        << absl::StrJoin(words, " ");
  }
}

}  // namespace
}  // namespace slimprof::test
