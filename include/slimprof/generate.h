// Makes a sample profile from a binary and traces of it. Link
// slimprof::generate. docs/generate.md describes the inputs.
#ifndef SLIMPROF_GENERATE_H_
#define SLIMPROF_GENERATE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/backend.h"
#include "slimprof/common.h"
#include "slimprof/profile.h"

namespace slimprof {

namespace internal::generate {
struct Settings;
}  // namespace internal::generate

struct TraceInput {
  // perf.data, the text of `perf script`, or an unsymbolized profile.
  std::string path;
  uint64_t weight = 1;
};

// What became of the samples.
struct GenerateReport {
  struct Dropped {
    std::string reason;
    uint64_t samples;
  };

  uint64_t samples = 0;
  uint64_t in_binary = 0;
  uint64_t used = 0;
  std::vector<Dropped> dropped;  // These add up to `samples - used`.
  // The traces had no branches, so the counts are estimates.
  bool from_addresses = false;
  // If it is not 0, the profile is for GCC: write it as Format::kGcov.
  uint32_t gcov_version = 0;
  // What the user should know, though the profile is right.
  std::vector<std::string> notes;
};

struct GenerateOptions {
  // If empty, one is looked for by build id and by debug link.
  std::string debug_binary = {};
  // Leaves out the samples of other processes.
  std::optional<uint32_t> pid = {};
  // Makes a profile without calling contexts, though the samples have stacks.
  bool ignore_stacks = false;
  // The result does not depend on it.
  int threads = 1;
  WarningHandler warn = {};
  ProgressHandler progress = {};
  GenerateReport* report = nullptr;  // Filled if it is set.
  // GCC and LLVM look for other names and discriminators. If this is unset, the
  // profile is for GCC if that compiled the whole binary.
  std::optional<bool> for_gcc = {};
  // Estimates a profile even from so few samples without branches that it may
  // make the program slower.
  bool allow_thin = false;
  // Takes only these events, by names such as "cycles". By default all that
  // have branches count, or else one: a clock or cycles if there is one.
  std::vector<std::string> events = {};
  // For the library's own use.
  const internal::generate::Settings* settings = nullptr;
};

// The traces add up. A profile that would be empty is an error that tells why.
absl::StatusOr<Profile> GenerateProfile(const std::string& binary,
                                        absl::Span<const TraceInput> traces,
                                        Backend backend,
                                        const GenerateOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_GENERATE_H_
