// Identical code folding leaves one copy of functions that have the same code.
// lld and mold then erase the addresses from the entries of the others, and
// only their symbols and line tables still tell where they are.
#ifndef SLIMPROF_PROGRAM_DWARF_FOLDED_H_
#define SLIMPROF_PROGRAM_DWARF_FOLDED_H_

#include <elfutils/libdw.h>

#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "program/dwarf/units.h"
#include "program/image.h"

namespace slimprof::internal::program {

struct KeptFunction {
  Address start;
  std::string_view name;
};

struct FoldedFunction {
  size_t kept;  // An index into the `kept` of FindFolded().
  Units::Id unit;
  Dwarf_Die entry;
  bool has_addresses;
};

// The functions of other names that the linker has folded into `kept`.
absl::StatusOr<std::vector<FoldedFunction>> FindFolded(
    const Image& image, Units& units, std::span<const KeptFunction> kept);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_FOLDED_H_
