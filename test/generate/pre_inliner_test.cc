// The pre-inliner's decisions, on contexts and sizes that the tests choose.

#include "generate/preinline/pre_inliner.h"

#include <map>
#include <string>

#include "generate/generate_test.h"
#include "generate/preinline/code_sizes.h"
#include "program/assembly.h"
#include "storage/profile/profile_data.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

namespace generate = internal::generate;
using Totals = std::map<std::string, uint64_t>;

class PreInlining : public GenerateTest {
 protected:
  // With a hot threshold of 1, a call of weight 110 may have up to 50 bytes,
  // and one of weight 210 or more up to 100.
  Totals Decide(const std::string& contexts,
                generate::PreInlineRule rule = {}) {
    std::string code;
    std::vector<AssembledFunction> functions;
    for (const auto& [name, bytes] : {std::pair("main", 10),
                                      {"a", 50},
                                      {"b", 51},
                                      {"c", 100},
                                      {"d", 101}}) {
      absl::StrAppend(&code, name, ": .loc 1 11; nop; .fill ", bytes - 1,
                      ", 1, 0x90\n.L", name, ":\n");
      functions.push_back({name});
    }
    Link("app", WithDwarf("clang", code, functions));
    const auto program = Value(internal::program::Program::Open("app", {}));
    generate::Sampled sampled(*program);
    EXPECT_OK(sampled.All());
    rule.hot_threshold = 1;
    const internal::SourcePtr source =
        internal::DataOf(Parse(contexts)).functions;
    const internal::SourcePtr result = Value(generate::PreInline(
        *source, sampled, rule, {.cold = 10, .hottest = 210}, 1));
    Totals totals;
    for (size_t i = 0; i < result->size(); ++i) {
      internal::FunctionTree tree;
      EXPECT_OK(result->Decode(i, tree));
      totals[result->KeyToString(result->key(i))] = tree.root().total;
    }
    return totals;
  }

  // A context that was entered `count` times, and has one line.
  static std::string Entered(const std::string& context, int count) {
    return absl::StrCat("[", context, "]:", count, ":", count, "\n 1: ", count,
                        "\n");
  }
  static constexpr generate::PreInlineRule kRoomy = {.least_budget = 1000};
};

TEST_F(PreInlining, AHotterCallMayBeLarger) {
  EXPECT_EQ(Decide(Entered("main", 1) + Entered("main:1 @ a", 110) +
                       Entered("main:2 @ b", 110) + Entered("main:3 @ c", 900) +
                       Entered("main:4 @ d", 900) + Entered("main:5 @ a", 10),
                   kRoomy),
            (Totals{{"main", 1},
                    {"main:1 @ a", 110},
                    {"b", 110},
                    {"main:3 @ c", 900},
                    {"d", 900},
                    {"a", 10}}));
}

// main may grow to 12 times its 10 bytes, and the call that passes that is the
// last.
TEST_F(PreInlining, TheHottestCallsUseUpTheBudget) {
  EXPECT_EQ(
      Decide(Entered("main", 1) + Entered("main:1 @ a", 300) +
             Entered("main:2 @ c", 500) + Entered("main:3 @ b", 400)),
      (Totals{
          {"main", 1}, {"a", 300}, {"main:2 @ c", 500}, {"main:3 @ b", 400}}));
}

TEST_F(PreInlining, WhatStaysACallTakesItsCalleesAlong) {
  EXPECT_EQ(
      Decide(Entered("main", 1) + Entered("main:1 @ d", 60) +
                 Entered("main:1 @ d:7 @ a", 60) + Entered("main:2 @ d", 50) +
                 Entered("main:2 @ d:7 @ a", 50),
             kRoomy),
      (Totals{{"main", 1}, {"d", 110}, {"d:7 @ a", 110}}));
}

TEST_F(PreInlining, WhatWasInlinedIsFavouredOrReplayed) {
  const std::string contexts = Entered("main", 1) + Entered("main:1 @ d", 20) +
                               " !Attributes: 1\n" + Entered("main:2 @ a", 900);
  EXPECT_EQ(Decide(contexts, kRoomy),
            (Totals{{"main", 1}, {"main:1 @ d", 20}, {"main:2 @ a", 900}}));
  EXPECT_EQ(Decide(contexts, {.replay = true, .least_budget = 1000}),
            (Totals{{"main", 1}, {"main:1 @ d", 20}, {"a", 900}}));
}

TEST_F(PreInlining, RecursionLosesNoCount) {
  EXPECT_EQ(Decide(Entered("main", 1) + Entered("main:1 @ d", 5) +
                   Entered("main:1 @ d:2 @ d", 4) +
                   Entered("main:1 @ d:2 @ d:2 @ d", 3)),
            (Totals{{"main", 1}, {"d", 12}}));
}

TEST_F(PreInlining, ProbesGiveTheSizesThatDebugInformationWould) {
  Write("app.c", R"(volatile unsigned sink;
#define STEP(n) if (sink % n == 0) sink += n;
static inline void inner(void) { STEP(3) STEP(5) STEP(7) STEP(11) STEP(13) }
int main(void) { STEP(17) inner(); STEP(19) }
)");
  const auto sizes = [] {
    const auto program = Value(internal::program::Program::Open("app", {}));
    generate::Sampled sampled(*program);
    EXPECT_OK(sampled.All());
    const generate::CodeSizes all(sampled);
    std::vector<double> found;
    for (const char* name : {"main", "inner"}) {
      found.push_back(all.SizeOf(program->names()->Find(name).value(),
                                 [] { return std::nullopt; }));
    }
    return found;
  };
  Run(Split(absl::StrCat(kProbes,
                         "-fno-unique-internal-linkage-names app.c -o app")));
  const std::vector<double> exact = sizes();
  Run(Split("strip --strip-debug app"));
  const std::vector<double> estimated = sizes();
  EXPECT_GT(exact[1], 2 * exact[0]);
  EXPECT_EQ(estimated[0] + estimated[1], exact[0] + exact[1]);
  EXPECT_NEAR(estimated[1], exact[1], exact[1] / 5);
}

}  // namespace
}  // namespace slimprof::test
