// The functions of the module that an object file was compiled from, as far as
// the file still tells.
#ifndef SLIMPROF_PROGRAM_OBJECT_NAMES_H_
#define SLIMPROF_PROGRAM_OBJECT_NAMES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/common.h"

namespace slimprof::internal::program {

// The sorted names in its symbols, debug information and pseudo probes. Warns
// if the file cannot name the inlined functions.
absl::StatusOr<std::vector<std::string>> FunctionNamesIn(
    const std::string& path, const WarningHandler& warn);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_OBJECT_NAMES_H_
