// A command that serves several kinds of profile, with a variant for each.
#ifndef SLIMPROF_CLI_COMMANDS_BY_CONTENT_H_
#define SLIMPROF_CLI_COMMANDS_BY_CONTENT_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cli/framework/command.h"

namespace slimprof::internal::cli {

enum class ProfileKind : uint8_t { kSample, kInstr, kTrace };

struct Variants {
  std::unique_ptr<Command> sample;  // Also gives the help.
  std::unique_ptr<Command> instr;
  std::unique_ptr<Command> trace = nullptr;  // May be null.
  size_t most_files = SIZE_MAX;              // Later operands are no files.
};

// The kind is that of --sample or --instr, or else that of the inputs'
// content.
std::unique_ptr<Command> ByContent(Variants variants);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_COMMANDS_BY_CONTENT_H_
