#ifndef SLIMPROF_OPS_MERGE_REPLACEMENT_H_
#define SLIMPROF_OPS_MERGE_REPLACEMENT_H_

#include <string>

#include "absl/status/status.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::internal {

// CheckReplacement() for writing `result` over `path`, one of its inputs.
// `format_chosen` is false if the format is only the default.
absl::Status CheckSampleReplacement(const std::string& path, ReadOptions read,
                                    const Profile& result,
                                    const WriteOptions& write,
                                    bool format_chosen);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_MERGE_REPLACEMENT_H_
