// What each process has mapped at each time.

#include "trace/address_spaces.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "support/growth.h"
#include "trace/huge_pages.h"

namespace slimprof::test {
namespace {

namespace trace = internal::trace;

TEST(Forks, EachProcessSeesWhatCopyingItsParentWouldGive) {
  constexpr uint32_t kAddresses = 64;
  std::mt19937 dice(1);  // NOLINT(bugprone-random-generator-seed)
  trace::AddressSpaces spaces;
  std::vector<std::vector<uint32_t>> files(
      1, std::vector(kAddresses, trace::kNoFile));
  uint32_t time = 1;
  for (; time < 2000; ++time) {
    const auto pid = static_cast<uint32_t>(
        files.size() - 1 - (dice() % std::min<size_t>(files.size(), 5)));
    if (const auto event = dice() % 50; event == 0) {
      spaces.Exec(time, pid);
      files[pid].assign(kAddresses, trace::kNoFile);
    } else if (event < 20) {
      spaces.Fork(time, static_cast<uint32_t>(files.size()), pid);
      files.push_back(files[pid]);
    } else {
      const uint64_t begin = dice() % (kAddresses - 10);
      const uint64_t size = 1 + (dice() % 9);
      spaces.Map(time, {pid, begin, begin + size, 0, time}, false);
      std::fill_n(&files[pid][begin], size, time);
    }
  }
  for (uint32_t pid = 0; pid < files.size(); ++pid) {
    for (uint64_t address = 0; address < kAddresses; ++address) {
      const trace::Window window = spaces.Find(pid, time, address);
      ASSERT_LT(address - window.begin, window.size);
      const uint64_t end =
          std::min<uint64_t>(window.begin + window.size, kAddresses);
      for (uint64_t at = window.begin; at < end; ++at)
        ASSERT_EQ(window.file, files[pid][at]);
    }
  }
}

// Each process maps a file of its own, and runs in that of the first.
TEST(Forks, AChainTakesTimeInProportionUnsanitized) {
  EXPECT_TRUE(GrowsSlowly([](size_t scale) {
    const size_t length = 800 * scale;
    return CpuTimeOf([length] {
      trace::AddressSpaces spaces;
      for (uint32_t pid = 1; pid <= length; ++pid) {
        const uint64_t time = uint64_t{3} * pid;
        spaces.Fork(time, pid, pid - 1);
        spaces.Map(time + 1, {pid, time, time + 2, 0, pid}, false);
        ASSERT_EQ(spaces.Find(pid, time + 2, 3).file, 1U);
      }
    });
  }));
}

// Large mappings over many small ones, so that histories are cut short often.
TEST(AddressSpaces, EveryEarlierTimeKeepsItsMappings) {
  constexpr uint32_t kAddresses = 100;
  std::mt19937 dice(2);  // NOLINT(bugprone-random-generator-seed)
  trace::AddressSpaces spaces;
  std::vector<std::vector<uint32_t>> files(
      1, std::vector(kAddresses, trace::kNoFile));
  for (uint32_t time = 1; time < 300; ++time) {
    const uint64_t begin = dice() % kAddresses;
    const uint64_t size =
        1 + (time % 5 == 0 ? dice() % (kAddresses - begin) : 0);
    spaces.Map(time, {1, begin, begin + size, 0, time}, true);
    files.push_back(files.back());
    std::fill_n(&files.back()[begin], size, time);
  }
  for (const uint32_t pid : {1U, trace::kAnyProcess}) {
    trace::Locator locator(spaces, /*unmapped_is_own=*/false);
    for (uint32_t time = 0; time < files.size(); ++time) {
      locator.MoveTo(pid, time);
      for (uint64_t at = 0; at < kAddresses; ++at)
        ASSERT_EQ(locator.Find(at).file, files[time][at]) << time << " " << at;
    }
  }
}

TEST(AddressSpaces, WithoutProcessesOnlyItsOwnReplacesTheBinary) {
  trace::AddressSpaces spaces;
  const auto at = [&spaces](uint64_t time, uint64_t address) {
    return spaces.Find(trace::kAnyProcess, time, address);
  };
  spaces.Map(1, {.pid = 1, .begin = 10, .end = 40, .file = 1, .bias = 5}, true);
  spaces.Map(2, {.pid = 2, .begin = 0, .end = 20, .file = 2}, true);
  spaces.Map(3,
             {.pid = 3, .begin = 20, .end = 30, .file = 3, .anonymous = true},
             true);
  spaces.Map(4, {.pid = 1, .begin = 30, .end = 40, .file = 4}, true);
  EXPECT_FALSE(at(1, 15).contested);
  EXPECT_EQ(at(9, 5).file, 2);
  EXPECT_EQ(at(9, 5).size, 10);
  EXPECT_TRUE(at(9, 15).in_binary && at(9, 15).contested);
  EXPECT_TRUE(at(9, 25).in_binary && !at(9, 25).contested);
  EXPECT_TRUE(at(3, 35).in_binary);
  EXPECT_EQ(at(9, 35).file, 4);
}

// A segment of 8 MiB is linked at 2 MiB, and loaded 100 MiB higher. The tests
// count in MiB from there.
class HugePages : public testing::Test {
 protected:
  static constexpr uint64_t kBias = -(uint64_t{100} << 20U);

