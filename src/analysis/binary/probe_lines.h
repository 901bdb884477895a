// From addresses and probes to source lines.
#ifndef SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_
#define SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_

#include <algorithm>
#include <cstdint>
#include <map>

#include "analysis/binary/binary_reader.h"
#include "base/hash_table.h"
#include "program/probes.h"

namespace slimprof::internal::analysis {

// Consecutive addresses of one function.
struct CodePiece {
  program::Address end;
  program::DebugInfo::SubprogramId subprogram;
  NameId function;
};

// The next address that may have another place in the source. `debug` must
// have given the place of `address`.
inline program::Address NextPlace(const program::DebugInfo& debug,
                                  CodePiece piece, program::Address address) {
  return std::max(address + 1, debug.EndOfPlace(piece.subprogram, address));
}

// Where the function of `inlined` is called. The result has no scope if that
// function is not inlined.
inline program::Place CallOf(const program::DebugInfo& debug,
                             program::Place inlined) {
  return {debug.scopes().caller(inlined.scope),
          debug.scopes().call_site(inlined.scope)};
}

// Finds the source lines of probes, in the units that `debug` has read.
struct ProbeLineFinder {
  struct Wanted {
    uint32_t first_line = 0;
    BinaryReader::ProbeLines lines;
  };
  using Functions = HashMap<NameId, Wanted>;

  // Fills in the `lines` of each of `functions`.
  absl::Status Find(const program::ProbeSections& sections,
                    Functions& functions) const;

  const program::Image& image;
  program::DebugInfo& debug;
  NamePool& names;
  const std::map<program::Address, CodePiece>& pieces;
};

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_BINARY_PROBE_LINES_H_
