// Text and tables of strings spell a GUID in decimal, and no compiler finds a
// function by that spelling. A reader therefore turns it back into the GUID.
#ifndef SLIMPROF_IO_DECIMAL_GUIDS_H_
#define SLIMPROF_IO_DECIMAL_GUIDS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "slimprof/name.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {

// Among names that are strings, a smaller number is taken for one of them.
inline constexpr uint64_t kLeastLargeGuid = uint64_t{1} << 32U;

// The GUID that prints as `text`, if there is one.
std::optional<Guid> ParseGuid(std::string_view text);

// Whether any string of `names` stands for a GUID. All do if all are numbers.
// Among other names, a number does if it is large, as nearly every GUID is.
bool HasDecimalGuids(const NameTable& names);

absl::Status ResolveDecimalGuids(ProfileData& data);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_DECIMAL_GUIDS_H_
