#include <algorithm>
#include <tuple>
#include <utility>

#include "base/errors.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/survey.h"

namespace slimprof::internal {
namespace {

// How much a summary counts, in a form that can be compared.
auto Extent(const Summary& summary) {
  return std::tuple(summary.total_count, summary.num_functions,
                    summary.num_counts, summary.max_function_count);
}

bool HasUniqueSuffix(const NameTable& names) {
  for (const auto [id, name] : NameReader(names)) {
    if (name.text().find(kUniqueSuffix) != std::string_view::npos) return true;
  }
  return false;
}

// Whether the contexts have every sample and every function that `summary`
// counts. That is usual, and much quicker to tell than to add them up. Contexts
// without samples may be gone, but no threshold depends on those.
absl::StatusOr<bool> HoldsAllOf(const Summary& summary,
                                const FunctionSource& source, int threads) {
  ASSIGN_OR_RETURN(const auto survey, SurveyOf(source, {threads}));
  const auto functions = std::ranges::count_if(
      survey->roles,
      [](uint8_t roles) { return (roles & kLastFrameRole) != 0; });
  return survey->samples == summary.total_count &&
         std::cmp_equal(functions, summary.num_functions);
}

}  // namespace

absl::StatusOr<std::optional<Summary>> SummaryOfWhole(const ProfileData& data,
                                                      int threads) {
  const std::optional<Summary>& stored = data.properties.summary;
  if (!stored) return stored;
  const bool by_context = data.functions->contexts() != nullptr;
  if (by_context) {
    ASSIGN_OR_RETURN(const bool whole,
                     HoldsAllOf(*stored, *data.functions, threads));
    if (whole) return std::nullopt;
  }
  if (data.properties.known_part) return stored;
  if (stored->num_functions == data.functions->size()) {
    if (!by_context) return std::nullopt;
    // A file does not say whether its summary has the contexts added up.
    ASSIGN_OR_RETURN(const Summary apart,
                     ComputeSummary(data.functions, {.contextless = false,
                                                     .threads = threads}));
    if (Extent(*stored) == Extent(apart)) return std::nullopt;
  }
  ASSIGN_OR_RETURN(const Summary held,
                   ComputeSummary(data.functions, {.threads = threads}));
  const bool counts_more =
      Extent(*stored) > Extent(held) && stored->max_count >= held.max_count;
  return counts_more ? stored : std::nullopt;
}

absl::Status MarkAsPart(const SourcePtr& functions, Summary whole, int threads,
                        ProfileProperties& properties) {
  ASSIGN_OR_RETURN(Summary held,
                   ComputeSummary(functions, {.threads = threads}));
  // Without contexts, a reader tells a part by the number of functions.
  if (!properties.flags.context_sensitive) ++held.num_functions;
  for (const auto& [name, field] : kSummaryFigures)
    whole.*field = std::max(whole.*field, held.*field);
  properties.known_part =
      Extent(whole) > Extent(held) || !properties.flags.context_sensitive;
  properties.summary =
      properties.known_part ? std::optional(std::move(whole)) : std::nullopt;
  return absl::OkStatus();
}

absl::Status MarkAsPart(Profile& profile, Summary whole, int threads) {
  return MarkAsPart(DataOf(profile).functions, std::move(whole), threads,
                    ProfileAccess::StateOf(profile).properties);
}

absl::StatusOr<bool> IsFlowSensitive(ProfileData& data, int threads) {
  ProfileProperties& properties = data.properties;
  if (properties.flags.flow_sensitive) return true;
  std::optional<bool>& known = properties.had_flow_discriminators;
  if (known || !properties.ProvesFlowSensitive(UINT32_MAX))
    return known == true;
  ASSIGN_OR_RETURN(const auto survey, SurveyOf(*data.functions, {threads}));
  return known.emplace(
      properties.ProvesFlowSensitive(survey->discriminator_bits));
}

absl::StatusOr<ProfileProperties> PropertiesOfPart(
    ProfileData whole, const SummaryOptions& options) {
  RETURN_IF_ERROR(IsFlowSensitive(whole, options.threads).status());
  ProfileProperties part = whole.properties;
  part.known_part = true;
  ASSIGN_OR_RETURN(part.summary, SummaryOfWhole(whole, options.threads));
  if (part.summary) return part;
  ASSIGN_OR_RETURN(part.summary, ComputeSummary(whole.functions, options));
  // A part's flag is written as it is, and most formats only assume it.
  part.flags.unique_suffixes =
      part.hashed_unique_suffixes || HasUniqueSuffix(whole.functions->names());
  return part;
}

}  // namespace slimprof::internal
