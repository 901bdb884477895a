// Recordings that are odd or made badly, of a program whose addresses are
// known.

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "generate/attribute/tail_calls.h"
#include "generate/count/count_traces.h"
#include "generate/count/scanned_code.h"
#include "generate/generate_test.h"
#include "generate/scopes.h"
#include "program/assembly.h"
#include "support/growth.h"
#include "trace/perf_file.h"

namespace slimprof::test {
namespace {

namespace generate = internal::generate;
namespace program = internal::program;
using MapRecord = PerfFile::MapRecord;
using SampleRecord = PerfFile::SampleRecord;

// Each function has a page to itself. It has 16 nops, a call of 2 bytes, 16
// more nops, a conditional branch, 4 indirect jumps and a return.
constexpr uint64_t kFunctions = 6;
constexpr uint64_t kBody = 8;
constexpr uint64_t kCallAt = 16;
constexpr uint64_t kAfterCall = 18;
constexpr uint64_t kBranchAt = 34;
constexpr uint64_t kJumpsAt = 36;
constexpr uint64_t kReturnAt = 44;
constexpr uint64_t kUserCode = 0x400000;
constexpr uint64_t kKernelCode = 0xffffffff81000000;
// So that no estimate is too thin.
constexpr uint64_t kTimes = 6000;

class Recordings : public CliTest {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang-22");
    REQUIRE_PROGRAM("ld.lld-22");
  }

  void Link(const std::string& name = "app", uint64_t code = kUserCode) {
    std::string source;
    for (uint64_t i = 0; i < kFunctions; ++i) {
      source += absl::StrFormat(
          "__attribute__((naked, aligned(4096))) void f%d(void) {\n"
          "  asm(\"1: .fill 16, 1, 0x90; call *%%rax; .fill 16, 1, 0x90;\"\n"
          "      \"jne 1b; .rept 4; jmp *%%rax; .endr; ret\");\n}\n",
          i);
    }
    const ProgramResult result = RunProgram(Split(
        absl::StrFormat("clang-22 --target=x86_64-linux-gnu -g -nostdlib "
                        "-static -fuse-ld=lld -Wl,-e,f0,-Ttext=%#x,"
                        "--image-base=%#x %s -o %s",
                        code, code - 0x1000, Write("app.c", source), name)));
    ASSERT_EQ(result.status, 0) << result.err;
    program_ = Value(program::Program::Open(name, {}));
  }
  // Links "app", and maps it.
  void Start() {
    Link();
    file_.Add(MapRecord{.address = kUserCode, .offset = 0x1000});
  }

  static uint64_t At(uint64_t function, uint64_t offset) {
    return kUserCode + (0x1000 * function) + offset;
  }
  // f2 has returned to f1, whose loop has then turned.
  static SampleRecord Plain() {
    return {.ip = At(1, kBody),
            .branches = {{At(1, kBranchAt), At(1, 0)},
                         {At(2, kReturnAt), At(1, kAfterCall)}}};
  }
  static SampleRecord WithStack(uint64_t leaf = 1) {
    SampleRecord sample = Plain();
    sample.stack = {At(leaf, kBody), At(0, kAfterCall)};
    return sample;
  }
  void Add(const SampleRecord& sample, uint64_t times = 1) {
    while (times-- > 0) file_.Add(sample);
  }

