#ifndef SLIMPROF_PROGRAM_DWARF_CLOSURES_H_
#define SLIMPROF_PROGRAM_DWARF_CLOSURES_H_

#include <elfutils/libdw.h>

#include "base/hash_table.h"

namespace slimprof::internal::program {

// g++ does not say where a lambda's operator() is declared, though it counts
// lines from there. The class of the closure has that place.
class Closures {
 public:
  // The entry that has the file and line of `function`: itself, or its class.
  Dwarf_Die Declaring(Dwarf_Die function);

 private:
  void Index(Dwarf_Die& member);

  HashSet<const Dwarf_CU*> indexed_;
  HashMap<const void*, Dwarf_Die> classes_;  // By artificial member.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_CLOSURES_H_
