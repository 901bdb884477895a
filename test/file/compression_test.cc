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

absl::StatusOr<std::string> UnpackSlowly(std::string_view bytes) {
  internal::Unpacker unpacker(std::make_unique<ByteByByte>(bytes), "packed");
  for (std::string content;;) {
    const absl::StatusOr<std::string_view> piece = unpacker.Next();
    if (!piece.ok()) return piece.status();
    if (piece->empty()) return content;
    content += *piece;
  }
}

struct Packer {
  const char* program;
  const char* ending;
};

class EveryCodec : public testing::TestWithParam<Packer> {
 protected:
  void SetUp() override { REQUIRE_PROGRAM(GetParam().program); }

  static std::string Pack(std::string_view bytes) {
    return RunProgram({GetParam().program, "-1"}, bytes).out;
  }
};

TEST_P(EveryCodec, MembersAndPaddingAreRead) {
  const std::string both = std::string(kFirst) + kSecond;
  const std::string zeros(512, '\0');
  const TempDir dir;
  for (const std::string& packed :
       {Pack(both), Pack(kFirst) + Pack(kSecond), Pack(both) + zeros,
        Pack("") + Pack(kFirst) + zeros + Pack(kSecond) + Pack("")}) {
    EXPECT_EQ(ToText(Value(Read(packed))), both);
    EXPECT_EQ(ToText(Value(ReadProfile(dir.Write("a", packed), LazyBackend()))),
              both);
    EXPECT_EQ(Value(UnpackSlowly(packed)), both);
  }
}

TEST_P(EveryCodec, DamageNeverChangesTheContent) {
  const std::string first = Pack(kFirst);
  const std::string packed = first + Pack(kSecond);
  for (size_t i = internal::kCodecMagicBytes; i < packed.size(); ++i) {
    if (i != first.size()) {
      EXPECT_ERROR(Read(packed.substr(0, i)), "packed: cannot decompress");
    }
    std::string damaged = packed + std::string(8, '\0');
    damaged[i] ^= 0x10;
    // Some bytes, such as a time in a header, mean nothing to the content.
    if (const auto content = UnpackSlowly(damaged); content.ok()) {
      EXPECT_EQ(*content, std::string(kFirst) + kSecond) << i;
    }
  }
  EXPECT_ERROR(Read(packed + "and some trailing text"), "no valid header");
}

TEST_P(EveryCodec, ASecondLayerIsRefusedByWhatItIs) {
  EXPECT_ERROR(Read(Pack(Pack(kFirst))), "compressed twice",
               GetParam().program);
  const TempDir dir;
  dir.Write("a", kFirst);
  const std::string tar = RunProgram({"tar", "-cC", dir.path(), "a"}).out;
  EXPECT_ERROR(Read(tar), "a tar archive");
  EXPECT_ERROR(Read(Pack(tar)), "a tar archive");
}

TEST_P(EveryCodec, ABombIsRefused) {
  const std::string member =
      RunProgram({GetParam().program}, std::string(size_t{4} << 20U, '\0')).out;
  std::string bomb;
  for (int i = 0; i < 1024; ++i) bomb += member;
  EXPECT_ERROR(Read(bomb), "packed: ", "the limit is 512 times");
}

TEST_P(EveryCodec, AnOutputIsPackedAsItsNameSays) {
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
        Value(internal::Input::Open(path, /*unpack=*/true))->bytes(), content));
  }
}

TEST_P(EveryCodec, ItsMagicNumberDoesNotStartText) {
  EXPECT_FALSE(internal::StartsLikeText(Pack(kFirst)));
  EXPECT_TRUE(internal::StartsLikeText("\n" + Pack(kFirst)));
}

INSTANTIATE_TEST_SUITE_P(Packing, EveryCodec,
                         testing::Values(Packer{"gzip", ".gz"},
                                         Packer{"bzip2", ".bz2"},
                                         Packer{"xz", ".xz"},
                                         Packer{"zstd", ".zst"}),
                         [](const auto& test) { return test.param.program; });

TEST(Packing, SkippableFramesAndLongWindowsOfZstd) {
  REQUIRE_PROGRAM("zstd");
  const std::string skippable = "\x5a\x2a\x4d\x18\3\0\0\0xyz"s;
  const std::string frame = RunProgram({"zstd", "--long=28"}, kFirst).out;
  EXPECT_EQ(ToText(Value(Read(skippable + frame + skippable))), kFirst);
}

TEST(Packing, PlainBytesPassThrough) {
  for (const char* text : {"", "f", "BZh9:1:1\n 1: 1\n"})
    EXPECT_EQ(Value(UnpackSlowly(text)), text);
}

TEST(Packing, OrdinaryContentMayPassTheAllowance) {
  Dice dice(1);
  const std::string text = RandomText(dice, {.functions = 500});
  const std::string member = RunProgram({"gzip"}, text).out;
  std::string packed;
  size_t size = 0;
  for (; size < internal::kUnpackAllowance * 9 / 8; size += text.size())
    packed += member;
  const auto input = Value(internal::Input::Unpack(packed, "packed"));
  EXPECT_EQ(input->bytes().size(), size);
  EXPECT_TRUE(input->bytes().ends_with(text));
}

TEST(Packing, WhatCouldNotBeReadBackIsNotWritten) {
  const TempDir dir;
  const std::string path = dir.path() + "/zeros.zst";
  const auto output = Value(OpenOutput(path));
  EXPECT_OK(output->Append(std::string(internal::kUnpackAllowance + 1, '0')));
  EXPECT_ERROR(output->Commit(), "zeros.zst", "limit");
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(Packing, TheRatiosOfAFileAndOfItsSectionsDoNotMultiply) {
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
