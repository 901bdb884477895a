#ifndef SLIMPROF_GENERATE_SAMPLE_COUNTER_H_
#define SLIMPROF_GENERATE_SAMPLE_COUNTER_H_

#include <cstdint>
#include <vector>

#include "generate/count_table.h"
#include "generate/unwinder.h"
#include "trace/trace.h"

namespace slimprof::internal::generate {

// Samples with their weights, by what they have of the binary.
struct SampleTally {
  void Add(const SampleTally& other);

  WideSum with_stack = 0;  // And branches.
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

// Counts the samples of one thread.
class alignas(128) SampleCounter final : public trace::SampleSink {
 public:
  SampleCounter(Unwinding& shared, bool ignore_stacks)
      : code_(shared.program.code()),
        base_(shared.program.image().base()),
        size_(shared.program.image().size()),
        ignore_stacks_(ignore_stacks),
        unwinder_(shared) {}

  void Add(const trace::Sample& sample, trace::Locator& locator) override;
  void FlushContexts() { unwinder_.Flush(); }

  uint64_t trace_weight = 1;
  SampleTally tally;
  // Without contexts: each branch, by where the range before it began. One
  // count then serves for both.
  CountTable steps;
  CountTable addresses;    // Of the samples without branches, as `from`.
  CountTable stack_calls;  // Of the same samples.

 private:
  Address Translate(uint64_t address, trace::Locator& locator);
  void TranslateStack(const trace::Sample& sample, trace::Locator& locator);
  bool BranchesFit() const;

  const program::Code& code_;
  uint64_t base_;
  Address size_;
  bool ignore_stacks_;
  Unwinder unwinder_;
  bool is_contested_ = false;  // Of the current sample.
  std::vector<Jump> jumps_;
  std::vector<Address> stack_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_SAMPLE_COUNTER_H_
