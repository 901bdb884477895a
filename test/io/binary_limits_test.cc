// Binary files that no writer makes.

#include <sys/resource.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/bytes.h"
#include "io/binary/layout.h"
#include "slimprof/read.h"
#include "support/checks.h"
#include "support/growth.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

using internal::SectionType;

std::string Numbers(std::initializer_list<uint64_t> numbers) {
  std::string bytes;
  for (const uint64_t number : numbers) internal::AppendUleb(bytes, number);
  return bytes;
}

std::string NameOf(size_t index) { return absl::StrFormat("f%07d", index); }

std::string Names(size_t count) {
  std::string bytes = Numbers({count});
  for (size_t i = 0; i < count; ++i) bytes += NameOf(i) + '\0';
  return bytes;
}

// It has a total of 1 and nothing else.
std::string Function(size_t name) { return Numbers({0, name, 1, 0, 0}); }

// All that comes before the only function of a raw binary file.
std::string RawHeader() {
  return std::string(internal::kRawMagic) + Numbers({103, 1, 1, 1, 1, 1, 0}) +
         Names(1);
}

class ExtendedFile {
 public:
  void Add(SectionType type, std::string bytes, uint64_t flags = 0) {
    sections_.push_back({type, flags, std::move(bytes)});
  }
  void AddChecksum(size_t name, uint64_t checksum) {
    Add(SectionType::kMetadata, Numbers({name, checksum, 0}),
        internal::kFlagProbe);
  }

  std::string Bytes() const {
    std::string head = std::string(internal::kExtendedMagic) + Numbers({103});
    internal::AppendFixed(head, uint64_t{sections_.size()});
    const uint64_t start = head.size() + (32 * sections_.size());
    std::string body;
    for (const auto& [type, flags, bytes] : sections_) {
      for (const uint64_t field : {static_cast<uint64_t>(type), flags,
                                   start + body.size(), bytes.size()}) {
        internal::AppendFixed(head, field);
      }
      body += bytes;
    }
    return head + body;
  }

 private:
  struct Section {
    SectionType type;
    uint64_t flags;
    std::string bytes;
  };

  std::vector<Section> sections_;
};

uint64_t ChecksumOf(const Profile& profile, size_t name) {
  return Value(profile.Find(NameOf(name))).value().checksum();
}

TEST(OddBinary, TooManyContextTablesAreRefused) {
  ExtendedFile file;
  file.Add(SectionType::kNameTable, Names(1));
  for (int i = 0; i < 17; ++i) {
    file.Add(SectionType::kContextTable, Numbers({0}));
    file.Add(SectionType::kProfile, Function(0));
  }
  EXPECT_ERROR(ParseProfile(file.Bytes(), "in", ArenaBackend()), "in: byte ",
               "limit of 16");
}

TEST(ManySections, EachFunctionHasItsOwnUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    const size_t functions = 3000 * scale;
    ExtendedFile file;
    file.Add(SectionType::kNameTable, Names(functions));
    for (size_t i = 0; i < functions; ++i) {
      file.Add(SectionType::kOffsetTable, Numbers({1, i, 0}));
      file.Add(SectionType::kProfile, Function(i));
      file.AddChecksum(i, i + 7);
    }
    const std::string bytes = file.Bytes();
    return CpuTimeOf([&] {
      const Profile profile = Parse(bytes);
      ASSERT_EQ(profile.size(), functions);
      for (size_t i = 0; i < functions; i += 997) {
        ASSERT_EQ(ChecksumOf(profile, i), i + 7);
      }
    });
  }));
}

TEST(ManySections, TheLastMetadataAfterAFunctionDescribesIt) {
  ExtendedFile file;
  file.Add(SectionType::kNameTable, Names(4));
  file.Add(SectionType::kProfile, Function(0) + Function(1));
  file.Add(SectionType::kMetadata, Numbers({0, 10, 0, 1, 11, 0}),
           internal::kFlagProbe);
  file.AddChecksum(1, 21);
  file.AddChecksum(2, 22);  // Before its function.
  file.Add(SectionType::kProfile, Function(2) + Function(3));
  file.AddChecksum(3, 23);
  file.AddChecksum(1, 31);
  std::vector<std::string> warnings;
  const Profile profile = Value(ParseProfile(file.Bytes(), "in", ArenaBackend(),
                                             {.warn = CollectInto(warnings)}));
  EXPECT_EQ(ChecksumOf(profile, 0), 10U);
  EXPECT_EQ(ChecksumOf(profile, 1), 31U);
  EXPECT_EQ(ChecksumOf(profile, 2), 0U);
  EXPECT_EQ(ChecksumOf(profile, 3), 23U);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("metadata of 1 func"), std::string::npos);
}

TEST(BinaryOverflow, RepeatedRecordsAddUpOrAreRefused) {
  const auto read = [](uint64_t second) {
    return ParseProfile(RawHeader() + Numbers({0, 0, 1, 2, 5, 0, UINT64_MAX - 1,
                                               0, 5, 0, second, 0, 0}),
                        "in", ArenaBackend());
  };
  EXPECT_EQ(ToText(Value(read(1))), "f0000000:1:0\n 5: 18446744073709551615\n");
  EXPECT_ERROR(read(2), "in: byte", "f0000000", "Counter overflow");
}

TEST(BinaryOverflow, MaskedDiscriminatorsAreRefused) {
  const std::string bytes =
      RawHeader() + Numbers({0, 0, 1, 2, 5, 0, UINT64_MAX, 0, 5, 256, 1, 0, 0});
  ReadOptions options;
  options.assume_flow_sensitive = true;
  EXPECT_OK(ParseProfile(bytes, "in", ArenaBackend(), options));
  options.discriminator_pass = DiscriminatorPass::kBase;
  EXPECT_ERROR(ParseProfile(bytes, "in", ArenaBackend(), options), "in: byte",
               "f0000000", "Counter overflow");
}

int64_t PeakKilobytes() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

TEST(PastTheLimit, AHugeFunctionIsRefusedUnread) {
  constexpr uint64_t kRecords = (uint64_t{1} << 29U) + 10;
  const TempDir dir;
  const std::string start = RawHeader() + Numbers({0, 0, 1, kRecords});
  const std::string path = dir.Write("huge", start);
  std::filesystem::resize_file(path, start.size() + (4 * kRecords) + 1);
  const int64_t before = PeakKilobytes();
  EXPECT_ERROR(ReadProfile(path, ArenaBackend()), "huge: byte", "f0000000",
               "limit of 2 GiB");
  EXPECT_LT(PeakKilobytes() - before, 100000);
}

}  // namespace
}  // namespace slimprof::test
