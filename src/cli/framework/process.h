// What the program does to its own process, and asks about it, which a library
// must not.
#ifndef SLIMPROF_CLI_FRAMEWORK_PROCESS_H_
#define SLIMPROF_CLI_FRAMEWORK_PROCESS_H_

#include <string>

#include "absl/status/status.h"

namespace slimprof::internal::cli {

// Call it first. Occupies any of descriptors 0, 1 and 2 that is closed, makes
// signals about output into errors, and makes a crash that a changed input has
// caused into a message and exit status 1. A signal that ends the process
// removes its temporary files first.
void PrepareProcess();

// An error if a file that has been mapped was changed while it was. No result
// may be committed without it.
absl::Status CheckInputsUnchanged();

// Reports `status`, and returns what main() should.
int Conclude(const absl::Status& status);

// The cores that this process may run on, or its CPU quota, rounded up, if that
// is less. A container often sees far more cores than it may use. `root` goes
// before /proc and /sys.
int UsableCores(const std::string& root = "");

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_PROCESS_H_
