#ifndef SLIMPROF_TEST_CLI_CLI_TEST_H_
#define SLIMPROF_TEST_CLI_CLI_TEST_H_

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline constexpr const char* kPlain = "f:10:1\n 1: 10\n";
inline constexpr const char* kNested =
    "f:30:1\n 1: 10 g:7\n 2: i:20\n  1: 20\n";
inline constexpr const char* kContexts =
    "[m]:20:2\n 1: 20 f:3\n[m:1 @ f]:10:1\n 1: 10\n";

// Runs in a directory of its own.
class CliTest : public testing::Test {
 protected:
  CliTest() { std::filesystem::current_path(dir_.path()); }
  ~CliTest() override { std::filesystem::current_path(start_); }

  std::string Write(const std::string& name, std::string_view bytes) const {
    dir_.Write(name, bytes);
    return name;
  }

  static ProgramResult Slimprof(const Words& words,
                                std::string_view input = {}) {
    return RunProgram(Words{BuiltProgram("slimprof")} + words, input);
  }
  // `script` has the program as $0.
  static ProgramResult Shell(const std::string& script) {
    return RunProgram({"bash", "-c", script, BuiltProgram("slimprof")});
  }

  // Standard output of a run that must succeed.
  static std::string Out(const Words& words, std::string_view input = {}) {
    const ProgramResult result = Slimprof(words, input);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
  static std::string Text(const Words& words) {
    return Out(Words{"merge", "--text"} + words);
  }
  // Standard error of a run that must succeed.
  static std::string Warnings(const Words& words) {
    const ProgramResult result = Slimprof(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.err;
  }

  static testing::AssertionResult Fails(const Words& words,
                                        const std::string& cause) {
    const ProgramResult result = Slimprof(words);
    if (result.status == 1 && result.out.empty())
      return Holds(result.err, cause);
    return testing::AssertionFailure() << "status " << result.status << "\n"
                                       << result.out << result.err;
  }

 private:
  std::filesystem::path start_ = std::filesystem::current_path();
  TempDir dir_;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_CLI_CLI_TEST_H_
