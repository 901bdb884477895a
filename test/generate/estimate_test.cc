// Estimates from addresses, on programs whose control flow a test chooses.

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "generate/estimate/call_estimate.h"
#include "generate/estimate/flow_graph.h"
#include "generate/generate_test.h"
#include "program/program_test.h"

namespace slimprof::test {
namespace {

using internal::generate::Count;
using internal::generate::FlowGraph;
using program::kOutside;

class ControlFlow : public ProgramTest {
 protected:
  // The edges of the code from "f" to "g", by the numbers of their blocks. C is
  // the caller, T the jump table, and ? marks a guess.
  std::string EdgesOf(const std::string& code, const std::string& flags = "") {
    const auto app = Assemble("f:\n" + code + "\ng: ret\n", flags);
    const program::AddressRange range{0, app->image().symbols().back().address};
    graph_ = internal::generate::FindFlowGraph({&range, 1}, app->image(),
                                               app->code());
    const auto name = [](uint32_t block) {
      return block == FlowGraph::kCaller      ? "C"
             : block == FlowGraph::kJumpTable ? "T"
                                              : absl::StrCat(block);
    };
    std::string text;
    for (const FlowGraph::Edge& edge : graph_.edges) {
      absl::StrAppend(&text, name(edge.from), name(edge.to),
                      edge.is_guess ? "? " : " ");
    }
    return text;
  }

