// What a process inherits from its ancestors.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "support/growth.h"
#include "trace/address_spaces.h"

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

}  // namespace
}  // namespace slimprof::test
