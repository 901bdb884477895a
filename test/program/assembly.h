// Small programs whose addresses and debug information a test chooses.
#ifndef SLIMPROF_TEST_PROGRAM_ASSEMBLY_H_
#define SLIMPROF_TEST_PROGRAM_ASSEMBLY_H_

#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "support/process.h"

namespace slimprof::test {

// It is declared on line 10, and its code ends at the label ".L" + `symbol`.
struct AssembledFunction {
  std::string symbol;
  std::string name = symbol;
  int file = 1;  // 1 is src/a.c, and 2 is b.c.
};

// Writes `path` + ".s", and links it with its code at 0x1000.
inline void Link(const std::string& path, const std::string& assembly,
                 const std::string& flags = "") {
  std::ofstream(path + ".s") << assembly;
  const ProgramResult result = RunProgram(absl::StrSplit(
      absl::StrCat(
          "clang-22 --target=x86_64-linux-gnu -gdwarf-4 -g0 -nostdlib "
          "-static -fuse-ld=lld -Wl,--image-base=0,-Ttext=0x1000,-e,0x1000 ",
          flags, " ", path, ".s -o ", path),
      ' ', absl::SkipEmpty()));
  ASSERT_EQ(result.status, 0) << result.err;
}

// `code`, described as one unit from `producer`.
inline std::string WithDwarf(const std::string& producer,
                             const std::string& code,
                             const std::vector<AssembledFunction>& functions) {
  std::string text = absl::StrCat(
      ".file 1 \"src/a.c\"\n.file 2 \"b.c\"\n.Lbegin:\n", code, R"(.Lend:
.section .debug_abbrev
.byte 1, 0x11, 1, 0x25, 8, 0x10, 0x17, 0x11, 1, 0x12, 1, 0, 0
.byte 2, 0x2e, 0, 3, 8, 0x3a, 0xb, 0x3b, 0xb, 0x11, 1, 0x12, 1, 0, 0, 0
.section .debug_info
.long 2f - 1f
1: .short 4; .long 0; .byte 8, 1; .asciz ")",
      producer, "\"; .long 0; .quad .Lbegin, .Lend\n");
  for (const auto& [symbol, name, file] : functions) {
    text += absl::StrReplaceAll(
        ".byte 2; .asciz \"NAME\"; .byte FILE, 10; .quad F, .LF\n"
        ".type F, @function; .size F, .LF - F\n",
        {{"NAME", name}, {"FILE", absl::StrCat(file)}, {"F", symbol}});
  }
  return text + ".byte 0\n2:\n";
}

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_PROGRAM_ASSEMBLY_H_
