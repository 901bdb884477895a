#include "generate/attribute/tail_calls.h"

#include <algorithm>

#include "generate/settings.h"

namespace slimprof::internal::generate {

TailCalls::TailCalls(std::span<const Count> branches, program::Program& program,
                     size_t longest_chain)
    : longest_chain_(longest_chain) {
  HashSet<std::pair<Address, Address>> seen;
  HashSet<Edge> edges;
  for (const Count& branch : branches) {
    if (branch.from == kOutside) continue;
    const program::Instruction source = program.code().At(branch.from);
    const bool is_call = source.kind() == program::Kind::kCall;
    if ((!is_call && source.kind() != program::Kind::kJump &&
         !source.is_indirect_jump()) ||
        !seen.emplace(branch.from, branch.to).second)
      continue;
    const Function from = program.functions().FunctionAt(branch.from);
    const Edge edge = {branch.from, program.functions().FunctionAt(branch.to)};
    if (from == nullptr || edge.second == nullptr || !edges.insert(edge).second)
      continue;
    if (is_call) {
      calls_[branch.from].push_back(edge);
    } else if (from != edge.second) {
      jumps_[from].push_back(edge);
      jumped_to_.insert(edge.second);
    }
  }
}

std::vector<TailCalls::Edge> TailCalls::FindChain(Address call,
                                                  Function callee) const {
  struct Step {
    Edge edge;
    size_t previous;
    size_t jumps;
  };
  std::vector<Step> steps;
  HashSet<Function> reached;
  const auto extend = [&](const auto& edges, auto key, size_t previous,
                          size_t jumps) {
    const auto found = edges.find(key);
    if (found == edges.end() || jumps > longest_chain_) return;
    for (const Edge& edge : found->second) {
      if (reached.insert(edge.second).second)
        steps.push_back({edge, previous, jumps});
    }
  };
  extend(calls_, call, SIZE_MAX, 0);
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].edge.second != callee) {
      extend(jumps_, steps[i].edge.second, i, steps[i].jumps + 1);
      continue;
    }
    std::vector<Edge> chain;
    for (size_t at = i; at != SIZE_MAX; at = steps[at].previous)
      chain.push_back(steps[at].edge);
    std::ranges::reverse(chain);
    return chain;
  }
  return {};
}

std::span<const TailCalls::Edge> TailCalls::JumpsOf(Function function) const {
  const auto found = jumps_.find(function);
  return found == jumps_.end() ? std::span<const Edge>() : found->second;
}

// A second chain leaves the first somewhere, and comes back further on. So this
// looks for such a detour from each place in turn. What an earlier place has
// reached need not be searched again, unless a limit makes fewer steps matter.
bool TailCalls::IsOnlyChain(std::span<const Edge> chain) const {
  HashMap<Function, size_t>
      places;  // The steps after which the chain is there.
  places.reserve(chain.size());
  for (size_t i = 0; i < chain.size(); ++i) places[chain[i].second] = i + 1;
  HashMap<Function, size_t> reached;  // The same for the other functions.
  std::vector<std::pair<Function, size_t>> queue;
  for (size_t place = 0; place < chain.size(); ++place) {
    queue.clear();
    for (const Edge& edge : place == 0 ? std::span(calls_.at(chain[0].first))
                                       : JumpsOf(chain[place - 1].second)) {
      if (edge != chain[place]) queue.emplace_back(edge.second, place + 1);
    }
    for (size_t i = 0; i < queue.size(); ++i) {
      const auto [function, steps] = queue[i];
      if (const auto back = places.find(function); back != places.end()) {
        // The first step is the call, and no jump.
        const size_t jumps = steps - 1 + chain.size() - back->second;
        if (back->second > place && jumps <= longest_chain_) return false;
        continue;
      }
      const auto [known, is_new] = reached.try_emplace(function, steps);
      if (!is_new && (longest_chain_ == kUnlimited || known->second <= steps))
        continue;
      known->second = steps;
      for (const Edge& edge : JumpsOf(function))
        queue.emplace_back(edge.second, steps + 1);
    }
  }
  return true;
}

std::span<const Address> TailCalls::Between(Address call, Function callee) {
  if (!jumped_to_.contains(callee)) return {};
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = chains_.try_emplace({call, callee});
  if (!is_new) return known->second;
  const std::vector<Edge> chain = FindChain(call, callee);
  if (chain.size() > 1 && IsOnlyChain(chain)) {
    for (const Edge& jump : std::span(chain).subspan(1))
      known->second.push_back(jump.first);
  }
  return known->second;
}

}  // namespace slimprof::internal::generate
