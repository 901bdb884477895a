// The variants of the commands for instrumentation profiles.
#ifndef SLIMPROF_CLI_INSTR_COMMANDS_H_
#define SLIMPROF_CLI_INSTR_COMMANDS_H_

#include <memory>

#include "cli/framework/command.h"
#include "cli/shared/input_flags.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeInstrMerge(const MergeFlags& inputs);
std::unique_ptr<Command> MakeInstrShow();
std::unique_ptr<Command> MakeInstrOverlap();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_INSTR_COMMANDS_H_
