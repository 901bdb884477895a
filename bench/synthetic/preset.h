// The kinds of program that gen_profile imitates. Means are in hundredths, so
// that all arithmetic is on integers. RESULTS.md sets them beside real
// profiles.

#ifndef SLIMPROF_BENCH_SYNTHETIC_PRESET_H_
#define SLIMPROF_BENCH_SYNTHETIC_PRESET_H_

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace slimprof::bench {

struct NameStyle {
  std::string_view lead;
  std::string_view trail;
  bool mangled;  // Each part follows its length; else "_" joins them.
  // The mean bytes of the namespace, the class and the function.
  std::array<uint32_t, 3> part_bytes;
  // The mean bytes of a list of parameters. Half the names end in one, and each
  // list recurs.
  uint32_t parameter_bytes = 0;
};

struct Preset {
  std::string_view name;
  NameStyle names;
  uint64_t functions = 20000;
  uint32_t inline_pool;  // Functions that are only inlined, for each other one.
  uint32_t top_records;  // The mean of a top-level function.
  uint32_t top_inlinees;
  uint32_t inlinee_records;  // The mean of an inlinee.
  uint32_t inner_percent;    // Inlinees that have inlinees.
  uint32_t extra_inlinees;   // How many more than one they have.
  uint32_t private_percent;  // Callees that few others inline.
  uint32_t cold_percent;     // Inlinees of a hot node that never ran.
  uint32_t zero_percent;     // Lines of a hot node that never ran.
  uint32_t calls_per_mille;  // Hot lines with call targets.
  uint32_t count_bits;
  bool flow_sensitive = false;
  bool md5 = false;
  bool contexts = false;  // With probes.
  uint64_t inputs = 0;    // If not 0, this many overlapping files.
};

std::span<const Preset> Presets();

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_SYNTHETIC_PRESET_H_
