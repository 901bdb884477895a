// The benchmark programs measure what they say. Nothing here is timed.

#include "bench/bench_test.h"

#include <filesystem>

#include "slimprof/backend.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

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
      if (row["backend"] == "llvm") continue;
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

TEST_F(Bench, TakesAListOfBackendsAndShowsTheSplit) {
  const std::string path = Generate("kernel", "50");
  const std::vector<Json> rows =
      Rows("bench_read", {"--backend=lazy,flatmap,lazy", path});
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0]["backend"], "lazy");
  EXPECT_EQ(rows[1]["backend"], "flatmap");
  const std::string table = BenchRead({"--backend=arena", path}).out;
  for (const char* part :
       {"Allocator: tcmalloc", "names", "nodes", "records", "index", "slack"})
    EXPECT_TRUE(Holds(table, part));
  EXPECT_TRUE(
      Holds(BenchRead({"--backend=arena,", path}).err, "unknown backend \"\""));
  std::string names;
  for (const Backend backend : AllBackends())
    names.append(backend.name()).append("\n");
  EXPECT_EQ(BenchRead({"--list-backends"}).out, names);
}

TEST_F(Bench, AllHasARowForLlvmEvenIfThatCannotRead) {
  REQUIRE_THAT(HasProgram(BuiltProgram("bench_read_llvm")), "llvm-22-dev");
  const std::string path = Generate("kernel", "50");
  const Json llvm = Rows("bench_read", {"--backend=all", path}).back();
  EXPECT_EQ(llvm["backend"], "llvm");
  EXPECT_GT(llvm["heap_bytes"], 0);
  const std::string packed =
      dir_.Write("in.gz", RunProgram({"gzip", "-c", path}).out);
  EXPECT_TRUE(
      Holds(Rows("bench_read", {"--backend=all", packed}).back()["error"],
            "unpack it first"));
  EXPECT_EQ(BenchRead({"--backend=arena,llvm", packed}).status, 1);
}

TEST_F(Bench, ABackendThatRunsOutOfMemoryIsARow) {
  const std::string path = Generate("cpp", "4000");
  const auto run = [&](const char* backends) {
    return RunProgram({"prlimit", "--as=250000000", BuiltProgram("bench_read"),
                       backends, "--measure=heap", path});
  };
  const ProgramResult both = run("--backend=densemap,arena");
  EXPECT_EQ(both.status, 0) << both.err;
  EXPECT_TRUE(Holds(both.out, "densemap   out of memory\narena  "));
  EXPECT_EQ(run("--backend=densemap").status, 1);
}

TEST_F(Bench, APassEndsWithItsProgram) {
  // Reading the pipe ends once no process has it open. Only the pass that makes
  // the lookups is busy for long.
  const ProgramResult result =
      RunProgram({"bash", "-c", R"(
         ulimit -t 60; mkfifo "$2"
         "$0" --measure=time --lookups=100000000000 "$1" >"$2" & parent=$!
         exec 3<"$2"; seen=0; last=
         while ((seen < 5)); do
           sleep 0.05; child=$(<"/proc/$parent/task/$parent/children") || exit 2
           [[ -n $child && $child == "$last" ]] && ((++seen)) || seen=0
           last=$child
         done
         kill -KILL $parent
         timeout 20 cat <&3 || { kill -KILL $child; exit 1; })",
                  BuiltProgram("bench_read"),
                  dir_.Write("in", "f:5:1\n 0: 5\n"), dir_.Path("pipe")});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Bench, AFullDiskIsNotBlamedOnTheBackend) {
  const std::string path = dir_.Write("in", "f:5:1\n 0: 5\n");
  const std::string prefix = "--heap-profile=" + dir_.Path("hp");
  const ProgramResult limited =
      RunProgram({"bash", "-c", R"((ulimit -f 0; "$@" 2>&1) | cat)", "-",
                  BuiltProgram("bench_read"), "--lookups=10", prefix, path});
  EXPECT_TRUE(Holds(limited.out, "File too large"));
  const ProgramResult full =
      RunProgram({"env", std::string("LD_PRELOAD=") + SLIMPROF_MOCK_SYSTEM,
                  "MOCK_FULL_DISK=1", BuiltProgram("bench_read"),
                  "--lookups=10", prefix, path});
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(Holds(full.err, "hp.arena.0001.heap: No space left"));
}

using CorpusBench = Bench;

TEST_F(CorpusBench, ArenaHoldsEachLargeProfileInLessThanItsFile) {
  REQUIRE_CORPUS("profiles");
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
  REQUIRE_CORPUS("profiles");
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