  static uint64_t At(int mib) {
    return static_cast<uint64_t>(102 + mib) << 20U;
  }
  void Map(int begin, int end, bool is_binary, uint32_t pid = 1,
           bool anonymous = true) {
    const trace::CodeSegment segment{uint64_t{2} << 20U, uint64_t{10} << 20U};
    trace::Mapping mapping{pid, At(begin), At(end), 0, is_binary ? 1U : 2U};
    if (is_binary) mapping.bias = kBias;
    mapping.anonymous = anonymous && !is_binary;
    trace::MapWithMovedCode(++time_, mapping, false, {&segment, 1}, spaces_);
  }
  // A letter for each MiB: b for the binary.
  std::string Layout(uint32_t pid = 1) const {
    std::string letters;
    for (int mib = -1; mib < 9; ++mib) {
      const trace::Window window = spaces_.Find(pid, time_, At(mib));
      letters += window.in_binary && window.bias == kBias ? 'b' : '.';
    }
    return letters;
  }

  trace::AddressSpaces spaces_;
  uint64_t time_ = 0;
};

TEST_F(HugePages, ACopyOverTheBinaryIsTheBinarys) {
  Map(0, 8, true);
  Map(2, 6, false);
  EXPECT_EQ(Layout(), ".bbbbbbbb.");
  spaces_.Fork(++time_, 2, 1);
  Map(0, 8, false, 2);
  EXPECT_EQ(Layout(2), ".bbbbbbbb.");
}

TEST_F(HugePages, SoAreThoseBesideItsRest) {
  Map(0, 2, false);
  Map(2, 4, false);
  EXPECT_EQ(Layout(), "..........");
  Map(4, 5, true);
  Map(5, 6, false);
  Map(6, 8, false);
  Map(8, 9, false);
  EXPECT_EQ(Layout(), ".bbbbbbbb.");
}

TEST_F(HugePages, OtherMappingsAreNot) {
  Map(0, 8, true);
  Map(0, 2, false, 2);
  EXPECT_EQ(Layout(2), "..........");
  Map(0, 2, false, 1, /*anonymous=*/false);
  // Generated code, after the library has been closed.
  Map(6, 60, false);
  EXPECT_EQ(Layout(), "...bbbb...");
}

TEST(AnonymousMappings, AreKnownByTheirPaths) {
  for (const char* path :
       {"//anon", "/anon_hugepage (deleted)", "/memfd:text (deleted)",
        "/dev/hugepages/text", "/mnt/h/libhugetlbfs.tmp.Xy (deleted)"})
    EXPECT_TRUE(trace::IsAnonymous(path)) << path;
  for (const char* path : {"/usr/lib/libc.so.6", "/bin/huge", "[vdso]"})
    EXPECT_FALSE(trace::IsAnonymous(path)) << path;
}

}  // namespace
}  // namespace slimprof::test
