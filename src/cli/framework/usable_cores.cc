#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"
#include "cli/framework/process.h"

namespace slimprof::internal::cli {
namespace {

// Version 2 of control groups has "QUOTA PERIOD" in one file, and version 1 has
// a file for each. No quota is "max" or -1, and then this is not positive.
double QuotaIn(const std::string& folder, bool version2) {
  double quota = 0;
  double period = 0;
  if (version2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return period > 0 ? std::ceil(quota / period) : 0;
}

}  // namespace

int UsableCores(const std::string& root) {
  cpu_set_t set;
  int cores =
      sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // ID:CONTROLLERS:PATH
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(fields[1], ',');
    const bool version2 = fields[1].empty();
    if (!version2 && std::ranges::count(controllers, "cpu") == 0) continue;
    // Every group on the way down may set a quota.
    std::string folder = root + "/sys/fs/cgroup/" + fields[1];
    for (const absl::string_view name : absl::StrSplit(fields[2], '/')) {
      folder.append("/").append(name.data(), name.size());
      const double quota = QuotaIn(folder, version2);
      if (quota > 0 && quota < cores) cores = static_cast<int>(quota);
    }
  }
  return cores;
}

}  // namespace slimprof::internal::cli
