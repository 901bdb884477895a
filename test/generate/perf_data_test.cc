// perf.data: its layouts, and the mappings of its processes.

#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "generate/generate_test.h"
#include "nlohmann/json.hpp"
#include "trace/perf_file.h"

namespace slimprof::test {
namespace {

using nlohmann::json;

// Makes up traces of the true samples of one program. LLVM judges the text of
// those.
class PerfData : public GenerateTest {
 protected:
  void SetUp() override {
    GenerateTest::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    Build(std::string(kLines) + "-pie", 1, 8);
    Record(false, 200);
    expected_ = Run(Split(
        "llvm-profgen-22 --binary=app --perfscript=script --format=text -o -"));
    for (const absl::string_view line :
         absl::StrSplit(ReadFile("script"), '\n', absl::SkipEmpty())) {
      if (line[0] == 'P') {
        if (absl::EndsWith(line, "/app") && absl::StrContains(line, " r-xp "))
          loaded_at_ = std::stoull(std::string(line.substr(line.find('[') + 1)),
                                   nullptr, 16);
        continue;
      }
      std::vector<uint64_t>& sample = samples_.emplace_back();
      for (const absl::string_view word :
           absl::StrSplit(line, absl::ByAnyChar(" /"))) {
        if (word.substr(0, 2) == "0x")
          sample.push_back(std::stoull(std::string(word), nullptr, 16));
      }
    }
  }

  // Adds the samples whose number is `part` modulo `parts`, for code at
  // `address`.
  void Add(uint32_t pid, uint64_t time, uint64_t address, size_t part = 0,
           size_t parts = 1) {
    for (size_t i = part; i < samples_.size(); i += parts) {
      std::vector<uint64_t> moved = samples_[i];
      for (uint64_t& end : moved) end += address - loaded_at_;
      file_.Sample(pid, time, moved, i % 3 == 0);
    }
  }
  void AddOneProcess() {
    file_.Map(1, 1, 0x7000000, 0x1000, "/bin/app");
    Add(1, 2, 0x7000000);
  }
  std::string Generated(const Words& flags = {}) {
    return Ours(flags + Words{Write("made", file_.AsFile())});
  }

