// The reports on profiles at the edges: huge sums, repeated and hashed names,
// no functions, and names that are costly to demangle. Expected figures are
// worked out from the fixtures.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

TEST_F(Reports, SharesAreRightPast64Bits) {
  WriteHuge("old", "f:M:0\n 1: M\n 2: M\n 3: M\ng:M:0\n 1: M\n");
  WriteHuge("new", "f:M:0\n 1: M\ng:M:0\n 1: M\n");
  EXPECT_EQ(JsonOf({"diff", "old", "old"})["similarity"], 1);
  Json diff = JsonOf({"diff", "old", "new"});
  EXPECT_EQ(diff["colder"][0]["old_share"], 0.75);
  EXPECT_EQ(diff["colder"][0]["new_share"], 0.5);
  EXPECT_EQ(diff["old_samples"], UINT64_MAX);
  // Each function's own likeness, times that of its shares, times its weight.
  EXPECT_NEAR(diff["similarity"], (0.75 * 0.625 / 3) + (0.75 * 0.375), 1e-9);
  const std::string overlap = Out({"overlap", "old", "new"});
  EXPECT_TRUE(Holds(overlap, "sample overlap: 50.000%"));
  EXPECT_TRUE(Holds(overlap, "unique in base profile: 50.000%"));

  WriteHuge("apart", "f:M:0\n 4: i:M\n  1: M\n  2: M\n  3: M\n");
  EXPECT_EQ(JsonOf({"diff", "old", "apart"})["similarity"], 0);

  EXPECT_EQ(JsonOf({"top", "old"})["functions"][0]["share"], 0.5);
  WriteHuge("own", "a:1:0\n 1: M\nb:1:0\n 1: M\n 2: M\n 3: M\n");
  Json own = JsonOf({"top", "--by=own", "own"})["functions"][0];
  EXPECT_EQ(own["name"], "b");
  EXPECT_EQ(own["share"], 0.75);

  WriteHuge("hot", "f:M:0\n 1: 9\ng:M:0\n 1: 1\nh:M:0\n 1: 1\ni:M:0\n 1: 1\n");
  const std::string list =
      Out({"show", "hot", "--hot-func-list", "--profile-summary-hot-count=9"});
  EXPECT_TRUE(Holds(list, "profile counts (25.00%)"));
  EXPECT_TRUE(Holds(list, "615 (25.00%)"));
}

TEST_F(Reports, SaturationWarnsBeforeAnyOutput) {
  // The output is longer than any buffer.
  std::string text = ReadFile(WriteHuge("in", "f:M:0\n 1: M\ng:M:0\n 1: M\n"));
  for (int i = 0; i < 400; ++i)
    absl::StrAppend(&text, std::string(400, 'n'), i, ":1:0\n 1: 1\n");
  Out({"merge", Write("text", text), "-o", "binary"});
  Write("small", kPlain);
  for (const char* file : {"text", "binary"}) {
    for (const Words& words : {Words{"top", "-n=0"},
                               {"top", "--folded"},
                               {"info"},
                               {"check"},
                               {"show", "--topn=1"},
                               {"show", "--detailed-summary"},
                               {"diff", "small"},
                               {"overlap", "small"}}) {
      EXPECT_TRUE(Fails(words + Words{file, "--strict"}, "2^64-1 or more"))
          << words[0];
    }
  }
  Out({"merge", WriteHuge("in", "f:M:0\n 1: 1\ng:M:0\n 1: 1\n"), "-o", "sum"});
  for (const Words& words : {Words{"top"}, {"check"}, {"show", "--topn=1"}})
    EXPECT_TRUE(Fails(words + Words{"sum", "--strict"}, "2^64-1 or more"));
}

TEST_F(Reports, ANameWithTwoIdsIsOneName) {
  const char* text =
      "main:100:1\n 1: 10 twinB:4\n 2: twinA:50\n  1: 30\n  2: twinB:20\n   1: "
      "20\n 3: twinB:40\n  1: 40\ntwinA:7:1\n 1: 7\n";
  const auto unite = [](const std::string& bytes) {
    return absl::StrReplaceAll(bytes, {{"twinB", "twinA"}});
  };
  const std::string split = Out({"merge", "--binary", Write("in", text)});
  const std::string united =
      Out({"merge", "--binary", Write("in", unite(text))});
  Write("other", "twinA:7:1\n 1: 7\n");
  for (const Words& words : {Words{"top"},
                             {"top", "--inlined"},
                             {"top", "--inlined", "--by=own"},
                             {"top", "--folded"},
                             {"show", "--topn=5"},
                             {"show", "--json"},
                             {"show", "--function=twinA"},
                             {"check", "--json"},
                             {"top", "--folded", "--focus=twin"},
                             {"diff", "other", "--inlined"},
                             {"diff", "other"},
                             {"overlap", "in", "--value-cutoff=0"}}) {
    const std::string expected = Out(words + Words{Write("file", united)});
    EXPECT_EQ(Out(words + Words{Write("file", unite(split))}), expected)
        << words.back();
  }
  EXPECT_EQ(Out({"top", "--folded", "file"}),
            "main 10\nmain;twinA 70\nmain;twinA;twinA 20\ntwinA 7\n");
  EXPECT_EQ(JsonOf({"top", "--inlined", "file"})["functions"][1]["samples"],
            97);
  EXPECT_EQ(Rows(JsonOf({"peek", "file", "twinA"})["inliners"]),
            "main=90 twinA=20 ");
  EXPECT_EQ(JsonOf({"info", "file"})["samples"], 107);
}