  absl::Status Count(const std::string& trace) {
    counts_ = std::make_unique<generate::Counts>();
    report_ = {};
    settings_.common.warn = [this](std::string_view warning) {
      warnings_ += warning;
    };
    const TraceInput input{Write("trace", trace)};
    return CountTraces({&input, 1}, *program_, settings_, *counts_, report_);
  }
  // The numbers of the functions that have a count.
  std::string Ran() const {
    std::set<char> ran;
    for (const generate::Count& range : counts_->ranges) {
      if (range.count != 0)
        ran.insert(static_cast<char>('0' + (range.from / 0x1000)));
    }
    return {ran.begin(), ran.end()};
  }
  static std::string Listed(const std::vector<generate::Count>& counts) {
    std::string text;
    for (const generate::Count& count : counts)
      text += absl::StrFormat("%x>%x:%d ", count.from, count.to, count.count);
    return text;
  }
  // The samples of Plain() and WithStack() all count, without contexts.
  void ExpectNoContexts(uint64_t samples, const std::string& why) {
    ASSERT_OK(Count(file_.AsFile()));
    EXPECT_FALSE(counts_->has_contexts);
    EXPECT_EQ(Listed(counts_->ranges),
              absl::StrCat("1012>1022:", samples, " "));
    EXPECT_EQ(report_.used, samples);
    EXPECT_EQ(warnings_, "");
    EXPECT_TRUE(Holds(report_.notes.at(0), why));
    EXPECT_TRUE(Holds(report_.notes.at(0), "has no calling contexts"));
  }

