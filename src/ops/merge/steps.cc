#include "ops/merge/steps.h"

#include <string_view>
#include <vector>

#include "base/errors.h"
#include "base/histogram.h"
#include "file/lists.h"
#include "slimprof/transform.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {
namespace {

absl::Status Reshape(Profile& profile, const MergeSteps& steps,
                     const LayoutOptions& options) {
  using enum MergeSteps::Layout;
  const ThresholdOptions& thresholds = steps.thresholds;
  ColdContextRule cold = steps.cold;
  if (cold.trim || (cold.merge && profile.flags().context_sensitive)) {
    ASSIGN_OR_RETURN(const Summary summary,
                     profile.GetSummary({.contextless = thresholds.contextless,
                                         .threads = options.threads}));
    ASSIGN_OR_RETURN(
        cold.threshold,
        ThresholdAt(summary, thresholds.cold_cutoff, thresholds.cold_count));
    ASSIGN_OR_RETURN(profile, ReduceColdContexts(profile, cold, options));
  }
  if (steps.layout == kFlat) {
    ASSIGN_OR_RETURN(profile, Flatten(profile, options));
  } else if (steps.layout == kNest && profile.flags().context_sensitive) {
    ASSIGN_OR_RETURN(profile,
                     Nest(profile, steps.duplicate_into_base, options));
  }
  return absl::OkStatus();
}

absl::Status SetProperties(Profile& profile, const MergeSteps& steps) {
  ProfileFlags flags = profile.flags();
  flags.partial = steps.partial.value_or(flags.partial);
  RETURN_IF_ERROR(profile.SetFlags(flags));
  if (steps.drop_symbols) profile.ClearSymbols();
  if (steps.symbols_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto lines,
                   ReadList(steps.symbols_file, Comments::kNone));
  std::vector<std::string_view> symbols;
  symbols.reserve(lines.size());
  for (const ListLine& line : lines) {
    const auto rule = steps.renames.find(line.text);
    symbols.emplace_back(rule == steps.renames.end() ? line.text
                                                     : rule->second);
  }
  return profile.AddSymbols(symbols);
}

}  // namespace

absl::StatusOr<Profile> ApplyMergeSteps(Profile profile,
                                        const MergeSteps& steps,
                                        const LayoutOptions& options) {
  if (steps.recompute_summary) {
    ProfileProperties& properties = ProfileAccess::StateOf(profile).properties;
    properties.summary.reset();
    properties.known_part = false;
  }
  RETURN_IF_ERROR(Reshape(profile, steps, options));
  if (steps.filter) {
    ASSIGN_OR_RETURN(profile, steps.filter(profile));
  }
  RETURN_IF_ERROR(SetProperties(profile, steps));
  if (!steps.scale) return profile;
  return ScaleProfile(profile, steps.scale->numerator, steps.scale->denominator,
                      options);
}

}  // namespace slimprof::internal
