// What commands other than `generate` read from ELF files. In a build without
// the generator, each of these fails with NoGeneratorError().
#ifndef SLIMPROF_CLI_SHARED_ELF_FILES_H_
#define SLIMPROF_CLI_SHARED_ELF_FILES_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "instr/formats/correlation.h"
#include "slimprof/common.h"

namespace slimprof::internal::cli {

absl::Status NoGeneratorError();

// The functions of the module that an ELF object was compiled from.
absl::StatusOr<Words> ReadObjectNames(const std::string& path,
                                      const WarningHandler& warn);

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_ELF_FILES_H_
