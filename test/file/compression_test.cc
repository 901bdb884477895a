// Compressed files, judged by each codec's own program.

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "file/byte_stream.h"
#include "file/compression/decompressor.h"
#include "file/input.h"
#include "gtest/gtest.h"
#include "io/readers.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/output.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

using std::string_literals::operator""s;

constexpr const char* kFirst = "f:20:1\n 1: 20\n";
constexpr const char* kSecond = "g:10:1\n 1: 10\n";

absl::StatusOr<Profile> Read(const std::string& bytes) {
  return ParseProfile(bytes, "packed", LazyBackend());
}

class ByteByByte final : public internal::ByteStream {
 public:
  explicit ByteByByte(std::string_view bytes) : rest_(bytes) {}

  absl::StatusOr<std::string_view> Next() override {
    const std::string_view piece = rest_.substr(0, 1);
    rest_.remove_prefix(piece.size());
    return piece;
  }

 private:
  std::string_view rest_;
};

absl::StatusOr<std::string> DecompressSlowly(std::string_view bytes) {
  internal::Decompressor decompressor(std::make_unique<ByteByByte>(bytes),
                                      "packed");
  for (std::string content;;) {
    const absl::StatusOr<std::string_view> piece = decompressor.Next();
    if (!piece.ok()) return piece.status();
    if (piece->empty()) return content;
    content += *piece;
  }
}

struct Compressor {
  const char* program;
  const char* ending;
};

class EveryCodec : public testing::TestWithParam<Compressor> {
 protected:
  void SetUp() override { REQUIRE_PROGRAM(GetParam().program); }

  static std::string Compress(std::string_view bytes) {
    return RunProgram({GetParam().program, "-1"}, bytes).out;
  }
};

TEST_P(EveryCodec, MembersAndPaddingAreRead) {
  const std::string both = std::string(kFirst) + kSecond;
  const std::string zeros(512, '\0');
  const TempDir dir;
  for (const std::string& compressed :
       {Compress(both), Compress(kFirst) + Compress(kSecond),
        Compress(both) + zeros,
        Compress("") + Compress(kFirst) + zeros + Compress(kSecond) +
            Compress("")}) {
    EXPECT_EQ(ToText(Value(Read(compressed))), both);
    EXPECT_EQ(
        ToText(Value(ReadProfile(dir.Write("a", compressed), LazyBackend()))),
        both);
    EXPECT_EQ(Value(DecompressSlowly(compressed)), both);
  }
}

TEST_P(EveryCodec, DamageNeverChangesTheContent) {
  const std::string first = Compress(kFirst);
  const std::string compressed = first + Compress(kSecond);
  for (size_t i = internal::kCodecMagicBytes; i < compressed.size(); ++i) {
    if (i != first.size()) {
      EXPECT_ERROR(Read(compressed.substr(0, i)), "packed: cannot decompress");
    }
    std::string damaged = compressed + std::string(8, '\0');
    damaged[i] ^= 0x10;
    // Some bytes, such as a time in a header, mean nothing to the content.
    if (const auto content = DecompressSlowly(damaged); content.ok()) {
      EXPECT_EQ(*content, std::string(kFirst) + kSecond) << i;
    }
  }
  EXPECT_ERROR(Read(compressed + "and some trailing text"), "no valid header");
}

TEST_P(EveryCodec, ASecondLayerIsRefusedByWhatItIs) {
  EXPECT_ERROR(Read(Compress(Compress(kFirst))), "compressed twice",
               GetParam().program);
  const TempDir dir;
  dir.Write("a", kFirst);
  const std::string tar = RunProgram({"tar", "-cC", dir.path(), "a"}).out;
  EXPECT_ERROR(Read(tar), "a tar archive");
  EXPECT_ERROR(Read(Compress(tar)), "a tar archive");
}

TEST_P(EveryCodec, ABombIsRefused) {
  const std::string member =
      RunProgram({GetParam().program}, std::string(size_t{4} << 20U, '\0')).out;
  std::string bomb;
  for (int i = 0; i < 1024; ++i) bomb += member;
  EXPECT_ERROR(Read(bomb), "packed: ", "the limit is 512 times");
}

