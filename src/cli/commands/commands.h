// Each command has a file of its own, a line here, and a row in
// main.cc.
#ifndef SLIMPROF_CLI_COMMANDS_COMMANDS_H_
#define SLIMPROF_CLI_COMMANDS_COMMANDS_H_

#include <memory>

#include "cli/framework/command.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeMerge();
std::unique_ptr<Command> MakeGenerate();
std::unique_ptr<Command> MakeShow();
std::unique_ptr<Command> MakeOverlap();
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
