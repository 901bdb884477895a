#ifndef SLIMPROF_ANALYSIS_INSTR_FIT_H_
#define SLIMPROF_ANALYSIS_INSTR_FIT_H_

#include "absl/status/statusor.h"
#include "analysis/binary/binary_reader.h"
#include "analysis/fit.h"
#include "instr/store/sum.h"

namespace slimprof::internal::cli {

// Only an instrumented program has hashes to compare. In any other, a function
// that was inlined is found by the debug information.
absl::StatusOr<Fit> MeasureFit(const instr::Sum& sum, Binary& binary);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_INSTR_FIT_H_