TEST_P(EveryCodec, AnOutputIsCompressedAsItsNameSays) {
  Dice dice(1);
  const std::string text = RandomText(dice, {.functions = 2000, .names = 4000});
  const TempDir dir;
  const std::string path = dir.Path("a") + GetParam().ending;
  for (const std::string_view content : {{}, std::string_view(text)}) {
    const auto output = Value(OpenOutput(path));
    ASSERT_OK(output->Append(content.substr(0, content.size() / 3)));
    ASSERT_OK(output->Append(""));
    ASSERT_OK(output->Append(content.substr(content.size() / 3)));
    ASSERT_OK(output->Commit());
    const ProgramResult judged = RunProgram({GetParam().program, "-dc", path});
    EXPECT_EQ(judged.status, 0) << judged.err;
    EXPECT_TRUE(SameBytes(judged.out, content));
    EXPECT_TRUE(SameBytes(
        Value(internal::Input::Open(path, /*decompress=*/true))->bytes(),
        content));
  }
}

TEST_P(EveryCodec, ItsMagicNumberDoesNotStartText) {
  EXPECT_FALSE(internal::StartsLikeText(Compress(kFirst)));
  EXPECT_TRUE(internal::StartsLikeText("\n" + Compress(kFirst)));
}

INSTANTIATE_TEST_SUITE_P(Compression, EveryCodec,
                         testing::Values(Compressor{"gzip", ".gz"},
                                         Compressor{"bzip2", ".bz2"},
                                         Compressor{"xz", ".xz"},
                                         Compressor{"zstd", ".zst"}),
                         [](const auto& test) { return test.param.program; });

TEST(Compression, SkippableFramesAndLongWindowsOfZstd) {
  REQUIRE_PROGRAM("zstd");
  const std::string skippable = "\x5a\x2a\x4d\x18\3\0\0\0xyz"s;
  const std::string frame = RunProgram({"zstd", "--long=28"}, kFirst).out;
  EXPECT_EQ(ToText(Value(Read(skippable + frame + skippable))), kFirst);
}

TEST(Compression, PlainBytesPassThrough) {
  for (const char* text : {"", "f", "BZh9:1:1\n 1: 1\n"})
    EXPECT_EQ(Value(DecompressSlowly(text)), text);
}

TEST(Compression, OrdinaryContentMayPassTheAllowance) {
  Dice dice(1);
  const std::string text = RandomText(dice, {.functions = 500});
  const std::string member = RunProgram({"gzip"}, text).out;
  std::string compressed;
  size_t size = 0;
  for (; size < internal::kDecompressionAllowance * 9 / 8; size += text.size())
    compressed += member;
  const auto input = Value(internal::Input::Decompress(compressed, "packed"));
  EXPECT_EQ(input->bytes().size(), size);
  EXPECT_TRUE(input->bytes().ends_with(text));
}

TEST(Compression, WhatCouldNotBeReadBackIsNotWritten) {
  const TempDir dir;
  const std::string path = dir.path() + "/zeros.zst";
  const auto output = Value(OpenOutput(path));
  EXPECT_OK(
      output->Append(std::string(internal::kDecompressionAllowance + 1, '0')));
  EXPECT_ERROR(output->Commit(), "zeros.zst", "limit");
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Compression, TheRatiosOfAFileAndOfItsSectionsDoNotMultiply) {
  std::string text;
  for (char letter = 'A'; letter < 'A' + 26; ++letter) {
    for (const char* ending : {"1:1:1\n", "2:1:1\n"})
      text += std::string(700000, letter) + ending;
  }
  const std::string file =
      Value(SerializeProfile(Parse(text), {.compress = true}));
  EXPECT_OK(Read(file));
  EXPECT_ERROR(Read(RunProgram({"gzip"}, file).out), "claim to hold", "limit");
}

}  // namespace
}  // namespace slimprof::test
