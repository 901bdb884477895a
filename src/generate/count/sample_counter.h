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
  SampleCounter(SharedUnwindState& shared, bool ignore_stacks)
      : code_(shared.program.code()),
        base_(shared.program.image().base()),
        size_(shared.program.image().size()),
        ignore_stacks_(ignore_stacks),
        unwinder_(shared) {}

  void Add(const trace::Sample& sample, trace::Locator& locator) override;
  void FlushContexts() { unwinder_.Flush(); }

  uint64_t trace_weight = 1;
  SampleTally tally;
  // The branches without a context. Each has the start of the range before it
  // as its tag, so that one count serves for both the range and the branch.
  CountTable range_branches;
  SamplesByEvent by_event;  // The samples without branches.

 private:
  // From a run-time address to the instruction that begins there, or kOutside.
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
  std::vector<CodeBranch> sample_branches_;
  std::vector<Address> stack_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_SAMPLE_COUNTER_H_
