// The variants of the reports for instrumentation profiles.
#ifndef SLIMPROF_CLI_INSTR_REPORT_COMMANDS_H_
#define SLIMPROF_CLI_INSTR_REPORT_COMMANDS_H_

#include <memory>

#include "cli/framework/command.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeInstrInfo();
std::unique_ptr<Command> MakeInstrTop();
std::unique_ptr<Command> MakeInstrPeek();
std::unique_ptr<Command> MakeInstrCheck();
std::unique_ptr<Command> MakeInstrDiff();

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_INSTR_REPORT_COMMANDS_H_
