#include "generate/preinline/call_order.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

namespace slimprof::internal::generate {
namespace {

class CallGraphSorter {
 public:
  CallGraphSorter(uint32_t functions, const std::vector<CallEdge>& edges,
                  bool by_weight)
      : edges_(edges),
        by_weight_(by_weight),
        states_(functions),
        is_kept_(edges.size()) {}

  std::vector<uint32_t> Run() {
    for (uint32_t root = 0; root < states_.size(); ++root) {
      if (states_[root].found == 0) Search(root);
    }
    std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  struct State {
    // For Tarjan's algorithm. `found` counts from 1.
    uint32_t found = 0;
    uint32_t lowest = 0;
    uint32_t component = 0;  // The `found` of its root, once that is complete.
    // For the order within a component. `tree` is a parent in a union-find
    // forest.
    uint32_t tree = 0;
    uint32_t kept_callers = 0;
    bool queued = false;
  };

  std::span<const CallEdge> CallsOf(uint32_t caller) const {
    return std::ranges::equal_range(edges_, caller, {}, &CallEdge::caller);
  }

  // The depth-first search has its own stack, since a chain of calls may be as
  // long as the program.
  void Search(uint32_t root) {
    std::vector<std::pair<uint32_t, std::span<const CallEdge>>> path;
    const auto enter = [&](uint32_t function) {
      states_[function].found = states_[function].lowest = ++found_;
      open_.push_back(function);
      path.emplace_back(function, CallsOf(function));
    };
    for (enter(root); !path.empty();) {
      auto& [function, calls] = path.back();
      State& state = states_[function];
      if (calls.empty()) {
        if (state.lowest == state.found) Complete(function);
        path.pop_back();
      } else if (const State& callee = states_[calls[0].callee];
                 callee.found == 0) {
        enter(calls[0].callee);
      } else {
        if (callee.component == 0)
          state.lowest = std::min(state.lowest, callee.lowest);
        calls = calls.subspan(1);
      }
    }
  }

  void Complete(uint32_t root) {
    std::vector<uint32_t> members;  // The last found comes first.
    do {
      members.push_back(open_.back());
      open_.pop_back();
      states_[members.back()].component = states_[root].found;
      states_[members.back()].tree = members.back();
    } while (members.back() != root);
    if (by_weight_ && members.size() > 1) members = CalleesFirst(members);
    order_.insert(order_.end(), members.begin(), members.end());
  }

  uint32_t TreeOf(uint32_t function) {
    while (states_[function].tree != function)
      function = states_[function].tree = states_[states_[function].tree].tree;
    return function;
  }

  // Orders the members of a cycle by the calls of its maximum spanning tree.
  std::vector<uint32_t> CalleesFirst(const std::vector<uint32_t>& members) {
    std::vector<const CallEdge*> inside;
    for (const uint32_t member : members) {
      for (const CallEdge& call : CallsOf(member)) {
        if (states_[call.callee].component == states_[member].component)
          inside.push_back(&call);
      }
    }
    std::ranges::stable_sort(inside, std::greater(), &CallEdge::weight);
    for (const CallEdge* call : inside) {
      if (TreeOf(call->caller) == TreeOf(call->callee)) continue;
      states_[TreeOf(call->caller)].tree = TreeOf(call->callee);
      is_kept_[call - edges_.data()] = true;
      ++states_[call->callee].kept_callers;
    }
    std::vector<uint32_t> queue;
    for (const CallEdge* call : inside) {
      State& caller = states_[call->caller];
      if (caller.kept_callers == 0 && !std::exchange(caller.queued, true))
        queue.push_back(call->caller);
    }
    for (size_t next = 0; next < queue.size(); ++next) {
      for (const CallEdge& call : CallsOf(queue[next])) {
        if (is_kept_[&call - edges_.data()] &&
            --states_[call.callee].kept_callers == 0)
          queue.push_back(call.callee);
      }
    }
    std::ranges::reverse(queue);
    return queue;
  }

  const std::vector<CallEdge>& edges_;
  bool by_weight_;
  std::vector<State> states_;
  std::vector<bool> is_kept_;
  uint32_t found_ = 0;
  std::vector<uint32_t> open_;
  std::vector<uint32_t> order_;  // Callees first.
};

}  // namespace

std::vector<uint32_t> TopDownOrder(uint32_t functions,
                                   const std::vector<CallEdge>& edges,
                                   bool by_weight) {
  return CallGraphSorter(functions, edges, by_weight).Run();
}

}  // namespace slimprof::internal::generate
