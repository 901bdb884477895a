#include "generate/estimate/implied_runs.h"

#include <algorithm>
#include <deque>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/estimate/flow_graph.h"

namespace slimprof::internal::generate {
namespace {

// The blocks that `ran`, and those on the ways to them that pass the fewest
// others. If none ran, those on such a way back to the caller.
std::vector<bool> FindWays(const FlowGraph& graph, std::vector<bool> ran) {
  const auto blocks = static_cast<uint32_t>(graph.blocks.size());
  const uint32_t table = blocks;
  const uint32_t exit = blocks + 1;
  const uint32_t entry = blocks + 2;
  const auto node = [table](uint32_t block, uint32_t caller) {
    if (block == FlowGraph::kCaller) return caller;
    return block == FlowGraph::kJumpTable ? table : block;
  };
  std::vector<std::vector<uint32_t>> next(entry + 1);
  for (const FlowGraph::Edge& edge : graph.edges) {
    if (!edge.is_guess)
      next[node(edge.from, entry)].push_back(node(edge.to, exit));
  }
  const bool has_samples = std::ranges::count(ran, true) != 0;
  ran.resize(entry + 1);
  ran[exit] = !has_samples;

  // A node that is not reached has no way before it, like the entry.
  std::vector<uint32_t> before(entry + 1, entry);
  std::vector<bool> reached(entry + 1);
  for (std::deque<uint32_t> open = {entry}; !open.empty();) {
    const uint32_t from = open.front();
    open.pop_front();
    for (const uint32_t to : next[from]) {
      if (reached[to]) continue;
      reached[to] = true;
      before[to] = from;
      open.insert(ran[to] ? open.begin() : open.end(), to);
    }
  }
  std::vector<bool> on_way(entry + 1);
  for (uint32_t end = 0; end < entry; ++end) {
    for (uint32_t at = end; ran[end] && !on_way[at]; at = before[at])
      on_way[at] = true;
  }
  return on_way;
}

const program::Function* FindMain(program::Program& program) {
  for (const program::CodeSymbol& symbol : program.image().symbols()) {
    if (std::string_view(symbol.name) == "main")
      return program.functions().FunctionAt(symbol.address);
  }
  return nullptr;
}

// Those of `sampled` that no other function was seen to call.
HashSet<const program::Function*> WithoutCallers(
    std::span<const program::Function* const> sampled, const Counts& counts,
    program::Functions& functions) {
  HashSet<const program::Function*> left(sampled.begin(), sampled.end());
  for (const Count& branch : counts.branches) {
    if (branch.from == kOutside || branch.to == kOutside ||
        functions.FunctionAt(branch.from) == functions.FunctionAt(branch.to))
      continue;
    const program::Piece* const piece = functions.PieceAt(branch.to);
    if (piece != nullptr && piece->range.begin == branch.to)
      left.erase(piece->function);
  }
  return left;
}

// The direct calls on the shortest chains from `main` to `goals`. A goal may be
// called only through pointers, so the search has a limit.
HashSet<Address> FindCallsFrom(const program::Function* main,
                               HashSet<const program::Function*> goals,
                               program::Program& program) {
  constexpr size_t kMostFunctions = 1000;
  struct Link {
    const program::Function* function;
    size_t caller = 0;
    Address call = kOutside;
  };
  HashSet<Address> calls;
  if (main == nullptr) return calls;
  goals.erase(main);
  std::vector<Link> links = {{main}};
  HashSet<const program::Function*> seen;
  seen.insert(main);
  seen.insert(nullptr);
  for (size_t i = 0;
       i < std::min(links.size(), kMostFunctions) && !goals.empty(); ++i) {
    const FlowGraph graph = FindFlowGraph(links[i].function->ranges,
                                          program.image(), program.code());
    for (const FlowGraph::Call& call : graph.calls) {
      if (call.target == kOutside) continue;
      const auto* const callee = program.functions().FunctionAt(call.target);
      if (!seen.insert(callee).second) continue;
      links.push_back({callee, i, call.at});
      if (goals.erase(callee) == 0) continue;
      for (size_t at = links.size() - 1; at != 0; at = links[at].caller)
        calls.insert(links[at].call);
    }
  }
  return calls;
}

}  // namespace

void AddImpliedRuns(program::Program& program, Counts& counts) {
  program::Functions& functions = program.functions();
  std::vector<Stretch> stretches;
  FindStretches(counts.ranges, stretches);
  std::erase_if(stretches, [](const Stretch& s) { return s.count == 0; });
  const auto has_count = [&stretches](const FlowGraph::Block& block) {
    const auto first =
        std::ranges::upper_bound(stretches, block.begin, {},
                                 [](const Stretch& s) { return s.range.end; });
    return first != stretches.end() && first->range.begin <= block.last;
  };

  std::vector<const program::Function*> open;
  HashSet<const program::Function*> seen;
  seen.insert(nullptr);
  for (const Stretch& stretch : stretches) {
    const auto* const function = functions.FunctionAt(stretch.range.begin);
    if (seen.insert(function).second) open.push_back(function);
  }
  const program::Function* const main =
      open.empty() ? nullptr : FindMain(program);
  const HashSet<Address> from_main =
      FindCallsFrom(main, WithoutCallers(open, counts, functions), program);
  if (seen.insert(main).second) open.push_back(main);
  while (!open.empty()) {
    const FlowGraph graph =
        FindFlowGraph(open.back()->ranges, program.image(), program.code());
    open.pop_back();
    std::vector<bool> ran;
    ran.reserve(graph.blocks.size());
    for (const auto& block : graph.blocks) ran.push_back(has_count(block));
    std::vector<bool> ends = ran;
    for (const FlowGraph::Call& call : graph.calls) {
      if (from_main.contains(call.at)) ends[call.block] = true;
    }
    const std::vector<bool> on_way = FindWays(graph, std::move(ends));
    for (size_t i = 0; i < ran.size(); ++i) {
      if (ran[i] || !on_way[i]) continue;
      counts.ranges.push_back(
          {kNoContext, graph.blocks[i].begin, graph.blocks[i].last, 1});
    }
    for (const FlowGraph::Call& call : graph.calls) {
      if (!on_way[call.block] || call.target == kOutside) continue;
      const auto* const callee = functions.FunctionAt(call.target);
      if (seen.insert(callee).second) open.push_back(callee);
    }
  }
  counts.Normalise();
}

}  // namespace slimprof::internal::generate
