// The benchmark programs measure what they say. Nothing here is timed.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

class Bench : public testing::Test {
 protected:
  static std::string Output(const std::string& program, Words words) {
    words.insert(words.begin(), BuiltProgram(program));
    const ProgramResult result = RunProgram(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
  static std::vector<Json> Rows(const std::string& program, Words words) {
    words.insert(words.end(), {"--json", "--lookups=2000"});
    std::vector<Json> rows;
    const std::string lines = Output(program, words);
    for (const absl::string_view line :
         absl::StrSplit(lines, '\n', absl::SkipEmpty()))
      rows.push_back(Json::parse(line));
    return rows;
  }
  std::string Generate(const std::string& preset,
                       const std::string& functions = "1500") const {
    Output("gen_profile", {"--preset=" + preset, "--functions=" + functions,
                           dir_.Path(preset)});
    return dir_.Path(preset);
  }

  TempDir dir_;
};

TEST_F(Bench, CountsAKnownProfileAndNoticesAChange) {
  const auto row = [&](const char* text) {
    return Rows("bench_read", {dir_.Write("in", text)}).at(0);
  };
  Json first = row("f:30:1\n 1: 10 g:7 h:1\n 2: i:20\n  1: 20\n");
  for (const auto& [key, count] : {std::pair("functions", 1),
                                   {"inlinees", 1},
                                   {"records", 2},
                                   {"call_targets", 2}}) {
    EXPECT_EQ(first[key], count);
  }
  EXPECT_NE(row("f:30:1\n 1: 10 g:1 h:7\n 2: i:20\n  1: 20\n")["digest"],
            first["digest"]);
}

TEST_F(Bench, BreakdownAddsUpToTheAllocatorsFigure) {
  for (const char* preset : {"cpp", "kernel", "rust", "tiny", "contexts"}) {
    const std::string functions =
        preset == std::string("tiny") || preset == std::string("contexts")
            ? "15000"
            : "1500";
    for (const Json& row :
         Rows("bench_read", {"--backend=all", "--measure=heap",
                             Generate(preset, functions)})) {
      double sum = 0;
      for (const char* part :
           {"names", "contexts", "nodes", "records", "index", "slack"})
        sum += row[part + std::string("_bytes")].get<double>();
      EXPECT_NEAR(sum / row["heap_bytes"].get<double>(), 1, 0.02)
          << preset << " " << row["backend"];
    }
  }
}

TEST_F(Bench, AnswersAsLlvmDoes) {
  REQUIRE_THAT(HasProgram(BuiltProgram("bench_read_llvm")), "llvm-22-dev");
  for (const char* preset : {"cpp", "kernel", "tiny", "contexts"}) {
    const std::string path = Generate(preset, "300");
    Json llvm = Rows("bench_read_llvm", {path}).at(0);
    for (Json row :
         Rows("bench_read", {"--backend=all", "--measure=time", path})) {
      for (const char* key : {"digest", "lookup_digest", "records"})
        EXPECT_EQ(row[key], llvm[key]) << preset << key;
    }
  }
}

TEST_F(Bench, SuitesCheckTheirAnswersAndRun) {
  for (const char* preset : {"kernel", "contexts"}) {
    const Json report = Json::parse(Output(
        "bench_suite", {"--benchmark_min_time=0", "--benchmark_format=json",
                        Generate(preset, "100")}));
    EXPECT_GE(report["benchmarks"].size(), (10U * 5) + 3);
    for (const Json& row : report["benchmarks"])
      EXPECT_TRUE(row.contains("peak_heap")) << row;
  }
}

TEST_F(Bench, GeneratesWhatLlvmWouldWrite) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  for (const std::string preset :
       {"cpp", "kernel", "rust", "tiny", "contexts"}) {
    const std::string text =
        Output("gen_profile",
               {"--preset=" + preset, "--functions=200", "--format=text", "-"});
    EXPECT_TRUE(SameBytes(text, LlvmMerge({"--text", dir_.Write("in", text)})))
        << preset;
    EXPECT_NE(text,
              Output("gen_profile", {"--preset=" + preset, "--functions=200",
                                     "--format=text", "--seed=2", "-"}));
  }
}

TEST_F(Bench, ReadsACompressedFileAsItsContent) {
  REQUIRE_PROGRAM("gzip");
  const std::string plain = Generate("kernel", "50");
  const std::string bytes = RunProgram({"gzip", "-c", plain}).out;
  const std::string packed = dir_.Write("in.gz", bytes);
  Json row = Rows("bench_read", {packed}).at(0);
  EXPECT_EQ(row["digest"], Rows("bench_read", {plain}).at(0)["digest"]);
  EXPECT_EQ(row["file_bytes"], bytes.size());

  REQUIRE_THAT(HasProgram(BuiltProgram("bench_read_llvm")), "llvm-22-dev");
  const ProgramResult llvm =
      RunProgram({BuiltProgram("bench_read_llvm"), "--lookups=1", packed});
  EXPECT_EQ(llvm.status, 1);
  EXPECT_NE(llvm.err.find("compressed with gzip; unpack"), std::string::npos)
      << llvm.err;
}

TEST_F(Bench, NamesItsOwnHeapDumpAndLeavesTheOthers) {
  const std::vector<std::string> stale = {
      dir_.Write("hp.arena.0001.heap", "1"),
      dir_.Write("hp.arena.0002.heap", "2")};
  const std::string dump =
      Rows("bench_read",
           {"--backend=arena", "--heap-profile=" + dir_.Path("hp"),
            dir_.Write("in", "f:1:1\n 1: 1\n")})
          .at(0)["heap_profile"];
  EXPECT_EQ(dump, dir_.Path("hp.arena.0003.heap"));
  EXPECT_TRUE(ReadFile(dump).starts_with("heap profile:"));
  EXPECT_EQ(ReadFile(stale[0]), "1");
  EXPECT_EQ(ReadFile(stale[1]), "2");
  EXPECT_EQ(
      std::ranges::distance(std::filesystem::directory_iterator(dir_.path())),
      4);
}

class HeapGate : public Bench {
 protected:
  static Words Command(const std::string& bench) {
    return {SourcePath("scripts/check_heap.sh"), "--only=^cpp/arena",
            "--bin=" + BuiltProgram(""), "--bench=" + bench};
  }
  static std::string Regressed() {
    return BuiltProgram("../test/bench_read_regressed");
  }

