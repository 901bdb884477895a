// What -profile-correlate=debug-info leaves in a program's DWARF.
#ifndef SLIMPROF_PROGRAM_DWARF_COUNTER_VARIABLES_H_
#define SLIMPROF_PROGRAM_DWARF_COUNTER_VARIABLES_H_

#include <cstdint>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "program/elf_file.h"

namespace slimprof::internal::program {

// The counters of one function, and since LLVM 23 its MC/DC bitmap.
struct CounterVariable {
  std::string_view function;
  uint64_t hash = 0;
  uint64_t address = 0;
  uint64_t counters = 0;
  uint64_t bitmap_address = 0;
  uint64_t bitmap_bits = 0;
};

// Visits the variables in file order, including those that the linker has
// discarded. A function's name is valid only during its visit.
absl::Status ForEachCounterVariable(
    const ElfFile& file, absl::FunctionRef<void(const CounterVariable&)> visit);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_COUNTER_VARIABLES_H_
