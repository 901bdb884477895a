#include "generate/count/sample_counter.h"

#include <algorithm>

#include "trace/events.h"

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
    ++tally.on_instruction;
    return static_cast<Address>(offset);
  }
  if (instruction.kind() == program::Kind::kInside) ++tally.off_instruction;
  return kOutside;
}

void SampleCounter::TranslateStack(const trace::Sample& sample,
                                   trace::Locator& locator) {
  stack_.clear();
  for (const uint64_t frame : sample.stack)
    stack_.push_back(Translate(frame, locator));
}

bool SampleCounter::BranchesFit() const {
  return !sample_branches_.empty() &&
         std::ranges::all_of(sample_branches_, [this](CodeBranch code_branch) {
           return code_branch.from == kOutside ||
                  code_.At(code_branch.from).kind() != program::Kind::kPlain;
         });
}

void SampleCounter::AddAddress(const trace::Sample& sample, Address address,
                               uint64_t weight, trace::Locator& locator) {
  if (address == kOutside && sample.stack.size() < 2) return;
  const uint32_t event = sample.event_number;
  if (event >= by_event.events.size()) by_event.events.resize(event + 1);
  auto& [base_name, samples] = by_event.events[event];
  if (!base_name) base_name = trace::BaseEventName(sample.event);
  if (address != kOutside) {
    tally.only_address += sample.weight;
    samples += sample.weight;
    by_event.addresses.Add(event, address, 0, weight);
  }
  if (sample.stack.size() < 2) return;
  TranslateStack(sample, locator);
  for (const auto& [from, to] : unwinder_.CallsOf(stack_))
    by_event.stack_calls.Add(event, from, to, weight);
}

void SampleCounter::Add(const trace::Sample& sample, trace::Locator& locator) {
  const uint64_t weight = Saturate(WideSum{sample.weight} * trace_weight);
  const uint64_t on_instruction = tally.on_instruction;
  const uint64_t off_instruction = tally.off_instruction;
  is_contested_ = false;
  sample_branches_.clear();
  for (const trace::Branch branch : sample.branches) {
    const CodeBranch code_branch{Translate(branch.from, locator),
                                 Translate(branch.to, locator)};
    if ((code_branch.from & code_branch.to) != kOutside)
      sample_branches_.push_back(code_branch);
  }
  const Address address =
      sample.branches.empty() ? Translate(sample.ip, locator) : kOutside;
  if (is_contested_) {
    const bool fits = tally.off_instruction == off_instruction && BranchesFit();
    (fits ? tally.contested : tally.uncertain) += sample.weight;
    tally.on_instruction = on_instruction;
    tally.off_instruction = off_instruction;
    if (!fits) return;
  }
  if (sample.branches.empty())
    return AddAddress(sample, address, weight, locator);
  if (sample_branches_.empty()) return;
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
        return unwinder_.Unwind(sample_branches_, weight, tally);
    }
  }
  for (size_t i = 0; i < sample_branches_.size(); ++i) {
    range_branches.Add(
        i + 1 < sample_branches_.size() ? sample_branches_[i + 1].to : kOutside,
        sample_branches_[i].from, sample_branches_[i].to, weight);
  }
}

}  // namespace slimprof::internal::generate
