// The flags of `bench_read`.
#ifndef SLIMPROF_BENCH_READ_SETTINGS_H_
#define SLIMPROF_BENCH_READ_SETTINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace slimprof::bench {

struct Settings {
  bool times() const { return measure != "heap"; }
  bool counts_heap() const { return measure != "time"; }
  bool profiles_heap() const { return !heap_profile.empty() || stacks; }

  std::vector<std::string> paths;
  std::optional<std::string> backends;
  std::string functions_from;
  std::string heap_profile;
  std::string report;
  std::string baseline;
  std::string measure = "all";
  double tolerance_percent = 2;
  bool has_tolerance = false;
  uint64_t threads = 1;
  uint64_t lookups = 1000000;
  bool json = false;
  bool merge = false;
  bool list_backends = false;
  // Whether a row holds its whole heap profile, as a report needs it.
  bool stacks = false;
};

// For --help or a mistake it prints, and exits.
Settings ParseSettings(int argc, char** argv);
absl::Status CheckSettings(const Settings& settings);

// The arguments with which another such program does the same work, and prints
// JSON.
std::vector<std::string> ArgumentsForRow(const Settings& settings);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_READ_SETTINGS_H_
