// Identical code folding leaves one copy of functions that have the same code.
// lld and mold then erase the addresses from the entries of the others, and
// only their symbols and line tables still tell where they are.
#ifndef SLIMPROF_PROGRAM_DWARF_FOLDED_H_
#define SLIMPROF_PROGRAM_DWARF_FOLDED_H_

#include <elfutils/libdw.h>

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "program/dwarf/units.h"
#include "program/image.h"

namespace slimprof::internal::program {

struct KeptFunction {
  Address start;
  std::string_view name;
};

// Visits each function of another name that the linker has folded into
// `kept[index]`. `has_addresses` tells whether its entries still have theirs.
absl::Status ForEachFolded(
    const Image& image, Units& units, std::span<const KeptFunction> kept,
    absl::FunctionRef<absl::Status(size_t index, Units::Id, Dwarf_Die&,
                                   bool has_addresses)>
        visit);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_FOLDED_H_
