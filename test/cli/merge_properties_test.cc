// What holds of merges of seeded profiles, of samples and of counters alike.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "cli/either_kind.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

class MergeProperties : public EitherKind {
 protected:
  static constexpr int kSeeds = 4;

  static Functions Draw(Dice& dice, uint64_t versions = 1) {
    Functions functions = {{"main", {1 + dice.Below(1000)}}};
    for (int i = 0; i < 8; ++i) {
      functions[absl::StrCat("f", dice.Below(12))] = {1 + dice.Below(1000000),
                                                      1 + dice.Below(versions)};
    }
    return functions;
  }
  // In a random format.
  void Store(const std::string& path, const Functions& functions, Dice& dice) {
    Put(path, functions);
    if (dice.OneIn(2)) Out({"merge", path, "-o", path});
  }
  static std::map<std::string, std::string> Files() {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator("."))
      files[entry.path()] = ReadFile(entry.path());
    return files;
  }

  // Beside its counts it has what only some formats can hold.
  void PutRich(const std::string& path, const Functions& functions,
               Dice& dice) {
    if (!is_instr()) {
      Out({"merge", Put(path, functions), "-o", path, "--prof-sym-list",
           Write("symbols", dice.OneIn(3) ? "" : "cold\n")});
      return;
    }
    std::string text = TextOf(functions);
    if (dice.OneIn(2)) text += "decision\n1\n1\n5\n$1\n0x3\n";
    if (dice.OneIn(2)) text += "virtual\n1\n1\n5\n1\n2\n1\n1\n_ZTV1A:5\n";
    if (dice.OneIn(2)) text.insert(4, ":temporal_prof_traces\n1\n1\n1\nmain\n");
    Out({"merge", "--keep-vtable-symbols", Write(path, text), "-o", path});
  }
  // All that a file holds.
  static std::string Content(const std::string& path) {
    return is_instr() ? Text({"--keep-vtable-symbols", path})
                      : Out({"show", "--show-prof-sym-list", path});
  }
};

TEST_P(MergeProperties, CountsAreConserved) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Functions sum;
    Words inputs;
    for (const std::string path : {"a", "b", "c"}) {
      const Functions functions = Draw(dice);
      const uint64_t weight = 1 + dice.Below(3);
      for (const auto& [name, counted] : functions)
        sum[name].count += weight * counted.count;
      Store(path, functions, dice);
      inputs.push_back(
          weight == 1 ? path
                      : absl::StrCat("--weighted-input=", weight, ",", path));
    }
    Write("list", absl::StrCat("main\nf", dice.Below(12), "\n"));
    Functions halves = Merged(inputs + Words{"--function-list=list"});
    for (const auto& [name, counted] :
         Merged(inputs + Words{"--no-function-list=list"}))
      halves[name].count += counted.count;
    EXPECT_EQ(halves, sum);
    Out(Words{"merge", "--strict", "-o", "a"} + inputs);
    EXPECT_EQ(Merged({"a"}), sum);
  }
}

TEST_P(MergeProperties, AFailedCommandLeavesItsOutputAsItWas) {
  Dice dice(1);
  PutDamaged("bad");
  Put("conflict", {{"main", {1, 2}}});
  Write("other-kind", is_instr() ? kPlain : ":ir\nf\n7\n1\n1\n");
  for (const Words& words :
       std::vector<Words>{{"merge", "a", "bad"},
                          {"merge", "a", "missing"},
                          {"merge", "a", "other-kind"},
                          {"merge", "--failure-mode=warn", "bad"},
                          {"merge", "--failure-mode=all", "bad", "bad"},
                          {"merge", "--strict", "a", "conflict"},
                          {"merge", "a", "--function=("},
                          {"merge", "a", "--no-function-list=missing"},
                          {"merge", "a", "-r", "missing"},
                          {"show", "bad"},
                          {"overlap", "a", "bad"},
                          {"top", "bad"},
                          {"info", "bad"},
                          {"diff", "a", "bad"}}) {
    SCOPED_TRACE(absl::StrJoin(words, " "));
    Store("a", Draw(dice), dice);
    Store("out", Draw(dice), dice);
    const auto before = Files();
    for (const char* output : {"out", "a", "new"}) {
      EXPECT_EQ(Slimprof(words + Words{"-o", output}).status, 1);
      EXPECT_TRUE(Files() == before);
    }
  }
}

TEST_P(MergeProperties, NoInputIsReplacedByLessThanItHeld) {
  const std::vector<Words> formats =
      is_instr() ? std::vector<Words>{{},
                                      {"--text"},
                                      {"--indexed-version=7"},
                                      {"--indexed-version=10"},
                                      {"--indexed-version=11"}}
                 : std::vector<Words>{{}, {"--text"}, {"--split-layout"}};
  std::set<int> outcomes;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Dice dice(seed);
    PutRich("original", Draw(dice), dice);
    const std::string content = Content("original");
    for (const Words& format : formats) {
      SCOPED_TRACE(absl::StrCat(seed, " ", absl::StrJoin(format, " ")));
      Write("a", ReadFile("original"));
      const int status =
          Slimprof(Words{"merge", "a", "-o", "a"} + format).status;
      outcomes.insert(status);
      EXPECT_EQ(Content("a"), content);
      // A refusal needs a reason.
      Out(Words{"merge", "original", "-o", "copy"} + format);
      EXPECT_EQ(status == 0, Content("copy") == content);
    }
  }
  EXPECT_EQ(outcomes, (std::set{0, 1}));
  EXPECT_TRUE(Fails({"merge", "a", "--function=absent", "-o", "a"},
                    "no function would be left"));
  EXPECT_TRUE(Fails(
      {"merge", "--failure-mode=warn", "a", PutDamaged("bad"), "-o", "bad"},
      "it could not be read"));
}

TEST_P(MergeProperties, NoResultDependsOnTheOrderOfADirectory) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    // The larger number makes several groups.
    std::vector<Functions> runs(seed % 2 == 0 ? 6 : 140);
    std::map<std::string, std::map<uint64_t, uint64_t>> samples;
    for (Functions& run : runs) {
      run = Draw(dice, 3);
      for (const auto& [name, counted] : run)
        samples[name][counted.version] += counted.count;
    }
    Functions expected;
    for (const auto& [name, versions] : samples) {
      for (const auto& [version, count] : versions) {
        if (count > expected[name].count) expected[name] = {count, version};
      }
    }
    // File systems list by the age of a file, or by a hash of its name.
    for (int round = 0; round < 2; ++round) {
      std::filesystem::remove_all("runs");
      std::filesystem::create_directory("runs");
      for (const Functions& run : runs)
        Put(absl::StrCat("runs/", dice.Below(UINT64_MAX)), run);
      EXPECT_EQ(Merged({"runs"}), expected);
      EXPECT_TRUE(std::ranges::is_sorted(
          Words(absl::StrSplit(Out({"merge", "--dump-input-file-list", "runs"}),
                               '\n', absl::SkipEmpty()))));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Both, MergeProperties,
                         testing::Values("Sample", "Instr"),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace slimprof::test
