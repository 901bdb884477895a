// Runs a command with less and less memory. Each run must give the whole result,
// or else say that memory ran out, exit with 1 and leave the old output.
#ifndef SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
#define SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"

namespace slimprof::test {

// For memory_test.cc of the generator's tests, which makes these files.
inline constexpr auto kSweptWithPrograms = std::to_array<const char*>(
    {"generate app script", "generate app data", "generate probes stacks",
     "info script", "info data", "check --binary=app app.prof",
     "peek --binary=app app.prof main", "extract --functions-from=app.o app.prof"});

class MemorySweep {
 public:
  explicit MemorySweep(const std::string& command)
      : words_(absl::StrSplit(command, ' ')) {
    words_.insert(words_.begin() + 1, {"-j1", "-o", "swept"});
    words_.insert(words_.begin(), BuiltProgram("slimprof"));
  }

  void Run() {
    whole_ = Try({"env", kPreload});
    ASSERT_EQ(whole_.status, 0) << whole_.err;
    result_ = ReadFile("swept");
    const size_t mark = whole_.err.rfind("requests: ");
    ASSERT_NE(mark, std::string::npos);
    const int requests = std::stoi(whole_.err.substr(mark + 10));
    whole_.err.resize(mark);
    RefuseRequests(requests);
    LowerTheLimit();
  }

 private:
  static constexpr const char* kPreload = "LD_PRELOAD=" SLIMPROF_MOCK_MEMORY;

  // A limit on the address space stops only the few requests that grow the heap,
  // and the mock stops any. With SLIMPROF_SWEEP_ALL it stops each in turn.
  void RefuseRequests(int requests) {
    constexpr int kPoints = 30;
    const int step = std::getenv("SLIMPROF_SWEEP_ALL") != nullptr
                         ? 1 : std::max(requests / kPoints, 1);
    int failures = 0;
    for (int request = 0; request < requests; request += step) {
      for (const char* how : {"ENDS", "DIPS"}) {
        failures += Succeeds({"env", kPreload, absl::StrCat("MOCK_MEMORY_", how, "=", request)}) ? 0 : 1;
      }
    }
    EXPECT_GT(failures, 0);
  }

  void LowerTheLimit() {
    constexpr size_t kStep = size_t{64} << 10U;
    const auto limit = [](size_t steps) {
      return Words{"prlimit", absl::StrCat("--as=", steps * kStep)};
    };
    // With less than this, the program cannot be loaded.
    size_t least = 4096;
    for (size_t drop = least / 2; drop != 0; drop /= 2) {
      if (RunProgram(limit(least - drop) + Words{words_[0], "--version"}).status == 0)
        least -= drop;
    }
    // Steps widen with the distance, so a decoder's window takes few runs.
    for (size_t more = 1; !Succeeds(limit(least + more)); more += 1 + (more / 16))
      ASSERT_LT(more, 4096);
  }

  ProgramResult Try(const Words& launcher) const {
    std::filesystem::remove("state");  // Of bisect.
    std::ofstream("swept") << "old";
    return RunProgram(launcher + words_);
  }

  bool Succeeds(const Words& launcher) const {
    const ProgramResult run = Try(launcher);
    const std::string result = ReadFile("swept");
    const std::string said = run.err + result;
    const bool is_whole = run.status == 0 && result == result_;
    const bool is_reported = run.status == 1 && result == "old" &&
        (said.find("out of memory") != std::string::npos ||
         said.find("Cannot allocate memory") != std::string::npos);
    EXPECT_TRUE(is_whole || is_reported)
        << launcher.back() << ": status " << run.status << ", "
        << (result == "old" ? "old" : result == result_ ? "whole" : "another") << " output\n" << run.err;
    return run.status == 0;
  }

  Words words_;
  ProgramResult whole_;
  std::string result_;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
