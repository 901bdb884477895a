// The operations' fuzzer on its seeds and on random profiles, in any build.

#include "fuzz/operations.h"

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "gtest/gtest.h"
#include "support/files.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

void ExpectInvariants(const std::vector<std::string>& texts) {
  std::vector<std::string> files;
  for (const std::string& text : texts) {
    for (const std::string& file : AllEncodings(text)) files.push_back(file);
  }
  std::set<std::string> faults;
  for (const std::string& input : OperationInputs(files, 60)) {
    const Trial trial = TryOperation(input);
    EXPECT_TRUE(trial.accepted);
    if (!trial.fault.empty() && faults.insert(trial.fault.substr(0, 30)).second)
      ADD_FAILURE() << trial.fault << "on " << absl::CEscape(input);
  }
}

TEST(Operations, KeepTheirInvariantsOnTheSeeds) {
  std::set<std::string> texts;
  for (const auto& seed :
       std::filesystem::directory_iterator(SourcePath("test/fuzz/seeds"))) {
    texts.insert(ReadFile(seed.path()));
  }
  ExpectInvariants({texts.begin(), texts.end()});
}

TEST(Operations, KeepTheirInvariantsOnRandomProfiles) {
  Dice dice(1);
  std::vector<std::string> texts(16);
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i] = RandomText(dice, {.contexts = i >= 8,
                                 .probes = i % 8 >= 4,
                                 .attributes = i >= 12,
                                 .vtables = i < 2,
                                 .functions = 4,
                                 .names = 5});
  }
  ExpectInvariants(texts);
}

}  // namespace
}  // namespace slimprof::test
