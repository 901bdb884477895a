// Functions that the linker has folded into one.

#include "absl/strings/str_replace.h"
#include "generate/generate_test.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class Folding : public GenerateTest,
                public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    GenerateTest::SetUp();
    const std::string linker = GetParam();
    REQUIRE_PROGRAM(linker == "lld" ? "ld.lld-22" : "ld." + linker);
  }

  // The three have the same code, on other lines, and inline other functions.
  void BuildFolded(const char* compile) {
    const auto function = [](const std::string& name, const std::string& gap) {
      return absl::StrReplaceAll(R"(extern volatile unsigned sink;
static inline void add_F(unsigned x) {GAP
  sink += x;
}
__attribute__((noinline)) void F(unsigned x) {GAP
  if (x % 4 == 0)
    add_F(x);
  sink = 1;
}
)",
                                 {{"F", name}, {"GAP", gap}});
    };
    Write("app.c", function("first", "") + function("second", "\n") + R"(
volatile unsigned sink;
void third(unsigned);
int main(void) {
  for (unsigned x = 0;; ++x) { first(x); second(x); third(x); }
}
)");
    Write("other.c", function("third", "\n\n"));
    Run(Split(absl::StrCat(compile, kFrames,
                           "-ffunction-sections -Wl,--icf=all -fuse-ld=",
                           GetParam(), " app.c other.c -o app")));
  }
};

TEST_P(Folding, EachFunctionGetsTheCountsOnItsOwnProbes) {
  BuildFolded(kProbes);
  for (const bool stacks : {false, true}) {
    Record(stacks, 100);
    const Profile profile = Parse(
        Ours({"data", "--strict", "--sample-profile-hot-inline-threshold=0",
              "--convert-sample-profile-layout=flat"}));
    for (const char* name : {"first", "second", "third"}) {
      const auto samples = Value(profile.Find(name));
      ASSERT_TRUE(samples) << name;
      const auto count = [&samples](uint32_t probe) {
        return static_cast<double>(samples->SamplesAt({probe}).value_or(0));
      };
      EXPECT_GT(count(1), 100) << name;
      EXPECT_NEAR(count(2) / count(1), 0.25, 0.1) << name;
    }
  }
}

TEST_P(Folding, EachFunctionGetsTheCountsOnItsOwnLines) {
  BuildFolded(kLines);
  for (const bool stacks : {false, true}) {
    Record(stacks, 100);
    const Profile profile = Parse(
        Ours({"data", "--strict", "--sample-profile-hot-inline-threshold=0",
              "--convert-sample-profile-layout=flat"}));
    for (uint32_t gap = 0;
         const std::string name : {"first", "second", "third"}) {
      SCOPED_TRACE(name);
      const auto count = [&](const std::string& in, uint32_t line) {
        const auto samples = Value(profile.Find(in));
        return samples ? static_cast<double>(
                             samples->SamplesAt({line + gap}).value_or(0))
                       : 0;
      };
      EXPECT_GT(count(name, 1), 100);
      EXPECT_NEAR(count(name, 3) / count(name, 1), 1, 0.2);
      EXPECT_NEAR(count("add_" + name, 1) / count(name, 1), 0.25, 0.1);
      ++gap;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Folding, testing::Values("lld", "gold", "mold"));

}  // namespace
}  // namespace slimprof::test
