#ifndef SLIMPROF_GENERATE_COVERAGE_H_
#define SLIMPROF_GENERATE_COVERAGE_H_

#include <string_view>

#include "absl/status/status.h"
#include "generate/counts.h"
#include "generate/sampled.h"
#include "slimprof/generate.h"

namespace slimprof::internal::generate {

inline constexpr std::string_view kHowToGetDebugInfo =
    "build it with -gline-tables-only -fdebug-info-for-profiling (clang), -g "
    "(GCC) or CARGO_PROFILE_RELEASE_DEBUG=1 (Cargo)";

// Fails if the debug information of the sampled code cannot give a profile that
// a compiler would find, and warns if that is so for a part.
absl::Status CheckCoverage(const Counts& counts, Sampled& sampled,
                           const GenerateOptions& options);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COVERAGE_H_
