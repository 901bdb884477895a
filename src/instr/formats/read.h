#ifndef SLIMPROF_INSTR_FORMATS_READ_H_
#define SLIMPROF_INSTR_FORMATS_READ_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "instr/formats/correlation.h"
#include "instr/formats/file_builder.h"

namespace slimprof::internal::instr {

// Reads a file of any format. An OutOfRange error means that the file is cut.
absl::Status ReadInstrFile(FileBuilder& builder,
                           const Correlation* correlation = nullptr);

// One file for a report, with its records in file order and not added up. The
// sum holds only their names.
struct UnmergedFile {
  Sum names;
  InstrFile file;
};
absl::Status ReadUnmergedFile(const Input& input, UnmergedFile& unmerged,
                              const Correlation* correlation = nullptr);

// Whether a file that begins with `start` is an instrumentation profile, or a
// MemProf or contextual profile, which the reader refuses by name.
bool StartsLikeInstr(std::string_view start);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_READ_H_
