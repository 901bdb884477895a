#include "generate/count/sample_counter.h"

#include <algorithm>

namespace slimprof::internal::generate {

inline Address SampleCounter::Translate(uint64_t address,
                                        trace::Locator& locator) {
  const trace::Window& window = locator.Find(address);
  const uint64_t offset = address + window.bias - base_;
  if (!window.in_binary || offset >= size_) return kOutside;
  is_contested_ |= window.contested;
  const program::Instruction instruction =
      code_.At(static_cast<Address>(offset));
  if (instruction.exists()) [[likely]] {
    ++tally.fitting;
    return static_cast<Address>(offset);
  }
  if (instruction.kind() == program::Kind::kInside) ++tally.stray;
  return kOutside;
}

void SampleCounter::TranslateStack(const trace::Sample& sample,
                                   trace::Locator& locator) {
  stack_.clear();
  for (const uint64_t frame : sample.stack)
    stack_.push_back(Translate(frame, locator));
}

bool SampleCounter::BranchesFit() const {
  return !jumps_.empty() && std::ranges::all_of(jumps_, [this](Jump jump) {
    return jump.from == kOutside ||
           code_.At(jump.from).kind() != program::Kind::kPlain;
  });
}

void SampleCounter::AddAddress(const trace::Sample& sample, Address address,
                               uint64_t weight, trace::Locator& locator) {
  if (address == kOutside && sample.stack.size() < 2) return;
  const uint32_t event = by_event.NumberOf(sample.event);
  if (address != kOutside) {
    tally.only_address += sample.weight;
    by_event.samples[event] += sample.weight;
    by_event.addresses.Add(event, address, 0, weight);
  }
  if (sample.stack.size() < 2) return;
  TranslateStack(sample, locator);
  for (const auto& [from, to] : unwinder_.CallsOf(stack_))
    by_event.stack_calls.Add(event, from, to, weight);
}

void SampleCounter::Add(const trace::Sample& sample, trace::Locator& locator) {
  const uint64_t weight = Saturate(WideSum{sample.weight} * trace_weight);
  const uint64_t fitting = tally.fitting;
  const uint64_t stray = tally.stray;
  is_contested_ = false;
  jumps_.clear();
  for (const trace::Branch branch : sample.branches) {
    const Jump jump{Translate(branch.from, locator),
                    Translate(branch.to, locator)};
    if ((jump.from & jump.to) != kOutside) jumps_.push_back(jump);
  }
  const Address address =
      sample.branches.empty() ? Translate(sample.ip, locator) : kOutside;
  if (is_contested_) {
    const bool fits = tally.stray == stray && BranchesFit();
    (fits ? tally.contested : tally.uncertain) += sample.weight;
    tally.fitting = fitting;
    tally.stray = stray;
    if (!fits) return;
  }
  if (sample.branches.empty())
    return AddAddress(sample, address, weight, locator);
  if (jumps_.empty()) return;
  if (sample.stack.empty()) {
    tally.without_stack += sample.weight;
  } else {
    TranslateStack(sample, locator);
    if (!unwinder_.Start(stack_)) {
      tally.in_prologue += sample.weight;
      return;
    }
    const Address newest = Translate(sample.branches[0].to, locator);
    if (!ignore_stacks_ && unwinder_.AreApart(stack_[0], newest)) {
      tally.late_stack += sample.weight;
    } else {
      tally.with_stack += sample.weight;
      if (stack_[0] == kOutside && newest != kOutside)
        tally.leaf_outside += sample.weight;
      if (!ignore_stacks_)
        return unwinder_.Unwind(jumps_, weight, tally.unwinding);
    }
  }
  for (size_t i = 0; i < jumps_.size(); ++i) {
    steps.Add(i + 1 < jumps_.size() ? jumps_[i + 1].to : kOutside,
              jumps_[i].from, jumps_[i].to, weight);
  }
}

}  // namespace slimprof::internal::generate
