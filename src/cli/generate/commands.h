#ifndef SLIMPROF_CLI_GENERATE_COMMANDS_H_
#define SLIMPROF_CLI_GENERATE_COMMANDS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/framework/command.h"
#include "instr/formats/read.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeTraceInfo();

// Whether `path` is a directory that is one trace.
bool IsTraceDirectory(const std::string& path);
bool StartsLikeTrace(std::string_view start);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_GENERATE_COMMANDS_H_