  PerfFile file_;
  uint64_t loaded_at_ = 0;  // The code, when it was recorded.
  std::vector<std::vector<uint64_t>> samples_;
  std::string expected_;
};

TEST_F(PerfData, FilesPipesDirectoriesAndCompressedRecords) {
  AddOneProcess();
  EXPECT_EQ(Generated(), expected_);
  const json info = json::parse(Out(Split("info --json made")));
  EXPECT_EQ(info["events"][1]["name"], "instructions");
  EXPECT_EQ(info["events"][1]["samples"], 67);
  EXPECT_EQ(info["binaries"][0]["path"], "/bin/app");
  EXPECT_EQ(Shell("gzip <made | $0 generate --text app -").out, expected_);

  file_.Compress();
  EXPECT_EQ(Generated(), expected_);
  EXPECT_EQ(Out(Split("generate --text app -"), file_.AsPipe()), expected_);
  EXPECT_TRUE(Holds(Out({"info", "-"}, file_.AsPipe()),
                    "pipe mode\nSamples             200\n"));

  std::filesystem::create_directories("all/one");
  Write("all/one/data.0", "");
  Write("all/one/data.1", std::exchange(file_.records, ""));
  file_.Exec(9, 1);
  file_.is_directory = true;
  Write("all/one/data", file_.AsFile());
  EXPECT_EQ(Ours({"all/one"}), expected_);
  EXPECT_EQ(Ours({"all"}), expected_);
  EXPECT_TRUE(Fails(Split("generate app all -o all/one/data.1"),
                    "a file that the command reads"));
  EXPECT_TRUE(Holds(Out({"info", "all/one"}), "directory"));
}

TEST_F(PerfData, EachProcessHasItsOwnMappingsAtEachTime) {
  // A sample may come before its mapping in the file.
  Add(1, 20, 0x7000000, 0, 5);
  file_.Map(1, 10, 0x7000000, 0x1000, "/bin/app");
  file_.Map(1, 11, 0x7000000, 0x2000, "/bin/app", /*executable=*/false);
  // Two processes at once, one with a mapping from the start of the file.
  file_.Map(2, 12, 0x9000000, 0, "/bin/app");
  Add(2, 20, 0x9001000, 1, 5);
  // A child keeps what its parent later replaces.
  file_.Fork(3, 1, 30);
  file_.Map(1, 40, 0x7000000, 0x1000, "/lib/plugin.so");
  Add(3, 50, 0x7000000, 2, 5);
  Add(1, 50, 0x7000000);
  // Loaded again.
  file_.Map(1, 60, 0x8000000, 0x1000, "/bin/app");
  Add(1, 70, 0x8000000, 3, 5);
  file_.Fork(4, 3, 75);
  file_.Exec(3, 80);
  Add(3, 90, 0x7000000);
  Add(4, 90, 0x7000000, 4, 5);
  Add(5, 90, 0x7000000);
  EXPECT_EQ(Generated(), expected_);
  EXPECT_TRUE(Holds(Warnings(Split("generate app made --pid=4")),
                    "dropped 760 (95.0%) of other processes"));
}

TEST_F(PerfData, BuildIdsDecideOverNames) {
  AddOneProcess();
  const std::string notes = Run(Split("readelf -n app"));
  const std::string id = notes.substr(notes.find("Build ID: ") + 10, 40);
  for (size_t i = 0; i < id.size(); i += 2)
    file_.build_id +=
        static_cast<char>(std::stoi(id.substr(i, 2), nullptr, 16));
  std::filesystem::copy("app", "renamed");
  EXPECT_EQ(
      Out({"generate", "--text", "renamed", Write("made", file_.AsFile())}),
      expected_);
  file_.build_id = "another build's id..";
  EXPECT_TRUE(Fails({"generate", "app", Write("made", file_.AsFile())},
                    "its /bin/app has the build id 616e6f74"));
}

TEST_F(PerfData, ACutTraceGivesItsWholeRecords) {
  AddOneProcess();
  Add(1, 3, 0x7000000, samples_.size() - 1);
  const std::string whole = file_.AsFile();
  std::string killed = whole.substr(0, whole.size() - 100);
  for (int turn = 0; turn < 2; ++turn) {
    const ProgramResult result =
        Slimprof({"generate", "--text", "app", Write("cut", killed)});
    EXPECT_EQ(result.out, expected_);
    EXPECT_TRUE(Holds(result.err, "the trace is cut"));
    killed.replace(48, 8, 8,
                   '\0');  // The size of the data, which perf writes last.
  }
  EXPECT_TRUE(Fails({"generate", "app", Write("cut", whole.substr(0, 60))},
                    "cut in its header"));
}

using PerfCorpus = GenerateTest;

TEST_F(PerfCorpus, HasTheSamplesThatPerfSees) {
  REQUIRE_CORPUS("traces");
  REQUIRE_PROGRAM("perf");
  size_t judged = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(CorpusPath("traces"))) {
    if (entry.path().extension() == ".tsv") continue;
    SCOPED_TRACE(entry.path());
    const json info = json::parse(Out({"info", "--json", entry.path()}));
    EXPECT_GT(info["samples"], 0);
    const ProgramResult perf =
        RunProgram({"perf", "script", "-i", entry.path(), "-G",
                    "--show-mmap-events", "-F", "pid,tid,event,ip,dso"});
    // An older perf cannot read some of them.
    if (perf.status != 0) continue;
    std::map<std::string, uint64_t> files;
    for (const absl::string_view line :
         absl::StrSplit(perf.out, '\n', absl::SkipEmpty())) {
      if (line.back() == ')' &&
          line.find("PERF_RECORD") == absl::string_view::npos)
        ++files[std::string(line.substr(line.rfind(" (") + 2))];
    }
    uint64_t samples = 0;
    for (const auto& [file, count] : files) samples += count;
    EXPECT_EQ(info["samples"], samples);
    for (const json& binary : info["binaries"]) {
      const std::string path = binary["path"];
      // perf has names of its own for the kernel, modules and generated code.
      if (files.contains(path + ")")) {
        // perf places no address of a program if the processor was in the
        // kernel.
        EXPECT_GE(binary["samples"], files[path + ")"]) << path;
        EXPECT_LE(binary["samples"], files[path + ")"] + files["[unknown])"])
            << path;
      }
    }
    const json from_text =
        json::parse(Out({"info", "--json", Write("text", perf.out)}));
    EXPECT_EQ(from_text["samples"], samples);
    ++judged;
  }
  EXPECT_GE(judged, 14);
}

}  // namespace
}  // namespace slimprof::test
