#include "cli/generate/commands.h"
#include "program/correlated_programs.h"

namespace slimprof::internal::cli {

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places) {
  return program::ReadCorrelation(places);
}

}  // namespace slimprof::internal::cli
