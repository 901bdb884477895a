// The whole of generation: GenerateProfile(), with the choices of the program.
#ifndef SLIMPROF_GENERATE_GENERATOR_H_
#define SLIMPROF_GENERATE_GENERATOR_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "generate/settings.h"
#include "slimprof/output.h"

namespace slimprof::internal::generate {

// The result is in `arena`.
absl::StatusOr<Profile> Generate(const std::string& binary,
                                 std::span<const TraceInput> traces,
                                 const Settings& settings);

// Stops after counting. The caller commits `output`.
absl::Status GenerateUnsymbolized(const std::string& binary,
                                  std::span<const TraceInput> traces,
                                  const Settings& settings, Output& output);

// Only what follows counting, on a profile  of `binary`.
absl::StatusOr<Profile> Regenerate(const std::string& binary,
                                   const Profile& profile,
                                   const Settings& settings);

// The least mean count of a line among the functions that make up `cutoff`
// millionths of the profile, when the densest come first.
absl::StatusOr<double> DensityOf(const Profile& profile, uint32_t cutoff,
                                 int threads);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_GENERATOR_H_
