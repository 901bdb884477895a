#ifndef SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_
#define SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_

#include <cstdint>

#include "base/counts.h"

namespace slimprof::internal::generate {

// What became of the samples of the binary, with their weights.
struct SampleTally {
  void Add(const SampleTally& other) {
    for (const auto figure :
         {&SampleTally::with_stack, &SampleTally::late_stack,
          &SampleTally::in_prologue, &SampleTally::without_stack,
          &SampleTally::only_address, &SampleTally::contested,
          &SampleTally::uncertain, &SampleTally::leaf_outside,
          &SampleTally::ranges, &SampleTally::bad_ranges,
          &SampleTally::whole_stacks, &SampleTally::cut_stacks})
      this->*figure += other.*figure;
    on_instruction += other.on_instruction;
    off_instruction += other.off_instruction;
  }
  // The samples whose branches have been counted.
  WideSum WithBranches() const {
    return with_stack + late_stack + without_stack;
  }

  // Each sample with branches is in one of these four. A late stack was taken
  // when the program had gone on to another function.
  WideSum with_stack = 0;
  WideSum late_stack = 0;
  WideSum in_prologue = 0;
  WideSum without_stack = 0;
  WideSum only_address = 0;  // Samples without branches.
  // Samples at addresses that another program has too. The contested ones have
  // branches that fit the binary, and the uncertain ones are left out.
  WideSum contested = 0;
  WideSum uncertain = 0;
  // Stacks whose leaf is outside the binary, though the newest branch led in.
  WideSum leaf_outside = 0;
  // Stacks that a call among the branches confirmed, and stacks that are cut or
  // that such a call contradicted.
  WideSum whole_stacks = 0;
  WideSum cut_stacks = 0;
  // Ranges between two branches, and those that cannot have run straight.
  WideSum ranges = 0;
  WideSum bad_ranges = 0;
  // Addresses in the binary's code that begin an instruction, and that do not.
  // These have no weights.
  uint64_t on_instruction = 0;
  uint64_t off_instruction = 0;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_
