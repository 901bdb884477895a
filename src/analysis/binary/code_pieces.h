#ifndef SLIMPROF_ANALYSIS_BINARY_CODE_PIECES_H_
#define SLIMPROF_ANALYSIS_BINARY_CODE_PIECES_H_

#include <algorithm>

#include "program/dwarf/debug_info.h"

namespace slimprof::internal::cli {

// Consecutive addresses of one function.
struct CodePiece {
  program::Address end;
  program::DebugInfo::SubprogramId subprogram;
  NameId function;
};

// After `debug` has given the place of `address`.
inline program::Address NextPlace(const program::DebugInfo& debug,
                                  CodePiece piece, program::Address address) {
  return std::max(address + 1, debug.EndOfPlace(piece.subprogram, address));
}

// Where the function of `inlined` is called. It has no scope at the top level.
inline program::Place CallOf(const program::DebugInfo& debug,
                             program::Place inlined) {
  return {debug.scopes().caller(inlined.scope),
          debug.scopes().call_site(inlined.scope)};
}

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_BINARY_CODE_PIECES_H_
