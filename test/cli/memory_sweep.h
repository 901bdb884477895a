// Runs a command with less and less memory. Each run must give the whole
// result, or else say that memory ran out, exit with 1 and leave no part of it.
#ifndef SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
#define SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_

#include <array>
#include <cstddef>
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

  // A limit on the address space stops only the few requests that grow the
  // heap, and the mock stops any. SLIMPROF_SWEEP_POINTS asks for more of them.
  void Run() {
    ASSERT_NO_FATAL_FAILURE(RunWhole());
    const char* const asked = std::getenv("SLIMPROF_SWEEP_POINTS");
    Refuse(asked == nullptr ? 24 : std::stoi(asked), {"ENDS", "DIPS"});
    LowerTheLimit();
  }

  // For a command that makes few requests.
  void RefuseEachRequest() {
    ASSERT_NO_FATAL_FAILURE(RunWhole());
    Refuse(requests_, {"DIPS"});
  }

 private:
  static constexpr const char* kPreload = "LD_PRELOAD=" SLIMPROF_MOCK_MEMORY;

  void RunWhole() {
    const ProgramResult whole = Try({"env", kPreload});
    ASSERT_EQ(whole.status, 0) << whole.err;
    result_ = ReadFile("swept");
    const size_t mark = whole.err.rfind("requests: ");
    ASSERT_NE(mark, std::string::npos);
    requests_ = std::stoi(whole.err.substr(mark + 10));
  }

  // The `ways` of mock_memory.cc take turns.
  void Refuse(int points, const Words& ways) {
    int failures = 0;
    for (int point = 0; point < points; ++point) {
      const std::string refusal =
          absl::StrCat("MOCK_MEMORY_", ways[point % ways.size()], "=",
                       int64_t{requests_} * point / points);
      if (!Succeeds({"env", kPreload, refusal})) ++failures;
    }
    EXPECT_GT(failures, 0);
  }

  // In steps of 64 KiB.
  static Words Limit(size_t steps) {
    return {"prlimit", absl::StrCat("--as=", steps << 16U)};
  }

  // With less than this, the program cannot be loaded.
  static size_t FindLeastLimit() {
    const Words version = {BuiltProgram("slimprof"), "--version"};
    size_t least = 4096;
    for (size_t drop = least / 2; drop != 0; drop /= 2) {
      if (RunProgram(Limit(least - drop) + version).status == 0) least -= drop;
    }
    return least;
  }

  void LowerTheLimit() {
    static const size_t kLeast = FindLeastLimit();
    // Steps widen with the distance, so a decoder's window takes few runs.
    for (size_t more = 1; !Succeeds(Limit(kLeast + more));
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
  int requests_ = 0;
  std::string result_;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_CLI_MEMORY_SWEEP_H_
