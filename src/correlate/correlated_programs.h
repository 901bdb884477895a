// Reads the records and names that -profile-correlate leaves in ELF files.
#ifndef SLIMPROF_CORRELATE_CORRELATED_PROGRAMS_H_
#define SLIMPROF_CORRELATE_CORRELATED_PROGRAMS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "instr/formats/correlation.h"

namespace slimprof::internal::correlate {

// The files that `places` names are read now, and those in its directories when
// a profile asks for them. None stays open.
absl::StatusOr<std::shared_ptr<const instr::Correlation>> ReadCorrelation(
    const instr::ProgramPlaces& places);

}  // namespace slimprof::internal::correlate

#endif  // SLIMPROF_CORRELATE_CORRELATED_PROGRAMS_H_
