// Tells whether an edit has moved the lines of a function since it was sampled.
//
// A profile has no checksum of lines, and another build of the same source
// leaves a line without code here and there. So this looks for what only an
// edit does: it moves all the lines that follow it, by one distance.
#ifndef SLIMPROF_ANALYSIS_SAMPLES_MOVED_LINES_H_
#define SLIMPROF_ANALYSIS_SAMPLES_MOVED_LINES_H_

#include <cstdint>
#include <optional>
#include <span>

#include "analysis/binary/binary_reader.h"

namespace slimprof::internal::analysis {

// Each list is in ascending order, and has no repeats.
struct LinesAndCalls {
  std::span<const uint16_t> lines = {};
  std::span<const BinaryReader::InlinedCall> calls = {};
};

// The first offset that an edit has moved, if any.
// `then` is from the profile, with lines from 1 to kLastForwardOffset, and has
// calls that were not inlined too. `has_end` tells whether the function now has
// code of its own: an inlined copy may have none for its last lines.
std::optional<uint32_t> FirstMovedLine(LinesAndCalls then, LinesAndCalls now,
                                       bool has_end);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_SAMPLES_MOVED_LINES_H_
