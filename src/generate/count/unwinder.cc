#include "generate/count/unwinder.h"

#include <algorithm>
#include <ranges>

#include "generate/scopes.h"
#include "ops/frames.h"

namespace slimprof::internal::generate {
namespace {

using program::Kind;

// Stands for the call site of a return address that follows no call, as after a
// signal.
constexpr Address kNoCall = kOutside - 1;

// These limits keep a worker's tables about the size of the processor's cache.
constexpr size_t kMaxCachedCounts = 40000;
constexpr size_t kMaxCachedStacks = 100000;

}  // namespace

Address Unwinder::CallBefore(Address address) {
  if (address == kOutside) return kOutside;
  const auto [known, is_new] = calls_before_.try_emplace(address, kNoCall);
  if (is_new) {
    const Address before = code_.Previous(address);
    if (before != kOutside && code_.At(before).kind() == Kind::kCall)
      known->second = before;
  }
  return known->second;
}

const program::Function* Unwinder::FunctionAt(Address address) {
  const auto [known, is_new] = functions_.try_emplace(address);
  if (!is_new) return known->second;
  const std::scoped_lock lock(shared_.mutex);
  return known->second = shared_.program.functions().FunctionAt(address);
}

// A function is taken to have no frame in its first two instructions, and in
// the last two up to a return.
bool Unwinder::LacksFrame(Address leaf) {
  if (leaf == kOutside) return false;
  const auto [known, is_new] = lacks_frame_.try_emplace(leaf);
  if (!is_new) return known->second;
  const auto returns = [this](Address at) {
    return at < shared_.program.image().size() &&
           code_.At(at).kind() == Kind::kReturn;
  };
  const std::scoped_lock lock(shared_.mutex);
  const auto starts_piece = [this](Address at) {
    const program::Piece* const piece = shared_.program.functions().PieceAt(at);
    return piece != nullptr && piece->range.begin == at;
  };
  return known->second =
             returns(leaf) || returns(leaf + code_.At(leaf).size()) ||
             starts_piece(leaf) || starts_piece(code_.Previous(leaf));
}

bool Unwinder::Start(std::span<const Address> stack) {
  callers_.clear();
  is_cut_ = false;
  Address previous = stack[0];
  for (const Address address :
       stack.subspan(1, std::min(stack.size() - 1, kMaxContextFrames))) {
    if (std::exchange(previous, address) == kOutside && address == kOutside)
      continue;
    const Address call = CallBefore(address);
    is_cut_ = call == kNoCall;
    if (is_cut_) break;
    callers_.push_back(call);
  }
  if (!callers_.empty() && callers_.back() == kOutside) callers_.pop_back();
  return !LacksFrame(stack[0]);
}

std::span<const CodeBranch> Unwinder::CallsOf(std::span<const Address> stack) {
  calls_.clear();
  Address callee = LacksFrame(stack[0]) ? kOutside : stack[0];
  for (size_t i = 1; i < stack.size(); ++i) {
    const Address call = CallBefore(stack[i]);
    if (call == kNoCall) {
      // Below the kernel's frames stands the instruction that it interrupted.
      if (stack[i - 1] != kOutside) break;
      callee = LacksFrame(stack[i]) ? kOutside : stack[i];
      continue;
    }
    if (call != kOutside && callee != kOutside)
      calls_.push_back({call, callee});
    callee = call;
  }
  std::ranges::sort(calls_);
  calls_.erase(std::ranges::unique(calls_).begin(), calls_.end());
  return calls_;
}

Unwinder::StackId Unwinder::Push(StackId callers, Address top) {
  const auto [known, is_new] = stack_ids_.try_emplace(
      {callers, top}, static_cast<StackId>(stacks_.size()));
  if (is_new) stacks_.push_back({callers, top, kNoContext, top == kOutside});
  return known->second;
}

ContextId Unwinder::MakeKey(StackId stack) {
  addresses_.clear();
  for (StackId at = stack; at != 0 && stacks_[at].top != kOutside;
       at = stacks_[at].callers) {
    if (stacks_[at].top != kNoCall)
      addresses_.push_back({NameId{stacks_[at].top}});
  }
  std::ranges::reverse(addresses_);
  ContextId key = kNoContext;
  if (shared_.program.has_probes()) {
    const ContextLimits& limits = shared_.limits;
    RemoveRepeats(limits.max_cycle, addresses_);
    KeepLast(
        std::min({limits.callers, limits.call_addresses, kMaxContextFrames}),
        addresses_);
    const std::scoped_lock lock(shared_.mutex);
    if (!addresses_.empty()) key = Intern(shared_.counts.keys, addresses_);
  } else {
    key = MakeLineKey();
  }
  stacks_[stack].has_key = true;
  return stacks_[stack].key = key;
}

ContextId Unwinder::MakeLineKey() {
  std::unique_lock lock(shared_.mutex);
  frames_.clear();
  size_t before_last = 0;
  for (const ContextFrame& call : addresses_) {
    before_last = frames_.size();
    AppendFrames(shared_.program,
                 shared_.program.functions().PlaceOf(Index(call.name)),
                 frames_);
    if (frames_.size() == before_last) return kNoContext;
  }
  const bool was_inlined = frames_.size() > before_last + 1;
  lock.unlock();
  FinishContext(shared_.limits, frames_);
  lock.lock();
  Counts& counts = shared_.counts;
  const ContextId key = Intern(counts.keys, frames_);
  counts.inlined.resize(counts.keys.size());
  if (was_inlined) counts.inlined[Index(key)] = true;
  return key;
}

void Unwinder::FindInlineBoundaries(Address first, Address last) {
  const std::scoped_lock lock(shared_.mutex);
  program::Program& program = shared_.program;
  const auto call_of = [&program](ContextId id) {
    const ContextTrie::Vertex vertex = program.debug().scopes().vertex(id);
    return std::pair(vertex.parent, vertex.call_site);
  };
  Address before = kOutside;
  ContextId previous = kNoContext;
  code_.ForEach({first, last + 1}, [&](Address at, program::Instruction) {
    const ContextId scope = program.functions().PlaceOf(at).scope;
    if (before != kOutside && (scope == kNoContext || previous == kNoContext ||
                               call_of(scope) != call_of(previous)))
      inline_boundaries_.emplace(at, before);
    before = at;
    previous = scope;
    return true;
  });
}

const Unwinder::InlineRanges& Unwinder::SplitByInlining(Address from,
                                                        Address to) {
  const auto [known, is_new] = inline_ranges_.try_emplace({from, to});
  InlineRanges& split = known->second;
  if (!is_new) return split;
  scanned_.Cover(from, to, [this](Address first, Address last) {
    FindInlineBoundaries(first, last);
  });
  for (auto next = inline_boundaries_.upper_bound(from);
       next != inline_boundaries_.end() && next->first <= to; ++next)
    split.emplace_back(std::exchange(from, next->first), next->second);
  split.emplace_back(from, to);
  return split;
}

void Unwinder::AddRange(StackId callers, Address from, Address to,
                        uint64_t weight) {
  if (shared_.program.has_probes())
    return ranges_.Add(Index(KeyOf(callers)), from, to, weight);
  for (const auto& [first, last] : SplitByInlining(from, to))
    ranges_.Add(Index(KeyOf(Push(callers, first))), first, last, weight);
}

void Unwinder::Unwind(std::span<const CodeBranch> branches, uint64_t weight,
                      SampleTally& tally) {
  if (stacks_.empty() || stacks_.size() > kMaxCachedStacks) {
    stacks_.assign(1, {0, kOutside, kNoContext, true});
    stack_ids_.clear();
  }
  StackId callers = 0;
  for (const Address call : std::views::reverse(callers_))
    callers = Push(callers, call);
  size_t returns_undone = 0;
  bool is_tallied = is_cut_;
  if (is_cut_) tally.cut_stacks += weight;
  bool broken = false;
  for (size_t i = 0; i < branches.size(); ++i) {
    const auto [from, to] = branches[i];
    if (const Address end = i == 0 ? kOutside : branches[i - 1].from;
        i > 0 && (to != kOutside || end != kOutside)) {
      const bool valid =
          to != kOutside && end != kOutside && code_.IsStraight(to, end);
      tally.ranges += weight;
      if (valid) AddRange(callers, to, end, weight);
      if (!valid) tally.bad_ranges += weight;
      broken |= !valid;
    }
    const Kind kind = from == kOutside ? Kind::kNotCode : code_.At(from).kind();
    if (broken) {
      callers = 0;
    } else if (kind == Kind::kCall ||
               (from == kOutside && CallBefore(to) == kNoCall)) {
      const bool matches = callers != 0 && stacks_[callers].top == from;
      if (returns_undone == 0 && kind == Kind::kCall && to != kOutside &&
          !std::exchange(is_tallied, true))
        (matches ? tally.whole_stacks : tally.cut_stacks) += weight;
      if (matches) callers = stacks_[callers].callers;
      if (matches && returns_undone > 0) --returns_undone;
    } else if (kind == Kind::kReturn || from == kOutside) {
      callers = Push(callers, CallBefore(to));
      ++returns_undone;
    }
    if (to == kOutside) continue;
    const ContextId key = from == kOutside ? kNoContext
                          : shared_.program.has_probes()
                              ? KeyOf(callers)
                              : KeyOf(Push(callers, from));
    branches_.Add(Index(key), from, to, weight);
  }
  if (std::max(ranges_.size(), branches_.size()) > kMaxCachedCounts) Flush();
}

void Unwinder::Flush() {
  const std::scoped_lock lock(shared_.mutex);
  ranges_.MoveInto(shared_.ranges);
  branches_.MoveInto(shared_.branches);
}

}  // namespace slimprof::internal::generate
