// The choices in reading and merging that only the program offers.
#ifndef SLIMPROF_INSTR_OPS_MERGE_H_
#define SLIMPROF_INSTR_OPS_MERGE_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "file/input.h"
#include "file/merge_inputs.h"
#include "instr/formats/read.h"
#include "instr/store/sum.h"
#include "slimprof/instr.h"

namespace slimprof::internal::instr {

inline constexpr uint64_t kUsualTraceLength = 10000;
inline constexpr uint64_t kUsualTraces = 100;

struct MergeSettings {
  // For LoadSum(). MergeInstrProfiles() puts its own options here.
  InstrMergeOptions common = {};
  Renames renames = {};
  // Whether a name will be left out of the output, whatever its counts.
  std::function<bool(std::string_view name)> is_dropped = {};
  // Allows fractions and normalising on front-end profiles.
  bool optimization_only = false;
  // Allows front-end with IR profiles, and one-byte counters with counts.
  bool mix_kinds = false;
  // Replaces the indexed version that suits the inputs.
  std::optional<uint32_t> default_version = {};
  // By default, the names of vtables are kept unless their input is raw.
  std::optional<bool> keep_vtable_names = {};
  std::optional<uint64_t> max_trace_length = {};
  std::optional<uint64_t> max_traces = {};
  bool keep_first_traces = false;  // Instead of a random sample of them.
  const Correlation* correlation = nullptr;
  // Replaces Input::Open(). Called on any thread.
  std::function<absl::StatusOr<InputPtr>(const std::string& path)> open = {};
  // Hears of each input but the empty ones. The file is null if it has failed.
  std::function<void(const WeightedFile&, const InstrFile*)> on_input = {};
  // May change the finished sum, which is read-only from then on.
  std::function<absl::Status(Sum&)> edit = {};
};

// One file with its equal keys added up. Its failure is the error.
absl::StatusOr<std::shared_ptr<Sum>> LoadSum(const std::string& path,
                                             const MergeSettings& settings);

// A counter that no run can have reached is an error in a raw file, and else
// adds to the file's warnings.
absl::Status CheckCounters(const std::string& shown_path, InstrFile& file,
                           const NamePool& names,
                           const std::function<bool(std::string_view)>& skip);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_MERGE_H_
