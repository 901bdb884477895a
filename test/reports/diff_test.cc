// Expected figures are worked out from the fixtures.

#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

class Diff : public Reports {
 protected:
  // `f` has been inlined, and `gone` has gone.
  Diff() {
    Write("old",
          "main:20:1\n 1: 20 f:9\nf:60:9\n 1: 40\n 2: 20\ngone:20:1\n 1: 20\n");
    Write("new",
          "main:100:1\n 1: 20\n 2: f:80\n  1: 40\n  2: 30\n  3: g:10\n   1: "
          "10\n");
  }
};

TEST_F(Diff, AnInlinedFunctionHasNotVanished) {
  Json diff = JsonOf({"diff", "old", "new"});
  EXPECT_EQ(Rows(diff["vanished"], "old_samples"), "gone=20 ");
  EXPECT_EQ(Rows(diff["now_inlined"], "new_share"), "f=0.8 ");
  diff = JsonOf({"diff", "new", "old"});
  EXPECT_EQ(Rows(diff["appeared"], "new_samples"), "gone=20 ");
  EXPECT_EQ(Rows(diff["no_longer_inlined"], "old_samples"), "f=80 ");
  Write("dead", "main:1:1\n 1: 1\n 2: f:0\n  1: 0\n");
  EXPECT_EQ(JsonOf({"diff", "old", "dead"})["vanished_count"], 2);
}

TEST_F(Diff, InlinedComparesOwnLines) {
  Out({"merge", "--use-md5", "new", "-o", "md5"});
  for (const char* after : {"new", "md5"}) {
    Json diff = JsonOf({"diff", "--inlined", "old", after});
    EXPECT_EQ(Rows(diff["hotter"], "new_samples"), "f=70 ");
    EXPECT_EQ(Rows(diff["vanished"], "old_samples"), "gone=20 ");
    EXPECT_EQ(diff["appeared"][0]["new_samples"], 10);
    EXPECT_EQ(diff["colder_count"], 0);
  }
}

TEST_F(Diff, SimilarityDoesNotDependOnInliningOrContexts) {
  const auto similarity = [this](const char* before, const char* after) {
    Write("a", before);
    Write("b", after);
    const Json found = JsonOf({"diff", "a", "b"})["similarity"];
    EXPECT_EQ(JsonOf({"diff", "--inlined", "a", "b"})["similarity"], found);
    EXPECT_EQ(JsonOf({"check", "--baseline=a", "b"})["baseline"]["similarity"],
              found);
    return found.get<double>();
  };
  EXPECT_EQ(similarity("[m:1 @ f]:4:0\n 1: 4\n[m:2 @ f]:2:0\n 2: 2\n",
                       "[f]:6:0\n 1: 4\n 2: 2\n"),
            1);
  const char* called = "m:10:1\n 1: 10 f:10\nf:90:10\n 1: 60\n 2: 30\n";
  // A copy that is marked as a duplicate counts once.
  EXPECT_EQ(similarity(called,
                       "m:100:1\n 1: 10\n 1: f:90\n  1: 60\n  2: 30\n"
                       "  !Attributes: 4\nf:90:10\n 1: 60\n 2: 30\n"),
            1);
  EXPECT_EQ(similarity(called,
                       "m:70:1\n 1: 10\n 1: f:60\n  1: 20\n  1.2: 10\n"
                       "  2: 30\nf:30:1\n 1: 30\n"),
            1);
  EXPECT_FALSE(Holds(Out({"overlap", "a", "b"}), "similarity: 100.000%"));
  // Two thirds of f's samples are where they were, and m is as it was.
  EXPECT_NEAR(
      similarity(called, "m:100:1\n 1: 10\n 1: f:90\n  1: 30\n  2: 60\n"),
      0.1 + (0.9 * 2 / 3), 1e-9);
}

TEST_F(Diff, SimilarityIsLlvmsWhereNothingIsInlined) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  Write("flat", "main:20:1\n 1: 20\nf:70:0\n 1: 40\n 2: 30\ng:10:0\n 1: 10\n");
  const std::string theirs =
      RunProgram({"llvm-profdata-22", "overlap", "--sample", "old", "flat"})
          .out;
  const std::string ours = Out({"diff", "old", "new"});
  const size_t start = ours.find_first_of("0123456789");
  EXPECT_TRUE(
      Holds(theirs, "profile similarity: " +
                        ours.substr(start, ours.find('\n') + 1 - start)));
}

TEST_F(Diff, OneFunctionHasItsLines) {
  Json diff = JsonOf({"diff", "--function=f", "old", "new"});
  EXPECT_EQ(diff["vanished_count"], 0);
  EXPECT_EQ(diff["now_inlined_count"], 1);
  EXPECT_EQ(diff["lines"], Json::parse(R"([
      {"offset": 3, "old_samples": 0, "new_samples": 10, "old_share": 0, "new_share": 0.1},
      {"offset": 2, "old_samples": 20, "new_samples": 30, "old_share": 0.2, "new_share": 0.3}])"));
  EXPECT_EQ(Rows(JsonOf({"diff", "--function=g", "new", "old"})["vanished"],
                 "old_samples"),
            "g=10 ");
  EXPECT_TRUE(Fails({"diff", "--function=goen", "old", "new"}, "  gone"));
  Write("a", ":ir\nf\n1\n2\n5\n5\n");
  Write("b", ":ir\nf\n1\n2\n1\n3\n");
  EXPECT_EQ(JsonOf({"diff", "--function=f", "a", "b"})["lines"][0]["new_share"],
            0.25);
}

TEST_F(Diff, AFunctionWithContextsKeepsThem) {
  Write("a", "[m:1 @ f]:1:0\n 1: 1\n[m]:1:0\n 1: 1\n");
  Write("b", "[m:1 @ f]:3:0\n 1: 3\n[m]:1:0\n 1: 1\n");
  EXPECT_EQ(
      Rows(JsonOf({"diff", "--function=f", "a", "b"})["hotter"], "new_samples"),
      "m:1 @ f=3 ");
}

TEST_F(Diff, ShortNamesThatLookAlikeAreExplained) {
  Write("a", "_Z1fi:1:0\n 1: 1\n");
  Write("b", "_Z1fl:1:0\n 1: 1\n");
  EXPECT_TRUE(Holds(Out({"diff", "--short-names", "a", "b"}), "listed twice"));
  EXPECT_FALSE(Holds(Out({"diff", "a", "b"}), "listed twice"));
}

TEST_F(Diff, MarkdownKeepsNamesAsData) {
  Write("a", "_Zor1AS_:1:0\n 1: 1\n");
  Write("b", "x`<b>\\|@y:1:0\n 1: 1\n");
  EXPECT_EQ(Out({"diff", "--markdown", "a", "b"}), R"(- **Similarity:** 0.000%
- **Functions:** 1 -> 1
- **Samples:** 1 -> 1

#### Appeared: 1

| Old | New | Change | Function |
|--:|--:|--:|---|
| 0.000% | 100.000% | +100.000 | `x\x60<b>\x5c\|@y` |

#### Vanished: 1

| Old | New | Change | Function |
|--:|--:|--:|---|
| 100.000% | 0.000% | -100.000 | `operator\|` |
)");
  EXPECT_TRUE(Fails({"diff", "--markdown", "--json", "a", "b"}, "not both"));
}

}  // namespace
}  // namespace slimprof::test
