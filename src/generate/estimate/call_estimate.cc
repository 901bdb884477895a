#include "generate/estimate/call_estimate.h"

#include <algorithm>

#include "base/hash_table.h"

namespace slimprof::internal::generate {
namespace {

struct Callee {
  // A stack lacks the caller of a function without a frame, and shows the call
  // before that. Then the direct calls of the function are on no stack.
  bool hides_its_callers() const {
    return direct_samples == 0 && 4 * direct > entries;
  }

  uint64_t entries;
  WideSum direct = 0;
  WideSum samples = 0;         // The stacks that show it called.
  WideSum direct_samples = 0;  // Those that show a direct call.
  WideSum claimed = 0;         // By all calls.
  uint64_t given = 0;
};

struct Site {
  Address target;
  uint64_t count;
  uint64_t samples = 0;  // The stacks that show it, if it is direct.
  WideSum claimed = 0;   // For its targets, if it is indirect.
};

uint64_t PartOf(uint64_t count, WideSum part, WideSum whole) {
  if (part >= whole) return count;
  return static_cast<uint64_t>(static_cast<double>(count) *
                               std::min(Share(part, whole), 1 - 0x1p-53));
}

}  // namespace

std::vector<Count> EstimateCalls(std::span<const Count> entries,
                                 std::span<const Count> sites,
                                 std::span<const Count> stacks, uint64_t thin) {
  HashMap<Address, Callee> callees;
  for (const Count& entry : entries)
    callees.try_emplace(entry.to, Callee{entry.count});
  HashMap<Address, Site> site_at;
  std::vector<Count> calls;
  for (const Count& site : sites) {
    site_at.try_emplace(site.from, Site{site.to, site.count});
    // A function without samples gets no profile, and so is not taken for cold.
    if (!callees.contains(site.to)) continue;
    callees.at(site.to).direct += site.count;
    calls.push_back(site);
  }

  std::vector<Count> indirect;
  for (const Count& stack : stacks) {
    const auto callee = callees.find(stack.to);
    if (callee == callees.end()) continue;
    callee->second.samples += stack.count;
    const auto site = site_at.find(stack.from);
    if (site == site_at.end()) continue;
    if (site->second.target == stack.to) {
      callee->second.direct_samples += stack.count;
      site->second.samples = stack.count;
    }
    if (site->second.target == kOutside) indirect.push_back(stack);
  }
  // Stacks tell time. A function is taken to need the same for every caller.
  for (Count& call : calls) {
    const Callee& callee = callees.at(call.to);
    const uint64_t samples = site_at.at(call.from).samples;
    if (call.count >= thin || samples == 0) continue;
    call.count = std::min(
        PartOf(Saturate(callee.direct), samples, callee.direct_samples), thin);
    call.count =
        std::min(call.count, PartOf(callee.entries, samples, callee.samples));
  }
  for (Count& call : indirect) {
    const Callee& callee = callees.at(call.to);
    call.count = callee.hides_its_callers()
                     ? 0
                     : PartOf(callee.entries, call.count, callee.samples);
    site_at.at(call.from).claimed += call.count;
  }
  for (Count& call : indirect) {
    const Site& site = site_at.at(call.from);
    call.count = PartOf(call.count, site.count, site.claimed);
    calls.push_back(call);
  }

  // A function's own estimate wins, since its blocks must agree with it.
  for (const Count& call : calls) callees.at(call.to).claimed += call.count;
  for (Count& call : calls) {
    Callee& callee = callees.at(call.to);
    call.count = std::min(PartOf(call.count, callee.entries, callee.claimed),
                          callee.entries - callee.given);
    callee.given += call.count;
  }
  for (const Count& entry : entries) {
    calls.push_back({kNoContext, kOutside, entry.to,
                     entry.count - callees.at(entry.to).given});
  }
  std::erase_if(calls, [](const Count& call) { return call.count == 0; });
  return calls;
}

}  // namespace slimprof::internal::generate
