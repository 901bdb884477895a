// Profiles with calling contexts, and the pre-inliner.

#include <tuple>

#include "generate/generate_test.h"

namespace slimprof::test {
namespace {

using Contexts = GenerateTest;

const std::string kPlainContexts =
    "--csspgo-preinliner=0 --gen-cs-nested-profile=0 "
    "--csprof-merge-cold-context=0 ";

// The parameters are how the program is built, and its seed.
class RandomContexts
    : public GenerateTest,
      public testing::WithParamInterface<std::tuple<const char*, int>> {};

TEST_P(RandomContexts, GiveLlvmsProfile) {
  const auto [build, seed] = GetParam();
  Build(std::string(build) + kFrames, seed);
  Record(/*stacks=*/true);
  EXPECT_TRUE(SameBytes(Ours({"data"}), Ours({"script"})));
  const std::vector<std::string> flags = {
      "--skip-symbolization",
      "--ignore-stack-samples",
      kPlainContexts + "--compress-recursion=0",
      kPlainContexts + "--compress-recursion=1 --update-total-samples",
      kPlainContexts +
          "--csprof-max-unsymbolized-context-depth=2 --infer-missing-frames=0",
      kPlainContexts + "--max-search-depth=0 --mark-all-context-preinlined",
      "--csspgo-preinliner=0",
      ("--csspgo-preinliner=0 --trim-cold-profile "
       "--csprof-max-cold-context-depth=2"),
      "--csspgo-preinliner=0 --trim-cold-profile --csprof-merge-cold-context=0",
      "--trim-cold-profile --profile-summary-hot-count=900",
      "--gen-cs-nested-profile=0 --use-context-cost-for-preinliner=0",
      "--csspgo-replay-preinline --generate-merged-base-profiles",
      "--sort-profiled-scc-member=0 --sample-profile-hot-inline-threshold=3",
      ("--sample-profile-inline-growth-limit=2 "
       "--sample-profile-inline-limit-min=1"),
      ("--profile-summary-cold-count=40 "
       "--sample-profile-cold-inline-threshold=30")};
  ExpectLlvms();
  ExpectLlvms(kPlainContexts);
  for (size_t i = seed % 2; i < flags.size(); i += 2) ExpectLlvms(flags[i]);
}

INSTANTIATE_TEST_SUITE_P(All, RandomContexts,
                         testing::Combine(testing::Values(kLines, kProbes),
                                          testing::Range(1, 7)));

TEST_F(Contexts, ADepthLimitKeepsTheLastCallers) {
  Build(std::string(kProbes) + kFrames);
  Record(/*stacks=*/true);
  for (const char* depth : {"0", "2"})
    ExpectLlvms(kPlainContexts + "--csprof-max-context-depth=" + depth);
}

TEST_F(Contexts, ThePreInlinerLosesNoCount) {
  Build(std::string(kProbes) + kFrames, 9, 6);
  Record(/*stacks=*/true);
  const auto flat = [](const std::string& flags) {
    Out(Split("generate app data -o out --gen-cs-nested-profile=0 " + flags));
    return Text({"--convert-sample-profile-layout=flat", "out"});
  };
  // LLVM crashes on this.
  EXPECT_TRUE(SameBytes(flat("--compress-recursion=0"),
                        flat(kPlainContexts + "--compress-recursion=0")));
  EXPECT_TRUE(SameBytes(flat(""), flat(kPlainContexts)));
}

TEST_F(Contexts, CountsAndProfilesCanBeFinishedLater) {
  for (const char* build : {kLines, kProbes}) {
    Build(std::string(build) + kFrames);
    Record(/*stacks=*/true);
    Out(Split("generate app data --skip-symbolization -o counts"));
    EXPECT_TRUE(
        SameBytes(Out(Split("generate app counts --skip-symbolization")),
                  ReadFile("counts")));
    if (build == kProbes) {
      EXPECT_TRUE(SameBytes(Ours({"counts"}), Ours({"data"})));
    } else {
      ExpectLlvms("", "--unsymbolized-profile=counts");
    }
    Out(Split("generate app data -o contexts " + kPlainContexts));
    ExpectLlvms("", "--llvm-sample-profile=contexts");
    Out(Split("merge --use-md5 contexts -o hashed"));

    EXPECT_TRUE(
        Holds(Ours({"--llvm-sample-profile=hashed"}), "!Attributes: 3"));
  }
}

TEST_F(Contexts, CutStacksGiveAProfileWithoutContexts) {
  Build(std::string(kProbes) + kFrames);
  Record(/*stacks=*/true);
  EXPECT_FALSE(Holds(Warnings(Split("generate --strict app data")), "stacks"));
  Build(std::string(kProbes) + "-fomit-frame-pointer");
  Record(/*stacks=*/true);
  const ProgramResult result =
      Slimprof(Split("generate --strict --text app data"));
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(Holds(result.err,
                    "are cut (build with -fno-omit-frame-pointer), so the "
                    "profile has no calling contexts"));
  EXPECT_TRUE(SameBytes(
      result.out, Run(Split("llvm-profgen-22 --binary=app --perfscript=script "
                            "--ignore-stack-samples --format=text -o -"))));
}

TEST_F(Contexts, TracesWithAndWithoutStacksLoseNoSample) {
  Build(std::string(kLines) + kFrames);
  Record();
  std::filesystem::rename("data", "plain");
  Record(/*stacks=*/true);
  const ProgramResult result =
      Slimprof(Split("generate app --text data plain"));
  EXPECT_TRUE(Holds(result.err,
                    "plain has none, so the profile has no calling contexts"));
  EXPECT_TRUE(
      SameBytes(result.out, Ours({"--ignore-stack-samples", "data", "plain"})));
}

TEST_F(Contexts, ConcurrentWorkersGiveOneResult) {
  for (const std::string build : {kLines, kProbes}) {
    Build(build + kFrames, 3, 60);
    Record(/*stacks=*/true, 3000);
    for (const char* flag : {"--text", "--ignore-stack-samples"}) {
      const std::string alone = Ours({"-j=1", flag, "data"});
      EXPECT_TRUE(SameBytes(Ours({"-j=8", flag, "data"}), alone));
      EXPECT_TRUE(SameBytes(Ours({"-j=8", flag, "script"}), alone));
    }
  }
}

}  // namespace
}  // namespace slimprof::test
