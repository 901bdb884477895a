// The driver with a model that is no profile: it joins its inputs' names.

#include "ops/merge/input_groups.h"

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "support/checks.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

using internal::MergeMember;
using internal::WeightedFile;

struct Joiner : internal::MergeModel {
  absl::StatusOr<uint64_t> Open(MergeMember& input) override {
    if (input.file->name == "missing") return absl::NotFoundError("missing");
    const std::scoped_lock lock(mutex);
    most_open = std::max(most_open, ++open);
    return bytes_each;
  }
  absl::Status Add(std::span<MergeMember* const> group, bool is_last,
                   std::string_view /*stage*/) override {
    std::string sum = result;
    for (const MergeMember* input : group) {
      if (absl::Status status = Verify(*input); !status.ok()) return status;
      absl::StrAppend(&sum, input->file->weight.ToString(), input->file->name);
    }
    result = sum + (is_last ? "." : "|");
    return absl::OkStatus();
  }
  absl::Status Verify(const MergeMember& input) override {
    return input.file->name == "damaged" ? absl::DataLossError("damaged")
                                         : absl::OkStatus();
  }
  void Close(const MergeMember& /*input*/) override { --open; }
  uint64_t ResultBytes() const override { return result.size(); }

  uint64_t bytes_each = 1000;
  std::string result;
  std::mutex mutex;
  int open = 0;
  int most_open = 0;
};

TEST(MergeDriver, SkipsBadInputsOnlyIfAsked) {
  const std::vector<WeightedFile> inputs = {
      {"a", {2}}, {"damaged"}, {"missing"}, {"b"}};
  Joiner strict;
  EXPECT_ERROR(DriveMerge(inputs, strict, {}), "missing");
  Joiner lenient;
  std::vector<std::string> warnings;
  EXPECT_OK(DriveMerge(inputs, lenient, {true, 1, CollectInto(warnings)}));
  EXPECT_EQ(lenient.result, "2a1b.");
  EXPECT_EQ(warnings, (std::vector<std::string>{"damaged", "missing"}));
  EXPECT_ERROR(DriveMerge(std::span(inputs).subspan(1, 2), lenient, {true}),
               "no input could be read");
}

TEST(ConcurrentMergeDriver, MoreThreadsChangeNoGroupAndDoNotDoubleWhatIsOpen) {
  const std::vector<WeightedFile> inputs(128, {"x"});
  Joiner two;
  Joiner many;
  two.bytes_each = many.bytes_each = 4 << 20;
  EXPECT_OK(DriveMerge(inputs, two, {.threads = 2}));
  EXPECT_OK(DriveMerge(inputs, many, {.threads = 64}));
  EXPECT_EQ(many.result, two.result);
  // A group closes at 64 MiB.
  EXPECT_EQ(std::ranges::count(two.result, '|'), (128 / 16) - 1);
  EXPECT_LE(many.most_open, 2 * two.most_open);
}

}  // namespace
}  // namespace slimprof::test
