#ifndef SLIMPROF_CLI_SAMPLES_REPLACED_INPUT_H_
#define SLIMPROF_CLI_SAMPLES_REPLACED_INPUT_H_

#include <string>

#include "absl/status/status.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::cli {

// Refuses to write `result` over `path`, one of its inputs, if that would lose
// something of that file which nobody asked to lose. It may be the only copy.
absl::Status CheckReplacement(const std::string& path, ReadOptions read,
                              const Profile& result, const WriteOptions& write,
                              bool format_chosen);

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_REPLACED_INPUT_H_