  PerfFile file_;
  std::unique_ptr<program::Program> program_;
  generate::Settings settings_;
  std::unique_ptr<generate::Counts> counts_;
  GenerateReport report_;
  std::string warnings_;
};

TEST_F(Recordings, StacksWithoutBranchesGiveCalls) {
  Start();
  constexpr uint64_t kLibrary = 0x7000000;
  const std::vector<std::vector<uint64_t>> stacks = {
      {At(1, kBody), At(0, kAfterCall), kLibrary},
      // Recursion counts once.
      {At(2, kBody), At(2, kAfterCall), At(2, kAfterCall), At(2, kAfterCall)},
      // A prologue has not yet made its frame.
      {At(3, 0), At(1, kAfterCall), At(0, kAfterCall)},
      // The kernel has interrupted f4.
      {kKernelCode, At(4, kBody), At(0, kAfterCall)},
      // No call leads to the second frame, so the rest is not a stack.
      {At(5, kBody), At(4, kBody), At(0, kAfterCall)}};
  std::string text =
      "PERF_RECORD_MMAP2 1/1: [0x400000(0x8000) @ 0x1000 0:0 0 0]: r-xp /app\n";
  constexpr uint64_t kEach = kTimes / 3;
  for (const std::vector<uint64_t>& stack : stacks) {
    Add({.ip = stack[0], .stack = stack}, kEach);
    absl::StrAppend(&text, kEach, "\n\n");
    for (const uint64_t frame : stack)
      text += absl::StrFormat("\t%16x\n", frame);
    text += "\n";
  }
  for (const std::string& trace : {file_.AsFile(), text}) {
    ASSERT_OK(Count(trace));
    EXPECT_EQ(Listed(counts_->stack_calls),
              "10>1008:2000 10>1010:2000 10>4008:2000 2010>2008:2000 "
              "2010>2010:2000 ");
  }
}

TEST_F(Recordings, BranchesOfSomeKindsAreAnError) {
  Start();
  Add(Plain());
  file_.branch_type = PERF_SAMPLE_BRANCH_COND;
  EXPECT_ERROR(Count(file_.AsFile()),
               "\"cycles\" has only some kinds of branch", "perf record -b");
  // Text has only the branches to tell. These are the loop without its call.
  EXPECT_ERROR(
      Count("PERF_RECORD_MMAP2 1/1: [0x400000(0x8000) @ 0x1000]: r-xp /app\n"
            " 401008 0x401022/0x401000/P 0x401022/0x401000/P\n"),
      "only some kinds of branch");
}

TEST_F(Recordings, AFewStacksDoNotDiscardTheOtherSamples) {
  Start();
  Add(Plain(), 9);
  Add(WithStack());
  ExpectNoContexts(10, "90% of its samples have no call stack");
}

TEST_F(Recordings, TheKernelsFramesAloneGiveNoContexts) {
  Start();
  file_.excludes_user_frames = true;
  SampleRecord sample = Plain();
  Add(sample);
  sample.stack = {PERF_CONTEXT_KERNEL, kKernelCode};
  Add(sample, 9);
  ExpectNoContexts(10, "--call-graph dwarf");
  file_.excludes_user_frames = false;
  file_.Add(22, PERF_RECORD_MISC_USER, {1, 0, 1, 101, 1});
  ExpectNoContexts(10, "deferred");
}

TEST_F(Recordings, AStackInAnotherFunctionThanItsBranchesIsNotUsed) {
  Start();
  Add(WithStack(), 3);
  Add(WithStack(/*leaf=*/3));
  ASSERT_OK(Count(file_.AsFile()));
  EXPECT_TRUE(counts_->has_contexts);
  EXPECT_EQ(Listed(counts_->ranges), "1012>1022:3 ");
  EXPECT_EQ(report_.used, 3);
  EXPECT_TRUE(Holds(report_.notes.at(0), "25% of its call stacks"));
  Add(WithStack(/*leaf=*/3), 6);
  ExpectNoContexts(10, "a precise event");
}

TEST_F(Recordings, AnEstimateIsMadeOfOneEvent) {
  Link();
  std::string text =
      "PERF_RECORD_MMAP2 1/1: [0x400000(0x8000) @ 0x1000 0:0 0 0]: r-xp /app\n";
  const auto add = [&text](const char* event, int function, uint64_t times) {
    text += absl::StrFormat("%d\n %s: %16x\n", times, event, At(function, 0));
  };
  add("page-faults", 0, 5 * kTimes);
  add("cpu_core/cycles/P", 1, kTimes);
  add("cpu_atom/cycles/P", 2, kTimes);
  add("instructions:u", 3, 3 * kTimes);
  ASSERT_OK(Count(text));
  EXPECT_EQ(Ran(), "12");
  EXPECT_EQ(report_.used, 2 * kTimes);
  EXPECT_TRUE(
      Holds(report_.dropped.at(0).reason, R"("instructions", "page-faults")"));
  settings_.common.events = {"instructions", "cpu_atom/cycles/P"};
  ASSERT_OK(Count(text));
  EXPECT_EQ(Ran(), "23");
  EXPECT_EQ(report_.used, 4 * kTimes);
  EXPECT_TRUE(Fails(Split("generate app trace --event=cpu-clock"),
                    "no sample of the chosen event; it has \"cpu_atom/"));
}

TEST_F(Recordings, EventsWithBranchesAddUpUnlessOneIsChosen) {
  Start();
  SampleRecord sample = Plain();
  Add(sample);
  sample.is_second = true;
  Add(sample, 2);
  EXPECT_TRUE(
      Holds(Warnings(Split("generate --strict --skip-symbolization app " +
                           Write("trace", file_.AsFile()))),
            R"(note: trace: the branches of "cycles", "instructions")"));
  settings_.common.events = {"cycles"};
  ASSERT_OK(Count(file_.AsFile()));
  EXPECT_EQ(Listed(counts_->ranges), "1012>1022:1 ");
}

TEST_F(Recordings, CodeInHugePagesCounts) {
  Link();
  file_.Add(MapRecord{.address = At(0, 0), .size = 0x2000, .path = "//anon"});
  file_.Add(MapRecord{.address = At(2, 0), .size = 0x4000, .offset = 0x3000});
  file_.Add(MapRecord{
      .address = At(3, 0), .size = 0x1000, .path = "/memfd:text (deleted)"});
  for (const uint64_t function : {1, 2, 3})
    Add({.ip = At(function, kBody)}, kTimes / 3);
  ASSERT_OK(Count(file_.AsFile()));
  EXPECT_EQ(Ran(), "123");
}

TEST_F(Recordings, AKernelIsPlacedByItsSymbolAndHasNoGuests) {
  Link("vmlinux", kKernelCode);
  constexpr uint64_t kLoaded = kKernelCode + 0x5a00000;
  const auto map = [&](const char* symbol, uint64_t offset) {
    file_ = {};
    file_.Add(MapRecord{.pid = 0xffffffff,
                        .address = kLoaded,
                        .offset = offset,
                        .path = std::string("[kernel.kallsyms]") + symbol});
    Add({.ip = kLoaded + 0x2000, .mode = PERF_RECORD_MISC_KERNEL}, kTimes);
    Add({.ip = kLoaded + 0x4000, .mode = PERF_RECORD_MISC_GUEST_KERNEL});
    EXPECT_OK(Count(file_.AsFile()));
    return Ran();
  };
  EXPECT_EQ(map("f0", 0), "2");
  EXPECT_EQ(map("f1", kLoaded + 0x1000), "2");
  EXPECT_EQ(report_.dropped.at(0).reason, "of virtual machines");
}

TEST_F(Recordings, AHardwareTraceGetsAdviceThatGivesBranches) {
  Start();
  file_.Add(71, 0, {0, 0, 0, 0, 0});
  EXPECT_ERROR(Count(file_.AsFile()), "perf inject --itrace=i100usle");
  Add({.ip = At(1, kBody)}, kTimes);
  ASSERT_OK(Count(file_.AsFile()));
  EXPECT_TRUE(Holds(warnings_, "perf inject --itrace=i100usle"));
}

// The judge tries every chain of every random graph.
TEST_F(Recordings, TailCallsArePutBackIfOnlyOneChainFits) {
  Link();
  std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
  using Chain = std::vector<program::Address>;
  const auto pick = [&dice] {
    return static_cast<program::Address>(dice() % kFunctions * 0x1000);
  };
  size_t put_back = 0;
  for (int turn = 0; turn < 400; ++turn) {
    std::set<std::pair<program::Address, program::Address>> edges;
    for (int i = turn % 2; i < 2; ++i) edges.emplace(kCallAt, pick());
    for (int i = 0; i < 4 + (turn % 7); ++i)
      edges.emplace(pick() + kJumpsAt + (dice() % 4 * 2), pick());
    const size_t limit = turn % 3 == 0 ? generate::kUnlimited : dice() % 4;
    std::map<program::Address, std::vector<Chain>> chains;
    Chain chain;
    const std::function<void(program::Address)> walk = [&](auto function) {
      for (const program::Address jump : chain) {
        if (jump / 0x1000 == function / 0x1000) return;
      }
      chains[function].push_back(chain);
      for (const auto& [from, to] : edges) {
        if (from == kCallAt || from / 0x1000 != function / 0x1000 ||
            chain.size() == limit)
          continue;
        chain.push_back(from);
        walk(to);
        chain.pop_back();
      }
    };
    std::vector<generate::Count> branches;
    for (const auto& [from, to] : edges) {
      branches.push_back({{}, from, to, 1});
      if (from == kCallAt) walk(to);
    }
    generate::TailCalls calls(branches, *program_, limit);
    for (program::Address at = 0; at < kFunctions * 0x1000; at += 0x1000) {
      const auto found =
          calls.Between(kCallAt, program_->functions().FunctionAt(at));
      ASSERT_EQ(Chain(found.begin(), found.end()),
                chains[at].size() == 1 ? chains[at][0] : Chain())
          << turn;
      put_back += found.size();
    }
  }
  EXPECT_GT(put_back, 200);
}

using TailCallsUnsanitized = GenerateTest;

TEST_F(TailCallsUnsanitized, OneChainTakesTimeInProportion) {
  constexpr size_t kShortest = 50;
  std::string code = ".byte 0xe8, 0, 0, 0, 0\n";  // Each leads to the next.
  std::vector<AssembledFunction> functions = {{"main"}};
  std::vector<generate::Count> branches = {{{}, 0, 5, 1}};
  for (uint32_t i = 0; i <= kShortest * kGrowthStep; ++i) {
    absl::StrAppend(&code, ".L", functions.back().symbol, ":\nf", i,
                    ": .byte 0xeb, 0\n");
    functions.push_back({absl::StrCat("f", i)});
    branches.push_back({{}, 5 + (2 * i), 7 + (2 * i), 1});
  }
  Link("app", WithDwarf("clang",
                        absl::StrCat("main: .loc 1 11; ", code, ".L",
                                     functions.back().symbol, ":\n"),
                        functions));
  const auto app = Value(program::Program::Open("app", {}));
  EXPECT_TRUE(GrowsSlowly([&](size_t scale) {
    const size_t jumps = kShortest * scale;
    generate::TailCalls calls({branches.data(), jumps + 1}, *app,
                              generate::kUnlimited);
    return CpuTimeOf([&] {
      EXPECT_EQ(
          calls.Between(0, app->functions().FunctionAt(branches[jumps].to))
              .size(),
          jumps);
    });
  }));
}

TEST(DeepContexts, AreCutSoThatTheyShareTheirCallers) {
  internal::ContextTrie trie;
  std::vector<internal::ContextFrame> chain;
  for (uint32_t depth = 1; depth <= 5000; ++depth) {
    chain.push_back({internal::NameId{depth}});
    if (depth % 100 != 0) continue;
    std::vector<internal::ContextFrame> frames = chain;
    internal::generate::FinishContext({}, frames);
    EXPECT_LE(frames.size(), kMaxContextFrames);
    EXPECT_GE(frames.size(), std::min(depth, 1000U));
    EXPECT_EQ(frames.back().name, chain.back().name);
    ASSERT_TRUE(trie.Intern(frames).ok());
  }
  EXPECT_LT(trie.size(), 2 * chain.size());
}

TEST(ScannedCode, LooksAtEachByteOnceHoweverRangesOverlap) {
  constexpr program::Address kSize = 3000;
  std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
  generate::ScannedCode scanned;
  std::vector<int> looks(kSize);
  for (int turn = 0; turn < 500; ++turn) {
    const auto first = static_cast<program::Address>(dice() % kSize);
    const auto last = std::min<program::Address>(
        kSize,
        first + static_cast<program::Address>(dice() % (1 + (4 * turn))));
    scanned.Cover(first, last, [&](auto begin, auto end) {
      EXPECT_TRUE(first <= begin && end <= last);
      for (; begin < end; ++begin) ++looks[begin];
    });
    for (program::Address at = first; at < last; ++at) ASSERT_EQ(looks[at], 1);
  }
}

TEST_F(Recordings, AnAccessToAVtableMayHaveAnyFlags) {
  Write("app.c",
        "long _ZTV1A[4] = {1};\n"
        "void f(void) {\n  asm(\"1: nop; jmp 1b\");\n}\n");
  const ProgramResult built = RunProgram(Split(
      "clang-22 --target=x86_64-linux-gnu -O1 -g -nostdlib -static "
      "-fuse-ld=lld -Wl,-e,f,-Ttext=0x400000,-Tdata=0x500000 app.c -o app"));
  ASSERT_EQ(built.status, 0) << built.err;
  Write("trace", " 400000 0x400001/0x400000/P 0x400001/0x400000/P\n");
  const std::string rest = "): 7/7: 0x400000 period: 1 addr: 0x500010\n";
  Write("loads", "PERF_RECORD_SAMPLE(IP, 0x4002" + rest +
                     "PERF_RECORD_SAMPLE(IP, 0x2" + rest);
  EXPECT_TRUE(Holds(
      Out(Split("generate --text app trace --data-access-perftrace=loads")),
      "_ZTV1A:2"));
}

// A use for each page of each mapping would take 3 GB.
using TraceCostUnsanitized = CliTest;

TEST_F(TraceCostUnsanitized, AMappingMayGrowPageByPage) {
  REQUIRE_PROGRAM("prlimit");
  PerfFile file;
  for (uint64_t pages = 1; pages <= 20000; ++pages)
    file.Add(MapRecord{.time = pages, .size = 4096 * pages, .path = "//anon"});
  file.Add(SampleRecord{.time = 5, .ip = 0x4000});
  file.Add(SampleRecord{.time = 5, .ip = 0x5000});
  Write("trace", file.AsFile());
  const ProgramResult result =
      Shell("prlimit --as=300000000 $0 info -j 1 trace");
  EXPECT_TRUE(Holds(result.out, "50.00%  //anon")) << result.err;
}

}  // namespace
}  // namespace slimprof::test
