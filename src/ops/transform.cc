#include "slimprof/transform.h"

#include <cstdint>

#include "base/errors.h"
#include "file/factor.h"
#include "ops/derive.h"
#include "ops/merge/scale.h"
#include "slimprof/backends/sortedvec.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/view.h"

namespace slimprof {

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
    const internal::Storage& storage = *ProfileAccess::StateOf(profile).storage;
    for (const uint32_t function : KeyOrder(storage.source())) {
      ASSIGN_OR_RETURN(const FunctionSamples original, storage.Open(function));
      ASSIGN_OR_RETURN(
          const FunctionEditor editor,
          internal::PortableKey(storage.source(), function).EditIn(copy));
      RETURN_IF_ERROR(edit(original, editor));
    }
    return internal::Derive(profile, internal::DataOf(copy).functions,
                            /*threads=*/1);
  });
}

}  // namespace slimprof
