#ifndef SLIMPROF_INSTR_FORMATS_READ_H_
#define SLIMPROF_INSTR_FORMATS_READ_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "instr/formats/collector.h"
#include "instr/formats/correlation.h"

namespace slimprof::internal::instr {

// Reads the collector's input, in any format. An error that is OutOfRange means
// that the file is cut.
absl::Status ReadInstrFile(Collector& collector,
                           const Correlation* correlation = nullptr);

// For a report on one file: its records unmerged, with their names in `names`.
struct LoneFile {
  Sum names;
  InstrFile file;
};
absl::Status ReadLoneFile(const Input& input, LoneFile& lone,
                          const Correlation* correlation = nullptr);

// Whether a file that begins with `start` is an instrumentation profile, or of
// a kind that belongs with them.
bool StartsLikeInstr(std::string_view start);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_READ_H_
