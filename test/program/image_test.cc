// Segments, and compressed sections.

#include <fstream>
#include <vector>

#include "program/program_test.h"

namespace slimprof::test {
namespace {

using Images = ProgramTest;
using Biases = std::vector<uint64_t>;

TEST_F(Images, AProgramWithoutPieLiesWhereItWasLinked) {
  const auto app = Assemble("f: ret\n");
  for (const uint64_t offset : {0, 0x1000, 0x5000})
    EXPECT_EQ(app->image().BiasesOf(0x1000, 0x1000, offset, true), Biases{0});
  EXPECT_EQ(app->image().BiasesOf(0x555000, 0x1000, 0x1000, true), Biases{});
  EXPECT_EQ(app->image().BiasesOf(0x1000, 0x1000, 0x1000, false), Biases{});
}

TEST_F(Images, SegmentsThatShareAPageOfTheFile) {
  const std::string script =
      dir_.Write("script",
                 "PHDRS { a PT_LOAD; b PT_LOAD; }\nSECTIONS { .text 0x1000 : { "
                 "*(.text) } :a\n"
                 ".far 0x41800 : { *(.far) } :b }");
  const auto app =
      Assemble("f: ret\n.section .far, \"ax\"\ng: .fill 0x1000, 1, 0x90\n",
               "-static-pie -Wl,-T," + script);
  const auto& segments = app->image().file().segments();
  ASSERT_EQ(segments.at(0).offset, 0x1000);
  ASSERT_EQ(segments.at(1).offset, 0x1800);
  constexpr uint64_t kLoad = 0x7000000;
  EXPECT_EQ(app->image().BiasesOf(kLoad + 0x1000, 0x1000, 0x1000, true),
            (Biases{-kLoad, 0x40000 - kLoad}));
  EXPECT_EQ(app->image().BiasesOf(kLoad + 0x41000, 0x2000, 0x1000, true),
            (Biases{-0x40000 - kLoad, -kLoad}));
  EXPECT_EQ(app->image().BiasesOf(kLoad + 0x42000, 0x1000, 0x2000, true),
            Biases{-kLoad});
}

TEST_F(Images, CompressedSectionsAreUnpackedOrCalledDamaged) {
  REQUIRE_PROGRAM("llvm-objcopy-22");
  REQUIRE_PROGRAM("objcopy");
  for (const auto& [tool, method] : {std::pair("llvm-objcopy-22", "zlib"),
                                     {"llvm-objcopy-22", "zstd"},
                                     {"objcopy", "zlib-gnu"}}) {
    Link(path_, "f: ret\n.section .debug_str\n.fill 4999, 1, 'a'\n.byte 0\n");
    ASSERT_EQ(
        RunProgram(
            {tool, absl::StrCat("--compress-debug-sections=", method), path_})
            .status,
        0);
    std::string bytes = ReadFile(path_);
    ASSERT_EQ(bytes.find("aaaaaaaa"), std::string::npos);
    const auto strings =
        [](const std::string& path) -> absl::StatusOr<std::string> {
      const auto file = Value(program::ElfFile::Open(path));
      const auto found = file->DebugSection(".debug_str");
      if (!found.ok()) return found.status();
      return std::string(*found);
    };
    EXPECT_EQ(Value(strings(path_)), std::string(4999, 'a') + '\0') << method;
    // The size that its header states, in either byte order.
    const size_t size =
        std::min(bytes.find("\x88\x13"), bytes.find("\x13\x88"));
    for (const size_t at : {size, size + 5}) {
      std::string damaged = bytes;
      damaged.at(at) ^= 0x40;
      EXPECT_ERROR(strings(dir_.Write("damaged", damaged)),
                   "debug_str is damaged");
    }
  }
}

}  // namespace
}  // namespace slimprof::test
