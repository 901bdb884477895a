// Each command has a file of its own, a line here, and a row in
// command_table.cc.
#ifndef SLIMPROF_CLI_COMMANDS_COMMANDS_H_
#define SLIMPROF_CLI_COMMANDS_COMMANDS_H_

#include <memory>

#include "cli/framework/command.h"
#include "cli/shared/input_flags.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeSampleMerge(const MergeFlags& inputs);
std::unique_ptr<Command> MakeSampleShow();
std::unique_ptr<Command> MakeSampleOverlap();
std::unique_ptr<Command> MakeInfo();
std::unique_ptr<Command> MakeTop();
std::unique_ptr<Command> MakePeek();
std::unique_ptr<Command> MakeCheck();
std::unique_ptr<Command> MakeTrim();
std::unique_ptr<Command> MakeExtract();
std::unique_ptr<Command> MakeDiff();
std::unique_ptr<Command> MakeBisect();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_COMMANDS_COMMANDS_H_
