// How a merge of sample profiles takes its inputs.

#include "ops/merge/input_groups.h"

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "slimprof/backends/lazy.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

MergeInput InputOf(const std::string& name, const std::string& bytes,
                   uint64_t weight = 1) {
  return {name, weight, [=](const ReadOptions& options) {
            return ParseProfile(bytes, name, LazyBackend(), options);
          }};
}

// A profile that opens, and whose function cannot be decoded.
std::string WithDamagedBody() {
  std::string bytes = Value(SerializeProfile(
      Parse("d:5:1\n 1: 5\n"), {.format = Format::kExtendedBinary}));
  FileInfo file;
  EXPECT_OK(ParseProfile(bytes, "d", LazyBackend(), {.file_info = &file}));
  for (const SectionInfo& section : file.sections) {
    if (section.name == "LBRProfileSection")
      bytes[section.offset + section.size - 1] = '\x7f';
  }
  EXPECT_OK(ParseProfile(bytes, "d", LazyBackend()));
  return bytes;
}

TEST(InputGroups, BadOnesAreSkippedOnlyIfAsked) {
  const std::vector<MergeInput> inputs = {
      InputOf("a", "a:1:0\n 1: 1\n", 2),
      InputOf("damaged", WithDamagedBody()),
      {"missing", 1,
       [](const ReadOptions&) { return absl::NotFoundError("missing"); }},
      InputOf("b", "b:1:0\n 1: 1\n")};
  EXPECT_ERROR(MergeProfiles(inputs, ArenaBackend()), "missing");

  std::vector<std::string> warnings;
  const MergeOptions lenient = {.skip_bad_inputs = true,
                                .warn = CollectInto(warnings)};
  const absl::StatusOr<Profile> sum =
      MergeProfiles(inputs, ArenaBackend(), lenient);
  ASSERT_OK(sum);
  EXPECT_EQ(ToText(*sum), "a:2:0\n 1: 2\nb:1:0\n 1: 1\n");
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_TRUE(warnings[0].starts_with("damaged: ")) << warnings[0];
  EXPECT_EQ(warnings[1], "missing");
  EXPECT_ERROR(MergeProfiles({&inputs[1], 2}, ArenaBackend(), lenient),
               "no input could be read");
}

struct Grouping {
  std::vector<size_t> sizes;
  size_t most_open = 0;
};

// Of 128 inputs of 4 MiB.
Grouping GroupOn(int threads) {
  const std::vector<internal::WeightedFile> files(128, {"x"});
  std::atomic<size_t> open = 0;
  const auto opener = [&open](internal::OpenedInput&) {
    ++open;
    return uint64_t{4} << 20U;
  };
  internal::InputGroups groups(files, opener, {.threads = threads});
  Grouping grouping;
  while (groups.taken() < files.size()) {
    grouping.sizes.push_back(Value(groups.Next(/*result_bytes=*/0)).size());
    grouping.most_open = std::max(grouping.most_open, open.load());
    open -= grouping.sizes.back();
  }
  return grouping;
}

TEST(ConcurrentInputGroups, MoreThreadsChangeNoGroupAndDoNotDoubleWhatIsOpen) {
  const Grouping two = GroupOn(2);
  const Grouping many = GroupOn(64);
  // A group closes at 64 MiB.
  EXPECT_EQ(two.sizes, std::vector<size_t>(128 / 16, 16));
  EXPECT_EQ(many.sizes, two.sizes);
  EXPECT_LE(many.most_open, 2 * two.most_open);
}

}  // namespace
}  // namespace slimprof::test
