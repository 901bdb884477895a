// Small files of every format, cut at every length and changed at every byte.

#include "fuzz/round_trip.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

class Damage : public testing::TestWithParam<const char*> {
 protected:
  static std::vector<std::string> Files() {
    return AllEncodings(
        ReadFile(SourcePath(std::string("test/fuzz/seeds/") + GetParam())));
  }
};

TEST_P(Damage, ACutIsAnErrorOrAValidProfile) {
  for (const std::string& file : Files()) {
    const Trial whole = TryBytes(file);
    ASSERT_TRUE(whole.accepted);
    ASSERT_EQ(whole.fault, "");
    for (size_t size = 0; size < file.size(); ++size) {
      const std::string cut = file.substr(0, size);
      const Trial trial = TryBytes(cut);
      ASSERT_EQ(trial.fault, "")
          << FormatName(whole.format) << " cut to " << size;
      if (!trial.accepted || whole.format == Format::kText) continue;
      // Only gcov has an end that may be absent, and that holds no samples.
      ASSERT_EQ(whole.format, Format::kGcov) << "cut to " << size;
      EXPECT_EQ(ToText(Parse(cut)), ToText(Parse(file))) << "cut to " << size;
    }
  }
}

TEST_P(Damage, AChangedByteIsAnErrorOrAValidProfile) {
  for (std::string file : Files()) {
    // The end of a gcov file is 1.5 KB of working set, which no reader looks
    // at.
    constexpr size_t kWorkingSetBytes = 1500;
    const Format format = TryBytes(file).format;
    for (size_t at = 0;
         at < file.size() - (format == Format::kGcov ? kWorkingSetBytes : 0);
         ++at) {
      const char original = file[at];
      for (const int changed :
           {original ^ 1, original ^ 0x80, original == 0 ? 0x7f : 0}) {
        file[at] = static_cast<char>(changed);
        ASSERT_EQ(TryBytes(file).fault, "")
            << FormatName(format) << " byte " << at << " = " << changed;
      }
      file[at] = original;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Damage,
                         testing::Values("nested.txt", "contexts.txt",
                                         "vtables.txt", "preamble.txt"));

}  // namespace
}  // namespace slimprof::test
