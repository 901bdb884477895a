#include "generate/estimate.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/call_estimate.h"
#include "generate/flow_fit.h"
#include "generate/flow_graph.h"

#include "/work/scratch/loop/old.inc"
#define T(name, value) ([]{ static const double v = getenv("T_" #name) ? atof(getenv("T_" #name)) : value; return v; }())
namespace slimprof::internal::generate {
namespace {

// A block's arc leads from its first node to the next.
uint32_t NodeOf(uint32_t block, bool is_left) {
  if (block == FlowGraph::kCaller) return 0;
  if (block == FlowGraph::kJumpTable) return 1;
  return (2 * block) + (is_left ? 3 : 2);
}

// The flows of the blocks, and then of the edges.
std::vector<double> FitFunction(const FlowGraph& graph,
                                std::span<const double> samples) {
  std::vector<Arc> arcs;
  for (uint32_t i = 0; i < graph.blocks.size(); ++i) {
    const FlowGraph::Block& block = graph.blocks[i];
    const double cost = T(first,.3) + block.instructions - 1 + T(mem,1) * block.memory_accesses;
    arcs.push_back({NodeOf(i, false), NodeOf(i, true), samples[i] + T(eps,.03), cost,
                    T(k,1) * std::pow(cost, T(gam,1))});
  }
  for (const FlowGraph::Edge& edge : graph.edges) {
    Arc arc = edge.is_guess ? Arc{0, 0, T(geps,.001), T(gc,1), T(gk,.5)} : Arc{0,0,T(eeps,.02),T(ecost,.05),T(ek,.1)};
    arc.from = NodeOf(edge.from, true);
    arc.to = NodeOf(edge.to, false);
    arcs.push_back(arc);
  }
  std::vector<double> flows = FitFlow((2 * graph.blocks.size()) + 2, arcs);
  double real = 0, all = 0;
  for (double n : samples) real += n;
  for (const Arc& arc : arcs) all += arc.samples;
  if (T(shrink,1)>0) for (double& flow : flows) flow *= real / all;
  if (getenv("T_gt")) for (double n : samples) if (n > .5 && n < 1.5) fprintf(stderr, "ONE\n");
  return flows;
}

class Estimator {
 public:
  Estimator(program::Program& program, double weight, Counts& counts)
      : program_(program), weight_(weight), counts_(counts) {}

  void Run() {
    std::vector<std::pair<const program::Function*, std::vector<Count>>> sampled;
    HashMap<const program::Function*, size_t> places;
    for (const Count& sample : std::exchange(counts_.ranges, {})) {
      const program::Function* const function =
          program_.functions().FunctionAt(sample.from);
      const auto [place, is_new] = places.try_emplace(function, sampled.size());
      if (is_new) sampled.push_back({function, {}});
      sampled[place->second].second.push_back(sample);
    }
    for (const auto& [function, samples] : sampled) {
      AddFunction(function == nullptr
                      ? FlowGraph()
                      : FindFlowGraph(function->ranges, program_.image(),
                                      program_.code()),
                  samples);
    }
    for (Count& call : counts_.stack_calls) {
      const program::Piece* const piece = program_.functions().PieceAt(call.to);
      call.to = piece == nullptr ? kOutside : piece->range.begin;
    }
    counts_.Normalise();
    counts_.branches =
        EstimateCalls(entries_, sites_, std::exchange(counts_.stack_calls, {}));
  }

 private:
  uint64_t ToCount(double flow) const {
    if (flow < T(cut,0)) return 0;
    const double count = std::round(T(scale,64) * weight_ * flow);
    return count < 0x1p64 ? static_cast<uint64_t>(count) : kMaxCount;
  }

  void AddFunction(const FlowGraph& graph, std::span<const Count> samples) {
    const size_t blocks = graph.blocks.size();
    std::vector<double> of_block(blocks);
    for (const Count& sample : samples) {
      const double number = static_cast<double>(sample.count) / weight_;
      if (const uint32_t block = graph.BlockAt(sample.from); block < blocks) {
        of_block[block] += number;
      } else {
        counts_.ranges.push_back(
            {kNoContext, sample.from, sample.from, ToCount(number)});
      }
    }
    const std::vector<double> flows = FitFunction(graph, of_block);
    for (size_t i = 0; i < blocks; ++i) {
      const uint64_t count =
          std::max<uint64_t>(ToCount(flows[i]), of_block[i] > 0 ? 1 : 0);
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

  program::Program& program_;
  double weight_;  // The mean of the samples'.
  Counts& counts_;
  std::vector<Count> entries_;
  std::vector<Count> sites_;
};

}  // namespace

void EstimateCounts(uint64_t samples, program::Program& program,
                    Counts& counts) {
  if (T(old,0)>0) { counts.ranges = SpreadOverBlocks(counts.ranges, program); return; }
  WideSum weighted = 0;
  for (const Count& sample : counts.ranges) weighted += sample.count;
  if (weighted != 0) Estimator(program, Share(weighted, samples), counts).Run();
}

}  // namespace slimprof::internal::generate
