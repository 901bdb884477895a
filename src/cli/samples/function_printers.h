// Functions as `show` prints them.
#ifndef SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_
#define SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_

#include "absl/status/status.h"
#include "cli/framework/printer.h"
#include "storage/profile/function_source.h"

namespace slimprof::cli {

// Prints all of `source`, hottest first, as text or as a JSON array. Damage is
// found before the first byte.
absl::Status PrintFunctions(Printer& out,
                            const internal::FunctionSource& source, bool json,
                            int threads);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_FUNCTION_PRINTERS_H_
