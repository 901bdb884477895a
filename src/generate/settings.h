// The choices of llvm-profgen's command line, which only the program offers.
#ifndef SLIMPROF_GENERATE_SETTINGS_H_
#define SLIMPROF_GENERATE_SETTINGS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "program/program.h"
#include "slimprof/generate.h"
#include "slimprof/summary.h"

namespace slimprof::internal::generate {

inline constexpr size_t kUnlimited = SIZE_MAX;

struct ContextLimits {
  size_t max_cycle = kUnlimited;
  size_t callers = kUnlimited;
  size_t call_addresses = kUnlimited;  // Of a key, with probes.
  bool infer_tail_calls = true;
  size_t tail_calls = kUnlimited;  // In one inferred chain.
};

struct PreInlineRule {
  bool sizes_from_binary = true;
  bool replay = false;
  bool order_cycles_by_weight = true;
  uint32_t hot_threshold = 1500;
  uint32_t cold_threshold = 0;
  uint32_t previous_inlining_factor = 100;
  uint32_t growth = 12;
  uint32_t least_budget = 100;
  uint32_t most_budget = 50000;
};

// What is done to a profile once its counts are in place.
struct FinishRule {
  ThresholdOptions thresholds = {};
  bool pre_inline = true;
  PreInlineRule pre_inliner = {};
  bool trim_cold = false;
  // By default, cold contexts are merged if nothing is pre-inlined.
  std::optional<bool> merge_cold = {};
  size_t cold_frames = 1;
  bool nest = true;
  bool duplicate_into_base = false;
  bool mark_all_inlined = false;
  bool list_symbols = false;
};

// What the addresses of an unsymbolized profile are counted from.
enum class AddressBase : uint8_t { kCode, kFirstSegment, kZero };

struct Settings {
  GenerateOptions common = {};  // GenerateProfile() puts its options here.
  program::ProgramOptions program = {};
  bool is_kernel = false;
  AddressBase address_base = AddressBase::kCode;
  std::string data_access_trace = {};
  bool zero_all_functions = false;
  bool totals_from_lines = false;
  bool list_bad_ranges = false;
  ContextLimits contexts = {};
  FinishRule finish = {};
  // Hears of each mapping of the binary.
  std::function<void(std::string_view path, uint64_t address)> on_mapping = {};
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_SETTINGS_H_
