#include "cli/shared/elf_files.h"

#include "base/errors.h"

#if SLIMPROF_HAS_GENERATE
#include "correlate/correlated_programs.h"
#include "program/object_names.h"
#endif

namespace slimprof::internal::cli {

absl::Status NoGeneratorError() {
  return absl::UnimplementedError(
      "this slimprof was built without the generator, which reads traces and "
      "ELF files; install libdw-dev and libzydis-dev, and build it again");
}

absl::StatusOr<Words> ReadObjectNames(
    const std::string& path, [[maybe_unused]] const WarningHandler& warn) {
#if SLIMPROF_HAS_GENERATE
  return program::FunctionNamesIn(path, warn);
#else
  return WithPrefix(PrintablePath(path), NoGeneratorError());
#endif
}

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    [[maybe_unused]] const instr::ProgramPlaces& places) {
#if SLIMPROF_HAS_GENERATE
  return correlate::ReadCorrelation(places);
#else
  return NoGeneratorError();
#endif
}

}  // namespace slimprof::internal::cli
