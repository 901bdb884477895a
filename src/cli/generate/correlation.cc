#include "cli/generate/commands.h"
#include "correlate/correlated_programs.h"

namespace slimprof::internal::cli {

absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places) {
  return correlate::ReadCorrelation(places);
}

}  // namespace slimprof::internal::cli
