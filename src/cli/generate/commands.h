// All that the program does with traces and ELF files. In a build without the
// generator, each of these fails and says so.
#ifndef SLIMPROF_CLI_GENERATE_COMMANDS_H_
#define SLIMPROF_CLI_GENERATE_COMMANDS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/framework/command.h"
#include "instr/formats/read.h"

namespace slimprof::internal::cli {

std::unique_ptr<Command> MakeGenerate();
std::unique_ptr<Command> MakeTraceInfo();

// Whether `path` is a directory that is one trace.
bool IsTraceDirectory(const std::string& path);
bool StartsLikeTrace(std::string_view start);

// The functions of the module that an ELF object was compiled from.
absl::StatusOr<Words> ReadObjectNames(const std::string& path,
                                      const WarningHandler& warn);

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_GENERATE_COMMANDS_H_
