// The heap gate, for bench_read and for a scope of one's own.

#include <sys/mman.h>

#include <thread>

#include "absl/strings/str_replace.h"
#include "bench/bench_test.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/bench/heap_meter.h"
#include "slimprof/read.h"

namespace slimprof::test {
namespace {

constexpr const char* kRegressed = "../test/bench_read_regressed";

class GateTest : public Bench {
 protected:
  ProgramResult Gate(const std::string& baseline, Words words = {},
                     const std::string& program = "bench_read") const {
    words.insert(words.end(),
                 {"--measure=heap",
                  "--baseline=" + dir_.Write("baseline", baseline), path_});
    return BenchRead(words, program);
  }
  testing::AssertionResult Refuses(const std::string& baseline,
                                   const std::string& cause,
                                   const Words& words = {}) const {
    const ProgramResult result = Gate(baseline, words);
    return result.status == 1
               ? Holds(result.err, cause)
               : testing::AssertionFailure() << "passed " << baseline;
  }

  std::string path_ = Generate("cpp", "200");
  Json row_ = Rows("bench_read", {path_}).at(0);
};

TEST_F(GateTest, FailsOnAPlantedRegressionAndNamesItsSite) {
  EXPECT_EQ(Gate(row_.dump()).status, 0);
  const ProgramResult result =
      Gate(row_.dump(), {"--heap-profile=" + dir_.Path("hp")}, kRegressed);
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err,
                    "the backend \"arena\" grew past the tolerance of 2%: "
                    "retained bytes from " +
                        row_["heap_bytes"].dump()));
  EXPECT_TRUE(Holds(result.out, "CacheNames"));
}

TEST_F(GateTest, EachFigureMayGrowUpToTheTolerance) {
  for (const auto& [key, what] : {std::pair("heap_bytes", "retained bytes"),
                                  {"peak_heap_bytes", "peak bytes"},
                                  {"allocations", "allocations"}}) {
    Json smaller = row_;
    smaller[key] = row_[key].get<int64_t>() * 10 / 11;
    EXPECT_TRUE(Refuses(smaller.dump(), std::string("%: ") + what + " from"));
    EXPECT_TRUE(Refuses(smaller.dump(), "tolerance of 9%", {"--tolerance=9"}));
    EXPECT_EQ(Gate(smaller.dump(), {"--tolerance=12%"}).status, 0);
  }
  for (const char* tolerance :
       {"--tolerance=nan", "--tolerance=inf", "--tolerance=-1", "--tolerance="})
    EXPECT_TRUE(Refuses(row_.dump(), "not a percentage", {tolerance}));
}

TEST_F(GateTest, MeasuresTheBackendsOfItsBaseline) {
  Json other = Rows("bench_read", {"--backend=sortedvec", path_}).at(0);
  const ProgramResult same = Gate(row_.dump() + other.dump());
  EXPECT_EQ(same.status, 0) << same.err;
  EXPECT_TRUE(Holds(same.out, "sortedvec"));
  other["heap_bytes"] = other["heap_bytes"].get<int64_t>() * 100 / 117;
  const std::string grown = row_.dump() + other.dump();
  EXPECT_TRUE(Refuses(grown, "the backend \"sortedvec\" grew"));
  const ProgramResult chosen = Gate(grown, {"--backend=arena"});
  EXPECT_EQ(chosen.status, 0);
  EXPECT_TRUE(Holds(chosen.err, "also has sortedvec, which this run leaves"));
  other["backend"] = "gone";
  EXPECT_TRUE(Refuses(row_.dump() + other.dump(),
                      "\"gone\", which this program lacks"));
  // A row of another profile is no concern of this run.
  other["file_bytes"] = 1;
  EXPECT_EQ(Gate(row_.dump() + other.dump()).status, 0);
}

TEST_F(GateTest, AGateThatGuardsNothingIsAnError) {
  for (const auto& [flag, cause] :
       {std::pair<std::string, std::string>("--baseline=", "name is empty"),
        {"--tolerance=5", "needs a --baseline"},
        {"--functions-from=" + dir_.Write("list", "absent\n"),
         "list: the profile has none"}}) {
    const ProgramResult result = BenchRead({flag, path_});
    EXPECT_NE(result.status, 0);
    EXPECT_TRUE(Holds(result.err, cause));
  }
}

TEST_F(GateTest, ABaselineThatProvesNothingIsAnError) {
  for (const std::string key : {"heap_bytes", "mapped_bytes", "peak_heap_bytes",
                                "allocations", "digest"}) {
    Json row = row_;
    row.erase(key);
    EXPECT_TRUE(Refuses(row.dump(), "\"" + key + "\""));
    row[key] = "9999999999";
    EXPECT_EQ(Gate(row.dump()).status, 1) << key;
  }
  EXPECT_TRUE(
      Refuses(Rows("bench_read", {Generate("kernel", "400")}).at(0).dump(),
              "of another profile"));
  EXPECT_TRUE(Refuses(row_.dump(), "no baseline of the backend \"lazy\"",
                      {"--backend=arena,lazy"}));
  EXPECT_TRUE(
      Refuses(row_.dump(), "measured with --lookups=2000", {"--lookups=10"}));
  EXPECT_TRUE(Refuses(row_.dump(), "cannot be gated", {"--backend=decode"}));
  EXPECT_TRUE(Refuses(row_.dump() + row_.dump(), "two baselines"));
  EXPECT_TRUE(Refuses("", "is empty"));
  EXPECT_TRUE(Refuses("{}", "no baseline"));
  EXPECT_TRUE(Refuses(row_.dump() + "\n{\"backend\":",
                      "baseline:2: not a JSON object"));
}