  // Runs the gate with a shell script in place of bench_read, and a PATH that
  // has only what the gate cannot do without.
  ProgramResult RunWith(const std::string& script) const {
    for (const auto& [name, body] :
         {std::pair("bench_read", script), {"gen_profile", ":"}}) {
      std::filesystem::permissions(
          dir_.Write(name, "#!/bin/sh\n" + body + "\n"),
          std::filesystem::perms::owner_all);
    }
    return RunProgram(
        {"bash", "-c",
         R"(ln -sf $(type -P awk bash dirname jq mktemp realpath rm tee wc) "$1" &&
            PATH=$1 "$0" --only=^cpp/arena --bin="$1")",
         SourcePath("scripts/check_heap.sh"), dir_.path()});
  }
};

TEST_F(HeapGate, PassesTheBaselineAndFailsOnARegression) {
  EXPECT_EQ(RunProgram(Command(BuiltProgram("bench_read"))).status, 0);
  const ProgramResult result = RunProgram(Command(Regressed()));
  EXPECT_EQ(result.status, 1);
  EXPECT_NE(result.out.find("cpp/arena: retained_bytes grew"),
            std::string::npos)
      << result.out << result.err;
  REQUIRE_PROGRAM("google-pprof");
  EXPECT_NE(result.out.find("CacheNames"), std::string::npos) << result.out;
}

TEST_F(HeapGate, NeedsEveryFigure) {
  const Json good = {{"heap_bytes", 1},
                     {"mapped_bytes", 0},
                     {"peak_heap_bytes", 1},
                     {"allocations", 1}};
  const auto echo = [](const Json& row) { return "echo '" + row.dump() + "'"; };
  EXPECT_EQ(RunWith(echo(good)).status, 0);
  Words scripts = {":",
                   "echo {}",
                   "echo null",
                   "echo 0",
                   "echo oops",
                   echo(good) + "; exit 1",
                   echo(good) + ";" + echo(good)};
  for (const auto& [key, value] : good.items()) {
    Json row = good;
    row[key] = value.get<int>() - 1;
    scripts.push_back(echo(row));
    row.erase(key);
    scripts.push_back(echo(row));
  }
  for (const std::string& script : scripts) {
    const ProgramResult result = RunWith(script);
    EXPECT_EQ(result.status, 1) << script;
    EXPECT_NE(result.err.find("did not give its figures"), std::string::npos)
        << script;
  }
}

TEST_F(HeapGate, FailsOnGrowthWithoutPprof) {
  const ProgramResult result = RunWith(
      R"(echo '{"heap_bytes": 1, "mapped_bytes": 0, "peak_heap_bytes": 1, "allocations": 999999}')");
  EXPECT_EQ(result.status, 1);
  EXPECT_NE(result.out.find("allocations grew"), std::string::npos);
  EXPECT_NE(result.out.find("Skipped: the allocation sites"),
            std::string::npos);
  EXPECT_EQ(result.err, "");
}

using CorpusBench = Bench;

TEST_F(CorpusBench, ArenaHoldsEachLargeProfileInLessThanItsFile) {
  REQUIRE_CORPUS();
  for (const char* directory : {"profiles/android", "profiles/kernel"}) {
    for (const std::string& path : CorpusFiles(directory)) {
      if (std::filesystem::file_size(path) < 1000000) continue;
      const Json row =
          Rows("bench_read", {"--backend=arena", "--measure=heap", path}).at(0);
      EXPECT_LE(row["heap_bytes"].get<uint64_t>() +
                    row["mapped_bytes"].get<uint64_t>(),
                row["file_bytes"].get<uint64_t>())
          << path;
    }
  }
}

TEST_F(CorpusBench, PresetsCostWhatRealProfilesDo) {
  REQUIRE_CORPUS();
  std::map<std::string, Words> real = {
      {"kernel", CorpusFiles("profiles/kernel")}};
  for (const std::string& path : CorpusFiles("profiles/android")) {
    real[path.find("keystore2") == std::string::npos ? "cpp" : "rust"]
        .push_back(path);
  }
  const auto cost = [](const Words& paths) {
    return Json::parse(Output("profile_shape", paths))["arena_bytes_per_record"]
        .get<double>();
  };
  for (const auto& [preset, paths] : real)
    EXPECT_NEAR(cost({Generate(preset, "8000")}) / cost(paths), 1, 0.25)
        << preset;
}

}  // namespace
}  // namespace slimprof::test
