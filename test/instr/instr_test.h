#ifndef SLIMPROF_TEST_INSTR_INSTR_TEST_H_
#define SLIMPROF_TEST_INSTR_INSTR_TEST_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/cli_test.h"
#include "raw_profile/raw_profile.h"

namespace slimprof::test {

using bench::RawFunction;
using bench::RawProfile;

inline constexpr uint64_t kIr = uint64_t{1} << 56U;
inline constexpr uint64_t kEntryFirst = uint64_t{1} << 58U;
inline constexpr uint64_t kOneByte = uint64_t{1} << 60U;
inline constexpr uint64_t kTemporal = uint64_t{1} << 63U;

// With these, a merge has the defaults of llvm-profdata 22.
inline const Words kLikeLlvm22 = {
    "--indexed-version=13", "--keep-vtable-symbols=false",
    "--keep-first-traces", "--mix-kinds", "--llvm-order"};

// `main` calls `leaf` and an unknown function, and copies 8 bytes.
inline RawProfile SmallProgram() {
  return {.functions = {{"main",
                         7,
                         {1, 20, 0},
                         {{{{{0x500, 9}, {0x777, 2}}}, {{{8, 3}}, {}}}}},
                        {"leaf", 9, {9}, {}, 0x500},
                        {"never", 3, {0, 0}}},
          .flags = kIr,
          .build_id = "0123456789abcdefghij"};
}

class InstrTest : public CliTest {
 protected:
  // The text without comments, on one line.
  static std::string Brief(const Words& words) {
    std::string brief;
    for (const absl::string_view line :
         absl::StrSplit(Text(words), '\n', absl::SkipEmpty())) {
      if (line[0] != '#')
        absl::StrAppend(&brief, brief.empty() ? "" : " ", line);
    }
    return brief;
  }
  // Writes text, with a line for each word.
  std::string WriteWords(const std::string& name, std::string words) const {
    std::ranges::replace(words, ' ', '\n');
    return Write(name, words + "\n");
  }
  static std::string Run(const Words& words) {
    const ProgramResult result = RunProgram(words);
    EXPECT_EQ(result.status, 0) << words[0] << ": " << result.err;
    return result.out;
  }
  static std::string Llvm(const Words& words) {
    return Run(Words{"llvm-profdata-22"} + words);
  }
  static std::string LlvmMerged(const Words& words) {
    Llvm(Words{"merge", "-j", "1", "-o", "llvm.out"} + words);
    return ReadFile("llvm.out");
  }
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_INSTR_INSTR_TEST_H_
