// What GCC leaves in a binary, and what its -fauto-profile looks up.
#ifndef SLIMPROF_PROGRAM_GCC_H_
#define SLIMPROF_PROGRAM_GCC_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "program/image.h"

namespace slimprof::internal::program {

// The release of GCC that a unit's DW_AT_producer names, or else 0.
int GccReleaseIn(std::string_view producer);
// The one version of gcov that a release reads.
uint32_t GcovVersionFor(int release);

struct GccDiscriminator {
  uint32_t base = 0;          // What GCC looks up.
  uint32_t multiplicity = 1;  // How many turns of the source one run does.
  uint32_t copy = 0;          // Of a loop that was peeled or versioned.
};
// Decodes a discriminator that `release` wrote, which is 0 for another
// compiler.
GccDiscriminator DecodeGccDiscriminator(uint32_t bits, int release);

// The name that a symbol's function had when the reader of `gcov_version`
// applied the profile, which is before it clones and splits functions.
std::string_view NameBeforeCloning(std::string_view symbol,
                                   uint32_t gcov_version);
// Whether `symbol` names the rare blocks of a function, to which it jumps.
bool IsColdPart(std::string_view symbol);
// Whether `symbol` names the body of a function whose first test was split off
// to be inlined.
bool IsSplitBody(std::string_view symbol);
// Whether a mangled name may be that of a constructor or destructor.
bool MayBeStructor(std::string_view symbol);

// g++ gives a local function no linkage name. Of the symbols at its address,
// this is that of the function that DWARF calls `plain`. Null if there is none.
const char* SymbolOfLocal(std::span<const CodeSymbol> symbols,
                          std::string_view plain);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_GCC_H_
