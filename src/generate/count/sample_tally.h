#ifndef SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_
#define SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_

#include <cstdint>

#include "base/counts.h"

namespace slimprof::internal::generate {

// These count samples, ranges or calls with their weights.
struct UnwindTally {
  WideSum ranges = 0;
  WideSum bad_ranges = 0;
  // Stacks that a call bore out, and those that are cut or that it
  // contradicted.
  WideSum whole_stacks = 0;
  WideSum cut_stacks = 0;
};

// Samples with their weights, by what they have of the binary.
struct SampleTally {
  void Add(const SampleTally& other) {
    for (const auto figure :
         {&SampleTally::with_stack, &SampleTally::late_stack,
          &SampleTally::in_prologue, &SampleTally::without_stack,
          &SampleTally::only_address, &SampleTally::contested,
          &SampleTally::uncertain, &SampleTally::leaf_outside})
      this->*figure += other.*figure;
    fitting += other.fitting;
    stray += other.stray;
    for (const auto figure :
         {&UnwindTally::ranges, &UnwindTally::bad_ranges,
          &UnwindTally::whole_stacks, &UnwindTally::cut_stacks})
      unwinding.*figure += other.unwinding.*figure;
  }
  // Those whose branches have been counted.
  WideSum WithBranches() const {
    return with_stack + late_stack + without_stack;
  }

  WideSum with_stack = 0;  // And branches.
  // The program had gone on to another function when the stack was taken.
  WideSum late_stack = 0;
  WideSum in_prologue = 0;
  WideSum without_stack = 0;
  WideSum only_address = 0;
  // At contested addresses: those whose branches fit the binary, and the
  // others.
  WideSum contested = 0;
  WideSum uncertain = 0;
  WideSum leaf_outside = 0;  // Though the newest branch led into the binary.
  // Not samples, but addresses in the binary's code: those that begin an
  // instruction, and the others.
  uint64_t fitting = 0;
  uint64_t stray = 0;
  UnwindTally unwinding = {};
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_SAMPLE_TALLY_H_
