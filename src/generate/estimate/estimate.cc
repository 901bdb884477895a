#include "generate/estimate/estimate.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/estimate/call_estimate.h"
#include "generate/estimate/flow_fit.h"
#include "generate/estimate/flow_graph.h"

namespace slimprof::internal::generate {
namespace {

// The count of code that has one sample for each instruction. A compiler takes
// 0 for never, so rare code must not round to it.
constexpr double kScale = 256;
// The samples that a call counts as if stacks show it, but its function has
// none.
constexpr double kOnlyOnStacks = 0.25;

struct BlockSamples {
  double all = 0;
  double most = 0;  // On one instruction.
};

// Node 0 is the caller, and 1 the jump table. Each block has two more.
uint32_t NodeOf(uint32_t block, bool at_its_end) {
  if (block == FlowGraph::kCaller) return 0;
  if (block == FlowGraph::kJumpTable) return 1;
  return (2 * block) + (at_its_end ? 3 : 2);
}

// The constants of both ArcOf() were chosen on the programs of the whole loop
// in bench/results, but for those that are held out.
Arc ArcOf(uint32_t block, uint32_t instructions, BlockSamples samples,
          double in_neighbours) {
  // That a block has no sample does not show that it never ran.
  constexpr double kUnseen = 0.25;
  // A sample is taken after the instruction that was running, so a block's last
  // one gives most of its samples to the next block.
  const double cost = instructions - 0.7;
  // An instruction with nearly all the samples of its block and of the adjacent
  // ones waits for memory. The block then tells no more than one instruction.
  // A tight loop is its own neighbour, so it never counts as stalled.
  const double nearby = samples.all - samples.most + in_neighbours;
  const bool is_stalled = in_neighbours > 0 && samples.most > 32 * (nearby + 5);
  return {NodeOf(block, false), NodeOf(block, true), samples.all + kUnseen,
          cost, 3 * (is_stalled ? std::min(cost, 1.0) : cost)};
}

// An edge has no samples. A made-up fraction of one splits a flow where the
// blocks do not tell how.
Arc ArcOf(const FlowGraph::Edge& edge) {
  const uint32_t from = NodeOf(edge.from, true);
  const uint32_t to = NodeOf(edge.to, false);
  return edge.is_guess ? Arc{from, to, 0.001, 1, 0.5}
                       : Arc{from, to, 0.1, 0.3, 0.3};
}

// The flows of the blocks, and then of the edges.
std::vector<double> FitFunction(const FlowGraph& graph,
                                std::span<const BlockSamples> samples) {
  std::vector<double> in_neighbours(samples.size());
  for (const auto [from, to, is_guess] : graph.edges) {
    if (std::max(from, to) >= samples.size()) continue;
    in_neighbours[from] += samples[to].all;
    in_neighbours[to] += samples[from].all;
  }
  std::vector<Arc> arcs;
  arcs.reserve(graph.blocks.size() + graph.edges.size());
  for (uint32_t i = 0; i < graph.blocks.size(); ++i)
    arcs.push_back(
        ArcOf(i, graph.blocks[i].instructions, samples[i], in_neighbours[i]));
  for (const FlowGraph::Edge& edge : graph.edges) arcs.push_back(ArcOf(edge));
  std::vector<double> flows = FitFlow((2 * graph.blocks.size()) + 2, arcs);
  // The samples that were made up must not make a long function hot.
  double all = 0;
  for (const Arc& arc : arcs) all += arc.samples;
  double real = 0;
  for (const BlockSamples& block : samples) real += block.all;
  for (double& flow : flows) flow *= real / all;
  return flows;
}

class Estimator {
 public:
  Estimator(program::Program& program, double weight, Counts& counts)
      : program_(program), weight_(weight), counts_(counts) {}

  void Run(WideSum all_samples) {
    program::Functions& functions = program_.functions();
    HashMap<const program::Function*, std::vector<Count>> sampled;
    for (const Count& sample : std::exchange(counts_.ranges, {}))
      sampled[functions.FunctionAt(sample.from)].push_back(sample);
    const std::vector<Count> stacks = CallsOnStacks();
    for (const Count& call : stacks) {
      const program::Function* const caller = functions.FunctionAt(call.from);
      if (caller == nullptr) continue;
      std::vector<Count>& samples = sampled[caller];
      if (samples.empty() ||
          (samples.back().count == 0 && samples.back().from != call.from))
        samples.push_back({kNoContext, call.from, call.from, 0});
    }
    for (const auto& [function, samples] : sampled) {
      if (function == nullptr) continue;
      AddFunction(
          FindFlowGraph(function->ranges, program_.image(), program_.code()),
          samples);
    }
    AddUnknownCode(sampled[nullptr], all_samples);
    // Rounding must not follow the order of the hash table.
    std::ranges::sort(sites_, {}, &Count::place);
    counts_.branches = EstimateCalls(entries_, sites_, stacks, ToCount(1));
  }

