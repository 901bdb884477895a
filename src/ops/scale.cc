#include "ops/scale.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/counts.h"
#include "base/errors.h"
#include "ops/derive.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {

absl::StatusOr<Factor> Factor::Parse(std::string_view text) {
  Factor factor;
  std::string digits(text);
  bool too_fine = false;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    for (size_t i = point; i < digits.size(); ++i) {
      factor.denominator = SaturatingMultiply(factor.denominator, 10, too_fine);
    }
  }
  if (too_fine || !std::ranges::all_of(digits, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(digits, &factor.numerator) || factor.numerator == 0) {
    return InvalidArgument(
        Quote(text),
        " is not a decimal number above 0, such as 0.05, of at most 19 digits");
  }
  return factor;
}

uint64_t Factor::Times(uint64_t count, bool& saturated) const {
  const __uint128_t product =
      ((__uint128_t{count} * numerator) + (denominator / 2)) / denominator;
  saturated = saturated || product > kMaxCount;
  return static_cast<uint64_t>(
      std::clamp<__uint128_t>(product, count == 0 ? 0 : 1, kMaxCount));
}

Summary Factor::Times(Summary summary) const {
  bool saturated = false;
  for (uint64_t* count : {&summary.total_count, &summary.max_count,
                          &summary.max_function_count}) {
    *count = Times(*count, saturated);
  }
  for (Summary::Row& row : summary.rows) {
    row.min_count = Times(row.min_count, saturated);
  }
  return summary;
}

absl::StatusOr<Profile> Scale(const Profile& profile, Factor factor,
                              const LayoutOptions& options) {
  std::atomic<bool> any_saturated = false;
  const auto scale = [&](FunctionTree& tree) {
    bool saturated = false;
    const auto times = [&](uint64_t& count) {
      count = factor.Times(count, saturated);
    };
    times(tree.head);
    for (Node& node : tree.nodes) times(node.total);
    for (Record& record : tree.records) times(record.count);
    for (NamedCount& target : tree.targets) times(target.count);
    for (NamedCount& vtable : tree.vtables) times(vtable.count);
    if (saturated) any_saturated = true;
  };
  const ProfileData data = DataOf(profile);
  ASSIGN_OR_RETURN(const std::optional<Summary> whole,
                   SummaryOfWhole(data, options.threads));
  ASSIGN_OR_RETURN(Profile result,
                   Derive(profile, ViewEdited(data.functions, scale),
                          options.threads, Summarise::kAnew));
  if (whole) {
    ProfileAccess::State& state = ProfileAccess::StateOf(result);
    RETURN_IF_ERROR(MarkAsPart(state.storage, factor.Times(*whole),
                               options.threads, state.properties));
  }
  if (any_saturated)
    Warn(options.warn, "scaled counts are saturated at 2^64-1");
  return result;
}

}  // namespace slimprof::internal
