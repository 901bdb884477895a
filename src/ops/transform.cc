#include "slimprof/transform.h"

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"
#include "file/factor.h"
#include "ops/derive.h"
#include "ops/merge/scale.h"
#include "slimprof/backends/sortedvec.h"
#include "storage/profile/profile_data.h"

namespace slimprof {
namespace internal {
namespace {

// The function of `profile` with the key of `function`, which is another's.
absl::StatusOr<FunctionEditor> EditSameKey(Profile& profile,
                                           FunctionSamples function) {
  std::deque<std::string> texts;
  const std::optional<Context> context = function.context();
  if (!context) return profile.Edit(function.name().Ref(texts.emplace_back()));
  std::vector<Frame> frames;
  context->ForEachFrame([&](Name name, LineLocation call_site) {
    frames.push_back({name.Ref(texts.emplace_back()), call_site});
  });
  return profile.Edit(frames);
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> ScaleProfile(const Profile& profile, uint64_t numerator,
                                     uint64_t denominator,
                                     const LayoutOptions& options) {
  if (numerator == 0 || denominator == 0)
    return internal::InvalidArgument("neither term of a factor may be 0");
  return internal::CatchOutOfMemory(
      internal::Scale, profile, internal::Factor::Of(numerator, denominator),
      options);
}

absl::StatusOr<Profile> EditFunctions(
    const Profile& profile,
    absl::FunctionRef<absl::Status(FunctionSamples, FunctionEditor)> edit) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    ASSIGN_OR_RETURN(Profile copy, profile.ConvertTo(SortedVecBackend()));
    absl::Status status;
    RETURN_IF_ERROR(profile.ForEachFunction([&](FunctionSamples original) {
      if (!status.ok()) return;
      const auto editor = internal::EditSameKey(copy, original);
      status = editor.ok() ? edit(original, *editor) : editor.status();
    }));
    RETURN_IF_ERROR(status);
    return internal::Derive(profile, internal::DataOf(copy).functions,
                            /*threads=*/1);
  });
}

}  // namespace slimprof
