// Two ways to choose the hottest functions that fit WriteOptions::size_limit.
// Both take the result of DataToWrite(), and fail if not even one fits.
#ifndef SLIMPROF_IO_SIZE_LIMIT_H_
#define SLIMPROF_IO_SIZE_LIMIT_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/write.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal {

// The functions that llvm-profdata keeps, which may be far fewer than fit.
// Warns of those that go.
absl::StatusOr<ProfileData> CutAsLlvmDoes(const ProfileData& data,
                                          const WriteOptions& options);

// The numbers of the most functions that fit, hottest first.
absl::StatusOr<std::vector<uint32_t>> MostThatFit(const ProfileData& data,
                                                  const WriteOptions& options);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_SIZE_LIMIT_H_
