#ifndef SLIMPROF_GENERATE_COUNT_SAMPLE_COUNTER_H_
#define SLIMPROF_GENERATE_COUNT_SAMPLE_COUNTER_H_

#include <cstdint>
#include <vector>

#include "generate/count/address_samples.h"
#include "generate/count/count_table.h"
#include "generate/count/sample_tally.h"
#include "generate/count/unwinder.h"
#include "trace/trace.h"

namespace slimprof::internal::generate {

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
  // The samples without branches of the current trace. The counts of one of
  // their events then move to the two tables below.
  AddressSamples by_event;
  CountTable addresses;    // Of the samples without branches, as `from`.
  CountTable stack_calls;  // Of the same samples.

 private:
  Address Translate(uint64_t address, trace::Locator& locator);
  void TranslateStack(const trace::Sample& sample, trace::Locator& locator);
  bool BranchesFit() const;
  void AddAddress(const trace::Sample& sample, Address address, uint64_t weight,
                  trace::Locator& locator);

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

#endif  // SLIMPROF_GENERATE_COUNT_SAMPLE_COUNTER_H_
