// Runs a command with less and less memory. Each run must give the whole
// result, or else say that memory ran out, exit with 1 and leave no part of it.
#ifndef SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
#define SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_

#include <array>
#include <cstdint>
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
     "peek --binary=app app.prof main",
     "extract --functions-from=app.o app.prof"});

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

  // A limit on the address space stops only the few requests that grow the
  // heap, and the mock stops any. SLIMPROF_SWEEP_POINTS asks for more of them.
  void RefuseRequests(int requests) {
    const char* const asked = std::getenv("SLIMPROF_SWEEP_POINTS");
    const int points = asked == nullptr ? 32 : std::stoi(asked);
    int failures = 0;
    for (int point = 0; point < points; ++point) {
      const std::string refusal = absl::StrCat(
          point % 2 == 0 ? "MOCK_MEMORY_ENDS=" : "MOCK_MEMORY_DIPS=",
          int64_t{requests} * point / points);
      if (!Succeeds({"env", kPreload, refusal})) ++failures;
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
      if (RunProgram(limit(least - drop) + Words{words_[0], "--version"})
              .status == 0)
        least -= drop;
    }
    // Steps widen with the distance, so a decoder's window takes few runs.
    for (size_t more = 1; !Succeeds(limit(least + more));
         more += 1 + (more / 16))
      ASSERT_LT(more, 4096);
  }

  ProgramResult Try(const Words& launcher) const {
    std::filesystem::remove_all("bisect");
    std::filesystem::create_directory("bisect");
    std::ofstream("swept") << "old";
    return RunProgram(launcher + words_);
  }

  bool Succeeds(const Words& launcher) const {
    const ProgramResult run = Try(launcher);
    const std::string result = ReadFile("swept");
    const bool is_whole = run.status == 0 && result == result_;
    // Memory may end while the last note is printed, after the output.
    const bool is_reported =
        run.status == 1 && (result == "old" || result == result_) &&
        (run.err.find("out of memory") != std::string::npos ||
         run.err.find("Cannot allocate memory") != std::string::npos);
    EXPECT_TRUE(is_whole || is_reported)
        << launcher.back() << ": status " << run.status << ", "
        << (result == "old"     ? "old"
            : result == result_ ? "whole"
                                : "another")
        << " output\n"
        << run.err;
    return run.status == 0;
  }

  Words words_;
  ProgramResult whole_;
  std::string result_;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
