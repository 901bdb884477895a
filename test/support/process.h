// Runs other programs: ours, and the outside judges.
#ifndef SLIMPROF_TEST_SUPPORT_PROCESS_H_
#define SLIMPROF_TEST_SUPPORT_PROCESS_H_

#include <string>
#include <string_view>
#include <vector>

namespace slimprof::test {

struct ProgramResult {
  int status = 0;  // 128 + N if signal N ended it, as in a shell.
  std::string out;
  std::string err;
};

// Runs `arguments` without a shell, with `input` as standard input.
ProgramResult RunProgram(const std::vector<std::string>& arguments,
                         std::string_view input = {});

// The path of one of this build's programs, such as "slimprof".
std::string BuiltProgram(std::string_view name);

// Whether `program` is on PATH, or is the path of an executable.
bool HasProgram(std::string_view program);

// The bytes that `llvm-profdata-22 merge --sample ARGUMENTS` writes. Its
// failure fails the test.
std::string LlvmMerge(const std::vector<std::string>& arguments);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_PROCESS_H_
