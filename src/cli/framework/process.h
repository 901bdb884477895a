// What the program does to its own process, and a library must not.
#ifndef SLIMPROF_CLI_FRAMEWORK_PROCESS_H_
#define SLIMPROF_CLI_FRAMEWORK_PROCESS_H_

#include "absl/status/status.h"

namespace slimprof::cli {

// Call it first. Occupies any of descriptors 0, 1 and 2 that is closed, makes
// signals about output into errors, and makes a crash that a changed input has
// caused into a message and exit status 1.
void PrepareProcess();

// An error if a file that has been mapped was changed while it was. No result
// may be committed without it.
absl::Status CheckInputsUnchanged();

// Reports `status`, and returns what main() should.
int Conclude(const absl::Status& status);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_PROCESS_H_
