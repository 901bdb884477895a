#include <sched.h>

#include <algorithm>
#include <cerrno>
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

// The least quota of the groups from `folder` down to `path` in it, or `cores`.
int CoresUnder(std::string folder, const std::string& path, bool version2,
               int cores) {
  for (const absl::string_view name : absl::StrSplit(path, '/')) {
    folder.append("/").append(name.data(), name.size());
    const double quota = QuotaIn(folder, version2);
    if (quota > 0 && quota < cores) cores = static_cast<int>(quota);
  }
  return cores;
}

// The kernel refuses a set that cannot hold every possible CPU, and one
// cpu_set_t holds 1,024.
int AllowedCores() {
  constexpr size_t kMostSets = 1024;
  for (size_t count = 1; count <= kMostSets; count *= 2) {
    std::vector<cpu_set_t> sets(count);
    const size_t bytes = count * sizeof(cpu_set_t);
    if (sched_getaffinity(0, bytes, sets.data()) == 0)
      return CPU_COUNT_S(bytes, sets.data());
    if (errno != EINVAL) break;
  }
  return 1;
}

}  // namespace

int UsableCores(const std::string& root) {
  int cores = AllowedCores();
  const std::string mounts = root + "/sys/fs/cgroup/";
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // ID:CONTROLLERS:PATH
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(fields[1], ',');
    if (fields[1].empty()) {
      cores = CoresUnder(mounts, fields[2], /*version2=*/true, cores);
    } else if (std::ranges::count(controllers, "cpu") != 0) {
      // The mount's name may have the controllers in another order.
      for (const char* mount : {fields[1].c_str(), "cpu", "cpu,cpuacct"})
        cores =
            CoresUnder(mounts + mount, fields[2], /*version2=*/false, cores);
    }
  }
  return cores;
}

}  // namespace slimprof::internal::cli
