#include "generate/estimate/implied_runs.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <memory_resource>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/estimate/flow_graph.h"

namespace slimprof::internal::generate {
namespace {

using BlockSet = std::pmr::vector<bool>;  // Indexed by block.

// By block, whether a range of the context `key` with at least the count
// `least` covers it.
BlockSet BlocksThatRan(const FlowGraph& graph, const Counts& counts,
                       ContextId key, uint64_t least = 1) {
  BlockSet ran(graph.blocks.size(), false, graph.memory);
  for (size_t i = 0; i < ran.size(); ++i) {
    const FlowGraph::Block& block = graph.blocks[i];
    for (auto range = std::ranges::lower_bound(
             counts.ranges, std::tuple(key, block.begin, Address{0}), {},
             &Count::place);
         range != counts.ranges.end() && range->key == key &&
         range->from <= block.last;
         ++range) {
      for (size_t j = i; range->count >= least && j < ran.size() &&
                         graph.blocks[j].begin <= range->to;
           ++j)
        ran[j] = true;
    }
  }
  return ran;
}

enum class From : uint8_t { kEntry, kExit };

// By block, whether it is on a path between `start` and one of `goals`. Each
// path passes the fewest blocks that are not among those that `ran`. Without
// any goal, there is one path through the whole function. From the exit, a path
// begins at a call such as abort() only if no return serves.
BlockSet FindPaths(const FlowGraph& graph, From start, const BlockSet& goals,
                   const BlockSet& ran) {
  const auto blocks = static_cast<uint32_t>(graph.blocks.size());
  const uint32_t table = blocks;
  const uint32_t sink = blocks + 1;
  const uint32_t dead_end = blocks + 2;
  const uint32_t source = blocks + 3;
  const auto node = [table](uint32_t block, uint32_t caller) {
    if (block == FlowGraph::kCaller) return caller;
    return block == FlowGraph::kJumpTable ? table : block;
  };
  std::pmr::vector<std::pmr::vector<uint32_t>> next(source + 1, graph.memory);
  for (auto [from, to, is_guess] : graph.edges) {
    uint32_t root = source;
    if (start == From::kExit) {
      if (from < blocks && graph.blocks[from].is_dead_end) root = dead_end;
      std::swap(from, to);
    }
    if (!is_guess) next[node(from, root)].push_back(node(to, sink));
  }
  const bool has_goals = std::ranges::count(goals, true) != 0;

  // A node that is not reached counts as a successor of the source.
  std::pmr::vector<uint32_t> before(source + 1, source, graph.memory);
  BlockSet reached(source + 1, false, graph.memory);
  for (const uint32_t root : {source, dead_end}) {
    for (std::pmr::deque<uint32_t> open({root}, graph.memory); !open.empty();) {
      const uint32_t from = open.front();
      open.pop_front();
      for (const uint32_t to : next[from]) {
        if (reached[to]) continue;
        reached[to] = true;
        before[to] = from;
        open.insert(to < blocks && ran[to] ? open.begin() : open.end(), to);
      }
    }
  }
  BlockSet on_path(source + 1, false, graph.memory);
  for (uint32_t end = 0; end < source; ++end) {
    const bool is_goal = end < blocks ? goals[end] : end == sink && !has_goals;
    for (uint32_t at = end; is_goal && !on_path[at]; at = before[at])
      on_path[at] = true;
  }
  on_path.resize(blocks);
  return on_path;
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

std::vector<Count> FindGapsForGcc(program::Program& program,
                                  const Counts& counts) {
  program::Functions& functions = program.functions();
  std::vector<const program::Function*> open;
  HashSet<const program::Function*> seen;
  seen.insert(nullptr);
  for (const Count& range : counts.ranges) {
    const auto* const function = functions.FunctionAt(range.from);
    if (range.count != 0 && seen.insert(function).second)
      open.push_back(function);
  }
  const program::Function* const main =
      open.empty() ? nullptr : FindMain(program);
  const HashSet<Address> from_main =
      FindCallsFrom(main, WithoutCallers(open, counts, functions), program);
  if (seen.insert(main).second) open.push_back(main);
  std::vector<Count> gaps;
  while (!open.empty()) {
    const FlowGraph graph =
        FindFlowGraph(open.back()->ranges, program.image(), program.code());
    open.pop_back();
    const BlockSet ran = BlocksThatRan(graph, counts, kNoContext);
    BlockSet goals = ran;
    for (const FlowGraph::Call& call : graph.calls) {
      if (from_main.contains(call.at)) goals[call.block] = true;
    }
    const BlockSet on_path = FindPaths(graph, From::kEntry, goals, goals);
    for (size_t i = 0; i < ran.size(); ++i) {
      if (ran[i] || !on_path[i]) continue;
      gaps.push_back(
          {kNoContext, graph.blocks[i].begin, graph.blocks[i].last, 1});
    }
    for (const FlowGraph::Call& call : graph.calls) {
      if (!on_path[call.block] || call.target == kOutside) continue;
      const auto* const callee = functions.FunctionAt(call.target);
      if (seen.insert(callee).second) open.push_back(callee);
    }
  }
  return gaps;
}

// Whether a path takes a conditional branch that no sample saw it take.
bool HasUnseenBranch(const FlowGraph& graph, const BlockSet& on_path,
                     const BlockSet& ran) {
  std::pmr::vector<uint32_t> successors(ran.size(), graph.memory);
  for (const auto [from, to, is_guess] : graph.edges) {
    if (from < ran.size() && !is_guess) ++successors[from];
  }
  return std::ranges::any_of(graph.edges, [&](const FlowGraph::Edge& edge) {
    const auto [from, to, is_guess] = edge;
    return std::max(from, to) < ran.size() && successors[from] > 1 &&
           on_path[from] && on_path[to] && !(ran[from] && ran[to]);
  });
}

std::vector<Count> FindGapsForLlvm(program::Program& program,
                                   const Counts& counts) {
  // Hot is a thousandth of all. Colder code costs little even if it is
  // optimised for size, and keeps llvm-profgen's counts.
  WideSum all = 0;
  for (const Count& range : counts.ranges) all += range.count;
  const uint64_t hot = std::max<uint64_t>(Saturate(all / 1000), 100);
  HashSet<std::pair<ContextId, const program::Function*>> seen;
  std::vector<Count> gaps;
  for (const auto [key, from, to, count] : counts.ranges) {
    if (count < hot) continue;
    const auto* const function = program.functions().FunctionAt(from);
    if (function == nullptr || !seen.emplace(key, function).second) continue;
    // The graph and its paths are hundreds of short lists, which end together.
    std::array<std::byte, size_t{128} << 10> buffer;
    std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
    const FlowGraph graph = FindFlowGraph(function->ranges, program.image(),
                                          program.code(), &memory);
    const BlockSet ran = BlocksThatRan(graph, counts, key);
    const BlockSet goals = BlocksThatRan(graph, counts, key, hot);
    const BlockSet in = FindPaths(graph, From::kEntry, goals, ran);
    if (!HasUnseenBranch(graph, in, ran)) continue;
    // Clang keeps a count only if the flow can go on to a return.
    const BlockSet out = FindPaths(graph, From::kExit, goals, ran);
    for (size_t i = 0; i < ran.size(); ++i) {
      if (!ran[i] && (in[i] || out[i]))
        gaps.push_back({key, graph.blocks[i].begin, graph.blocks[i].last, 1});
    }
  }
  return gaps;
}

}  // namespace

void AddImpliedRuns(program::Program& program, Counts& counts) {
  // A context of lines has one inlined scope, and so only parts of a path.
  if (counts.has_contexts && !program.has_probes()) return;
  const std::vector<Count> gaps = program.gcov_version() != 0
                                      ? FindGapsForGcc(program, counts)
                                      : FindGapsForLlvm(program, counts);
  counts.ranges.insert(counts.ranges.end(), gaps.begin(), gaps.end());
  if (!gaps.empty()) counts.Normalise();
}

}  // namespace slimprof::internal::generate
