#ifndef SLIMPROF_CLI_FRAMEWORK_USABLE_CORES_H_
#define SLIMPROF_CLI_FRAMEWORK_USABLE_CORES_H_

#include <string>

namespace slimprof::cli {

// The cores that this process may run on, or its CPU quota, rounded up, if that
// is less. A container often sees far more cores than it may use. `root` goes
// before /proc and /sys.
int UsableCores(const std::string& root = "");

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_USABLE_CORES_H_
