// What the program does beside GenerateProfile(), for llvm-profgen's flags.
#ifndef SLIMPROF_GENERATE_GENERATOR_H_
#define SLIMPROF_GENERATE_GENERATOR_H_

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "generate/settings.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::internal::generate {

// Makes the profile for the compiler that reads `write`'s format. If the format
// `is_open` and no setting needs LLVM, that is left to the binary.
void ChooseCompiler(const WriteOptions& write, bool is_open,
                    Settings& settings);

// Stops after counting. The caller commits `output`.
absl::Status GenerateUnsymbolized(const std::string& binary,
                                  std::span<const TraceInput> traces,
                                  const Settings& settings, Output& output);

// Adds up `profiles` of `binary`, and takes only the steps that follow
// attribution, such as pre-inlining.
absl::StatusOr<Profile> Regenerate(const std::string& binary,
                                   std::span<const std::string> profiles,
                                   const ReadOptions& read,
                                   const Settings& settings);

// The least mean count of a line among the functions that make up `cutoff`
// millionths of the profile, when the densest come first.
absl::StatusOr<double> DensityOf(const Profile& profile, uint32_t cutoff,
                                 int threads);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_GENERATOR_H_
