#ifndef SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_
#define SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_

#include <cstdint>
#include <map>

#include "absl/status/status.h"
#include "analysis/binary/binary_reader.h"
#include "analysis/binary/code_pieces.h"
#include "base/hash_table.h"
#include "program/probes.h"

namespace slimprof::internal::cli {

// Finds the source lines of probes, in the units that `debug` has read.
struct ProbePlacer {
  struct Wanted {
    uint32_t first_line = 0;
    Binary::ProbeLines lines;
  };
  using Functions = HashMap<NameId, Wanted>;

  // Fills in their lines.
  absl::Status Place(const program::ProbeSections& sections,
                     Functions& functions) const;

  const program::Image& image;
  program::DebugInfo& debug;
  NamePool& names;
  const std::map<program::Address, CodePiece>& pieces;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_
