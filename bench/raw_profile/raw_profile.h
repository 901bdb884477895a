// Writes raw instrumentation profiles as a program's runtime does, for the
// tests and the heap gate.
#ifndef SLIMPROF_BENCH_RAW_PROFILE_RAW_PROFILE_H_
#define SLIMPROF_BENCH_RAW_PROFILE_RAW_PROFILE_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "slimprof/instr.h"

namespace slimprof::bench {

struct RawFunction {
  std::string name;
  uint64_t hash = 1;
  std::vector<uint64_t> counters = {1};
  // By kind. Call targets are addresses.
  std::array<std::vector<std::vector<ValueCount>>, 3> sites = {};
  uint64_t address = 0;
  std::string bitmap = {};
  // From version 11. If one function has them, the others have zeros.
  std::vector<uint64_t> uniform_counters = {};
};

struct RawProfile {
  std::string Bytes() const;

  std::vector<RawFunction> functions = {};
  uint32_t version = 10;
  uint64_t flags = 0;
  size_t pointer_size = 8;
  bool big_endian = false;
  bool compress_names = true;
  std::string build_id = {};
  // The bytes after the counters and after the bitmaps, as in continuous mode.
  size_t padding = 0;
  bool has_values = true;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_RAW_PROFILE_RAW_PROFILE_H_