 private:
  uint64_t ToCount(double flow) const {
    const double count = std::round(kScale * weight_ * flow);
    return count < 0x1p64 ? static_cast<uint64_t>(count) : kMaxCount;
  }

  // A sample with the count 0 stands for a call that only stacks show.
  void AddFunction(const FlowGraph& graph, std::span<const Count> samples) {
    const size_t blocks = graph.blocks.size();
    std::vector<BlockSamples> of_block(blocks);
    for (const Count& sample : samples) {
      const double number = sample.count == 0
                                ? kOnlyOnStacks
                                : static_cast<double>(sample.count) / weight_;
      if (const uint32_t block = graph.BlockAt(sample.from); block < blocks) {
        of_block[block].all += number;
        of_block[block].most = std::max(of_block[block].most, number);
      } else {
        counts_.ranges.push_back(
            {kNoContext, sample.from, sample.from, ToCount(number)});
      }
    }
    const std::vector<double> flows = FitFunction(graph, of_block);
    for (size_t i = 0; i < blocks; ++i) {
      const uint64_t count =
          std::max<uint64_t>(ToCount(flows[i]), of_block[i].all > 0 ? 1 : 0);
      if (count == 0) continue;
      counts_.ranges.push_back(
          {kNoContext, graph.blocks[i].begin, graph.blocks[i].last, count});
    }
    for (size_t i = 0; i < graph.edges.size(); ++i) {
      const FlowGraph::Edge& edge = graph.edges[i];
      if (edge.from != FlowGraph::kCaller || edge.is_guess) continue;
      entries_.push_back({kNoContext, kOutside, graph.blocks[edge.to].begin,
                          std::max<uint64_t>(ToCount(flows[blocks + i]), 1)});
    }
    for (const FlowGraph::Call& call : graph.calls) {
      const bool is_jump = call.edge != FlowGraph::kCaller;
      sites_.push_back(
          {kNoContext, call.at, call.target,
           ToCount(flows[is_jump ? blocks + call.edge : call.block])});
    }
  }

  // Code of no known function has no blocks. It keeps its share of the samples,
  // which a warning tells.
  void AddUnknownCode(std::span<const Count> samples, WideSum all_samples) {
    WideSum known_samples = all_samples;
    for (const Count& sample : samples) known_samples -= sample.count;
    WideSum known_counts = 0;
    for (const Count& range : counts_.ranges) known_counts += range.count;
    const double per_sample =
        known_counts == 0
            ? 1 / weight_
            : Share(known_counts, known_samples) / (kScale * weight_);
    for (const Count& sample : samples) {
      const double flow = per_sample * static_cast<double>(sample.count);
      counts_.ranges.push_back({kNoContext, sample.from, sample.from,
                                std::max<uint64_t>(ToCount(flow), 1)});
    }
  }

  // The calls that stacks show, each with the entry of its callee as target.
  std::vector<Count> CallsOnStacks() {
    Counts calls;
    for (Count call : counts_.stack_calls) {
      const program::Piece* const piece = program_.functions().PieceAt(call.to);
      if (piece == nullptr) continue;
      call.to = piece->range.begin;
      calls.stack_calls.push_back(call);
    }
    calls.Normalise();
    return std::move(calls.stack_calls);
  }

  program::Program& program_;
  double weight_;  // The mean weight of a sample.
  Counts& counts_;
  std::vector<Count> entries_;
  std::vector<Count> sites_;
};

}  // namespace

void EstimateCounts(uint64_t samples, program::Program& program,
                    Counts& counts) {
  counts.Normalise();
  WideSum weighted = 0;
  for (const Count& sample : counts.ranges) weighted += sample.count;
  if (weighted != 0)
    Estimator(program, Share(weighted, samples), counts).Run(weighted);
}

}  // namespace slimprof::internal::generate
