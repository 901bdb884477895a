#include "generate/implied_runs.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/flow_graph.h"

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
  while (!open.empty()) {
    const FlowGraph graph =
        FindFlowGraph(open.back()->ranges, program.image(), program.code());
    open.pop_back();
    std::vector<bool> ran;
    ran.reserve(graph.blocks.size());
    for (const auto& block : graph.blocks) ran.push_back(has_count(block));
    const std::vector<bool> on_way = FindWays(graph, ran);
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