TEST_F(GateTest, TakesABaselineOfAllFromBeforeLlvm22) {
  std::string older;
  Json model;
  for (const Json& row :
       Rows("bench_read", {"--backend=all", "--measure=heap", path_})) {
    if (row["backend"] == "llvm22") {
      model = row;
    } else {
      older += row.dump();
    }
  }
  const ProgramResult result = Gate(older, {"--backend=all"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(Refuses(older, "no baseline of the backend \"llvm22\"",
                      {"--backend=llvm22"}));
  model["heap_bytes"] = 1;
  EXPECT_TRUE(Refuses(older + model.dump(), "the backend \"llvm22\" grew",
                      {"--backend=all"}));
}

TEST_F(GateTest, TakesABaselineAsPeopleSaveIt) {
  for (const std::string& text :
       {"\xef\xbb\xbf" + absl::StrReplaceAll(row_.dump(2), {{"\n", "\r\n"}}),
        Json::array({row_}).dump(), "\n" + row_.dump() + "\n\n"})
    EXPECT_EQ(Gate(text).status, 0) << text;
}

TEST_F(Bench, TheProjectsOwnGateCanFail) {
  const auto gate = [](const std::string& program) {
    return RunProgram({SourcePath("scripts/check_heap.sh"), "--only=^cpp/arena",
                       "--bin=" + BuiltProgram(""),
                       "--bench=" + BuiltProgram(program)});
  };
  EXPECT_EQ(gate("bench_read").status, 0);
  const ProgramResult result = gate(kRegressed);
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "retained bytes from"));
  EXPECT_TRUE(Holds(result.out, "CacheNames"));
}

constexpr int64_t kMegabyte = 1 << 20;

void ExpectAbout(int64_t bytes, int64_t expected) {
  EXPECT_LT(std::abs(bytes - expected), 20000) << bytes;
}

TEST(HeapMeterTest, CountsAllThreadsAndOverlappingMeters) {
  const bench::HeapMeter outer;
  std::vector<char> kept(4 * kMegabyte);
  const bench::HeapMeter inner;
  std::thread([] { const std::vector<char> dropped(2 * kMegabyte); }).join();
  const bench::HeapFigures within = Value(inner.Read());
  const bench::HeapFigures all = Value(outer.Read());
  ExpectAbout(within.peak_heap_bytes, 2 * kMegabyte);
  ExpectAbout(within.heap_bytes, 0);
  ExpectAbout(all.peak_heap_bytes, 6 * kMegabyte);
  ExpectAbout(all.heap_bytes, 4 * kMegabyte);
  EXPECT_GT(all.allocations, within.allocations);
}

TEST(HeapMeterTest, CountsAnonymousMappingsAsTheyShrinkAndGrow) {
  const bench::HeapMeter meter;
  char* start = static_cast<char*>(mmap(nullptr, 4 * kMegabyte, PROT_READ,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  munmap(start + kMegabyte, kMegabyte);
  ExpectAbout(Value(meter.Read()).heap_bytes, 3 * kMegabyte);
  void* moved = mremap(start, kMegabyte, 5 * kMegabyte, MREMAP_MAYMOVE);
  ExpectAbout(Value(meter.Read()).heap_bytes, 7 * kMegabyte);
  munmap(moved, 5 * kMegabyte);
  munmap(start + (2 * kMegabyte), 2 * kMegabyte);
  ExpectAbout(Value(meter.Read()).heap_bytes, 0);
}

TEST_F(GateTest, GatesAScopeWithItsMappedFile) {
  const bench::HeapMeter meter;
  const Profile profile = Value(ReadProfile(path_, LazyBackend()));
  bench::HeapFigures figures = Value(meter.Read());
  EXPECT_EQ(figures.mapped_bytes, row_["file_bytes"]);
  const bench::HeapScope scope = {"open", {path_}};
  const std::string baseline =
      dir_.Write("scope", Value(BaselineLine(scope, figures)));
  EXPECT_OK(CheckHeap(scope, figures, baseline));
  EXPECT_ERROR(CheckHeap({"other", {path_}}, figures, baseline),
               "no baseline of the scope \"other\"");
  EXPECT_ERROR(CheckHeap({"open", {baseline}}, figures, baseline),
               "another profile");
  EXPECT_ERROR(CheckHeap(scope, figures, dir_.Path("absent")), "absent");
  figures.mapped_bytes *= 2;
  EXPECT_ERROR(CheckHeap(scope, figures, baseline), "retained bytes from");
  EXPECT_OK(CheckHeap(scope, figures, baseline, 100));
}

}  // namespace
}  // namespace slimprof::test