  FlowGraph graph_;
};

TEST_F(ControlFlow, HasLoopsCallsAndTailCallsButNoPadding) {
  for (const auto& [code, flags] :
       {std::pair("je 2f; 1: call g; call *%rax; jne 1b; ret; nop; 2: jmp g",
                  ""),
        {"b.eq 2f; 1: bl g; blr x0; b.ne 1b; ret; nop; 2: b g",
         "--target=aarch64-linux-gnu"}}) {
    EXPECT_EQ(EdgesOf(code, flags), "C0 01 03 12 11 2C 3C ");
    EXPECT_EQ(graph_.blocks.at(1).instructions, 3);
    EXPECT_EQ(graph_.BlockAt(graph_.blocks.at(3).begin - 1),
              FlowGraph::kCaller);
    ASSERT_EQ(graph_.calls.size(), 3);
    EXPECT_EQ(graph_.calls[0].target, graph_.calls[2].target);
    EXPECT_EQ(graph_.calls[1].target, kOutside);
    EXPECT_EQ(graph_.calls[2].edge, 6);
  }
}

TEST_F(ControlFlow, ACaseMayFollowAReturnOrACall) {
  EXPECT_EQ(EdgesOf("jmp *%rax; ret; call g; ret"),
            "C0 0T 1C 23 3C T1 T2 T3? TC? ");
}

TEST_F(ControlFlow, HandlersTrapsAndEndlessLoopsJoinTheCaller) {
  EXPECT_EQ(EdgesOf("ud2; 1: jmp 1b"), "C0 11 C1? 1C? 0C? ");
}

TEST(EstimateCalls, SharesEachEntryCountAmongTheCallers) {
  const auto counts = [](const std::vector<std::array<uint32_t, 3>>& rows) {
    std::vector<Count> list;
    list.reserve(rows.size());
    for (const auto [from, to, count] : rows)
      list.push_back({internal::kNoContext, from, to, count});
    return list;
  };
  // The callers of 100 claim twice its count, and those of 200 too little. 300
  // and 400 are called through one pointer, and 500 has no samples.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> calls;
  for (const Count& call : internal::generate::EstimateCalls(
           counts({{kOutside, 100, 40},
                   {kOutside, 200, 50},
                   {kOutside, 300, 60},
                   {kOutside, 400, 20}}),
           counts({{1, 100, 60},
                   {2, 100, 20},
                   {3, 200, 15},
                   {4, kOutside, 40},
                   {5, 500, 9}}),
           counts({{4, 300, 7}, {4, 400, 900}}), /*thin=*/0))
    calls[{call.from, call.to}] += call.count;
  EXPECT_EQ(calls, (decltype(calls){{{1, 100}, 30},
                                    {{2, 100}, 10},
                                    {{3, 200}, 15},
                                    {{kOutside, 200}, 35},
                                    {{4, 300}, 30},
                                    {{4, 400}, 10},
                                    {{kOutside, 300}, 30},
                                    {{kOutside, 400}, 10}}));
}

TEST(EstimateCalls, StacksCorrectOnlyThinDirectCalls) {
  using internal::kNoContext;
  const std::vector<Count> entries = {{kNoContext, kOutside, 100, 1000}};
  const std::vector<Count> sites = {{kNoContext, 1, 100, 60},
                                    {kNoContext, 2, 100, 70},
                                    {kNoContext, 3, 100, 500}};
  const std::vector<Count> stacks = {{kNoContext, 1, 100, 20},
                                     {kNoContext, 2, 100, 2},
                                     {kNoContext, 3, 100, 42}};
  std::vector<uint64_t> counts;
  for (const Count& call :
       internal::generate::EstimateCalls(entries, sites, stacks, /*thin=*/100))
    counts.push_back(call.count);
  // The first call's share of 630 is 196, but its own samples allow only 100.
  EXPECT_EQ(counts, (std::vector<uint64_t>{100, 19, 500, 381}));
}

TEST(EstimateCalls, APointersCallsTakeNothingFromAThinDirectCall) {
  using internal::kNoContext;
  const std::vector<Count> entries = {{kNoContext, kOutside, 100, 160}};
  const std::vector<Count> sites = {{kNoContext, 1, 100, 10},
                                    {kNoContext, 2, kOutside, 150}};
  const std::vector<Count> stacks = {{kNoContext, 1, 100, 1},
                                     {kNoContext, 2, 100, 15}};
  const std::vector<Count> calls =
      internal::generate::EstimateCalls(entries, sites, stacks, /*thin=*/100);
  ASSERT_EQ(calls.size(), 2);
  EXPECT_EQ(calls[0].count, 10);
  EXPECT_EQ(calls[1].count, 150);
}

class Estimate : public CliTest {
 protected:
  // Each line has 10 instructions. f calls g through a pointer or directly.
  void SetUp() override {
    REQUIRE_PROGRAM("clang-22");
    REQUIRE_PROGRAM("ld.lld-22");
    Link("app", WithDwarf("clang", R"(f:
.loc 1 11; nop; .fill 8, 1, 0xf8; je 1f
.loc 1 12; nop; .fill 7, 1, 0xf8; call *%rax; jmp 2f
.org 0x20, 0x90
1: .loc 1 13; nop; .fill 8, 1, 0xf8; call g
2: .loc 1 14; nop; .fill 8, 1, 0xf8; ret
.Lf:
.org 0x40, 0x90
g: .loc 1 11; nop; .fill 8, 1, 0xf8; ret
.Lg:
.org 0x60, 0x90
stub: ret
)",
                          {{"f"}, {"g"}}));
  }

  static constexpr const char* kMapping =
      "PERF_RECORD_MMAP2 1/1: [0x1000(0x1000) @ 0x1000]: r-xp /app\n";
  // The samples of the four lines of f.
  static std::string InF(int first, int left, int right, int last) {
    return absl::StrFormat("%s%d\n  1004\n%d\n  100c\n%d\n  1024\n%d\n  1032\n",
                           kMapping, first, left, right, last);
  }
  void Generate(const std::string& trace, const Words& flags = {}) {
    Out(Words{"generate", "--strict", "app", Write("trace", trace), "-o",
              "profile"} +
        flags);
    text_ = Text({"profile"});
  }
  // The number after the first `start` that is after `within`, in samples for
  // each 10 instructions.
  double After(const std::string& start, const std::string& within = "") const {
    const size_t at = text_.find(start, text_.find(within));
    EXPECT_NE(at, std::string::npos) << start << " in " << text_;
    return std::stod(text_.substr(at + start.size())) * 10 / 256;
  }
  double HeadOf(const std::string& name) const {
    const std::string text = "\n" + text_;
    const size_t end = text.find('\n', text.find("\n" + name + ":") + 1);
    return std::stod(text.substr(text.rfind(':', end) + 1)) * 10 / 256;
  }