TEST_F(Reports, NamesFindTheirGuids) {
  Out({"merge", "--use-md5", Write("in", kContexts), "-o", "md5"});
  for (const char* flag :
       {"--function=f", "--function=m:1 @ f", "--function=[m:1 @ f]"}) {
    const std::string shown = Out({"show", "md5", flag});
    EXPECT_TRUE(Holds(shown, ": 10, 1, 1 sampled lines")) << flag;
    EXPECT_FALSE(Holds(shown, ": 20, 2")) << flag;
  }
  EXPECT_TRUE(Fails({"show", "md5", "--function=m:2 @ f"}, "no function"));
  for (const char* other : {"md5", "in"}) {
    const std::string rows = Out({"overlap", "md5", other, "--function=f"});
    EXPECT_TRUE(Holds(rows, "\n33.33% "));
    EXPECT_FALSE(Holds(rows, "\n66.67% "));
  }
  EXPECT_TRUE(Fails({"overlap", "md5", "md5", "--function=1", "--strict"},
                    "takes a whole name"));
}

TEST_F(Reports, AnEmptyProfileComparesWithEitherKind) {
  Write("plain", kPlain);
  Write("contexts", kContexts);
  for (const char* origin : {"plain", "contexts"}) {
    Out({"merge", origin, "--function=absent", "-o", "empty"});
    for (const auto& [full, hottest] :
         {std::pair("plain", "f"), {"contexts", "m"}}) {
      Json diff = JsonOf({"diff", "empty", full});
      EXPECT_EQ(diff["similarity"], 0);
      EXPECT_EQ(diff["appeared"][0]["name"], hottest);
      EXPECT_EQ(JsonOf({"diff", full, "empty"})["vanished"][0]["name"],
                hottest);
      const char* verdict = "Sum of sample counts for profile empty is 0.\n";
      EXPECT_EQ(Out({"overlap", "empty", full}), verdict);
      EXPECT_EQ(Out({"overlap", full, "empty"}), verdict);
    }
    EXPECT_EQ(JsonOf({"diff", "empty", "empty"})["new_functions"], 0);
  }
}

constexpr std::string_view kSequenceIds =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// f(P<int, int>, ...), where each parameter is a P of two of the one before.
std::string DoublingName(size_t doublings) {
  std::string name = "_Z1f1PIiiE";
  for (const char id : kSequenceIds.substr(0, doublings))
    name += std::string("S_IS") + id + "_S" + id + "_E";
  return name;
}

TEST_F(Reports, ANameThatWouldBeHugeStaysMangled) {
  const auto shown = [&](const std::string& name) {
    return JsonOf(
        {"top", Write("in", name + ":1:0\n")})["functions"][0]["demangled"];
  };
  std::string type = "P<int, int>";
  std::string parameters = type;
  for (size_t doublings = 1; doublings <= 12; ++doublings) {
    type = absl::StrCat("P<", type, ", ", type, " >");
    absl::StrAppend(&parameters, ", ", type);
    const std::string text = "f(" + parameters + ")";
    const std::string name = DoublingName(doublings);
    EXPECT_EQ(shown(name), text.size() <= 65536 ? text : name) << doublings;
  }
  EXPECT_GT(parameters.size(), 65536U);
  EXPECT_EQ(shown(DoublingName(36)), DoublingName(36));
}

// ThreadSanitizer holds back signals while library code runs.
TEST_F(Reports, UnsanitizedDemanglingGivesUpOnAnEndlessSearch) {
  // A pack expansion whose pattern doubles 36 times, and holds no pack.
  std::string name = "_Z1fDp1PI";
  for (size_t i = 0; i < kSequenceIds.size(); ++i) name += "S_I";
  name += "iiE";
  for (const char id : kSequenceIds) name += std::string("S") + id + "_E";
  Write("in", absl::StrCat(name, ":3:0\n", name, "i:2:0\n_Z1gv:1:0\n"));
  Json functions = JsonOf({"top", "in"})["functions"];
  EXPECT_EQ(functions[0]["demangled"], name);
  EXPECT_EQ(functions[1]["demangled"], name + "i");
  EXPECT_EQ(functions[2]["demangled"], "g()");
  EXPECT_TRUE(Out({"top", "--short-names", "in"})
                  .ends_with("%  f\n      1  16.67%  g\n"));
}

}  // namespace
}  // namespace slimprof::test
