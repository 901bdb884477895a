#ifndef SLIMPROF_BENCH_SYNTHETIC_PROGRAM_H_
#define SLIMPROF_BENCH_SYNTHETIC_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/random.h"
#include "names/name_table.h"
#include "slimprof/types.h"
#include "synthetic/preset.h"

namespace slimprof::bench {

// The code of an imaginary program, worked out on demand. A routine has the
// same lines and callees wherever it is inlined, which is why real subtrees
// repeat. It inlines only routines of a lower number, and the lowest are the
// most used.
class Program {
 public:
  struct Call {
    LineLocation where;
    uint64_t callee;
  };
  // Its lists are in canonical order.
  struct Routine {
    std::vector<LineLocation> lines;
    std::vector<Call> calls;
  };

  Program(const Preset& preset, uint64_t seed);

  const Preset& preset() const { return preset_; }
  const std::shared_ptr<const internal::NameTable>& names() const {
    return names_;
  }
  uint64_t TopLevelRoutine(uint64_t function) const { return pool_ + function; }
  internal::NameId NameOf(uint64_t routine) const;
  Routine Describe(uint64_t routine) const;

 private:
  uint64_t PickCallee(Random& random, uint64_t caller) const;
  LineLocation NextLocation(Random& random, LineLocation previous) const;

  Preset preset_;
  uint64_t seed_;
  uint64_t pool_;
  std::shared_ptr<const internal::NameTable> names_;
};

// Below 2^bits, with each number of bits as likely as any other.
uint64_t LogUniform(Random& random, uint64_t bits);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_SYNTHETIC_PROGRAM_H_