  std::string text_;
};

TEST_F(Estimate, HasEntryCountsAndDirectCalls) {
  for (const Words& flags : {Words{}, Words{"--gcc"}}) {
    Generate(InF(1000, 750, 250, 1000) + "250\n  1044\n", flags);
    EXPECT_NEAR(HeadOf("f"), 1000, 100);
    EXPECT_NEAR(After("\n 2: "), 750, 75);
    EXPECT_NEAR(After("\n 3: "), 250, 25);
    EXPECT_NEAR(After(" g:", "\n 3: "), 250, 25);
    EXPECT_NEAR(HeadOf("g"), 250, 25);
  }
}

TEST_F(Estimate, ASlowLineGetsWhatTheOthersLeave) {
  Generate(InF(1600, 1500, 75000, 1600));
  EXPECT_LT(After("\n 3: ") * 2, After("\n 2: "));
  EXPECT_NEAR(After("\n 2: ") + After("\n 3: "), After("\n 4: "), 1);
}

// In a loop, line 2 has 12 samples on each instruction. Line 3 has a sixth of
// that, but for one load that misses the cache.
TEST_F(Estimate, ALoadThatMissesTheCacheDoesNotOutvoteAShortLoop) {
  Link("app", WithDwarf("clang", R"(f: .loc 1 11; clc
1: .loc 1 11; clc; je 2f
.loc 1 12; .fill 4, 1, 0xf8; jmp 1b
2: .loc 1 13; .fill 11, 1, 0xf8; jne 1b
.loc 1 14; ret
.Lf:
)",
                        {{"f"}}));
  Generate(absl::StrCat(kMapping,
                        "28\n  1001\n60\n  1004\n22\n  100a\n20000\n  100c\n"));
  EXPECT_LT(After("\n 3: ") * 2, After("\n 2: "));
}

TEST_F(Estimate, ALineWithoutSamplesIsRareButNotDead) {
  Generate(InF(1000, 1000, 0, 1000));
  EXPECT_GT(After("\n 3: "), 0);
  EXPECT_LT(After("\n 3: "), 10);
}

TEST_F(Estimate, StacksTellTheTargetsOfAPointer) {
  Generate(InF(1000, 750, 250, 1000) +
           "750\n\n\t            1044\n\t            1015\n\n"
           "250\n\n\t            1044\n\t            102e\n\n");
  EXPECT_NEAR(After(" g:", "\n 2: "), 750, 75);
  EXPECT_NEAR(After(" g:", "\n 3: "), 250, 25);
}

TEST_F(Estimate, ACallerThatOnlyStacksShowIsInTheProfile) {
  Generate(absl::StrCat(kMapping,
                        "3000\n\n\t            1044\n\t            102e\n\n"));
  EXPECT_GT(HeadOf("f"), 0);
  EXPECT_GT(After(" g:", "\n 3: "), 0);
}

TEST_F(Estimate, CodeOfNoFunctionIsToldByItsShareOfTheSamples) {
  const std::string trace =
      Write("trace", InF(1000, 750, 250, 1000) + "100\n  1060\n");
  EXPECT_TRUE(Fails({"generate", "--strict", "app", trace, "-o", "profile"},
                    ": 3% of the counts are in code without debug"));
}

TEST_F(Estimate, AThinRecordingIsRefusedWhateverItsWeight) {
  const std::string thin = Write("thin", InF(200, 150, 50, 200));
  EXPECT_TRUE(Fails({"generate", "app", thin}, "at least 4 times as long"));
  EXPECT_TRUE(Fails({"generate", "app", "--weighted-input=9,thin"}, "(600)"));
  Out({"generate", "--strict", "app", thin, thin, thin, thin, "-o", "sum"});
  Generate(ReadFile(thin), {"--allow-thin"});
  EXPECT_NEAR(HeadOf("f"), 200, 20);
}

}  // namespace
}  // namespace slimprof::test
