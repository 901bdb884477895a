#include "generate/estimate/flow_graph.h"

#include <algorithm>
#include <utility>

#include "program/gcc.h"

namespace slimprof::internal::generate {
namespace {

using program::Address;
using program::Kind;
using program::kOutside;

// The blocks that the caller, the jump table and added blocks reach, along
// edges or against them.
class Reach {
 public:
  Reach(const FlowGraph& graph, bool forward)
      : next_(graph.blocks.size(), graph.memory),
        reached_(graph.blocks.size(), false, graph.memory),
        open_(graph.memory) {
    std::pmr::vector<uint32_t> starts(graph.memory);
    for (const FlowGraph::Edge& edge : graph.edges) {
      const uint32_t from = forward ? edge.from : edge.to;
      const uint32_t to = forward ? edge.to : edge.from;
      if (to < next_.size())
        (from < next_.size() ? next_[from] : starts).push_back(to);
    }
    for (const uint32_t start : starts) Add(start);
  }

  // Returns whether `block` is new.
  bool Add(uint32_t block) {
    if (reached_[block]) return false;
    for (open_.push_back(block); !open_.empty();) {
      const uint32_t at = open_.back();
      open_.pop_back();
      if (reached_[at]) continue;
      reached_[at] = true;
      open_.insert(open_.end(), next_[at].begin(), next_[at].end());
    }
    return true;
  }

 private:
  std::pmr::vector<std::pmr::vector<uint32_t>> next_;
  std::pmr::vector<bool> reached_;
  std::pmr::vector<uint32_t> open_;
};

class GraphFinder {
 public:
  GraphFinder(const program::Image& image, const program::Code& code,
              std::pmr::memory_resource* memory)
      : image_(image), code_(code), graph_{memory} {}

  FlowGraph Run(std::span<const program::AddressRange> unsorted) {
    std::pmr::vector<program::AddressRange> ranges(
        unsorted.begin(), unsorted.end(), graph_.memory);
    std::ranges::sort(ranges, {}, &program::AddressRange::begin);
    Address end = 0;
    for (const program::AddressRange range : ranges) {
      // Folded functions describe the same code.
      if (range.begin < end) continue;
      Decode(range);
      end = range.end;
    }
    std::ranges::sort(targets_);
    FindBlocks();
    for (uint32_t block = 0; block < graph_.blocks.size(); ++block)
      AddEdgesOf(block);
    AddHiddenEdges();
    return std::move(graph_);
  }

 private:
  struct Step {
    bool falls_through() const {
      return instruction.kind() != Kind::kJump &&
             instruction.kind() != Kind::kReturn &&
             !instruction.is_indirect_jump() && !details.is_trap;
    }
    bool is_call() const { return instruction.kind() == Kind::kCall; }
    bool jumps() const {
      return instruction.kind() != Kind::kPlain && !is_call();
    }

    Address at;
    Address range;  // The start of its address range.
    program::Instruction instruction;
    program::Details details;
  };

  void Decode(program::AddressRange range) {
    code_.ForEach(range, [&](Address at, program::Instruction instruction) {
      const Step& step = steps_.emplace_back(
          Step{at, range.begin, instruction, code_.DetailsOf(at)});
      if (step.jumps() && step.details.target)
        targets_.push_back(*step.details.target);
      has_table_ |= instruction.is_indirect_jump();
      return true;
    });
  }

  bool IsTarget(Address address) const {
    return std::ranges::binary_search(targets_, address);
  }

  bool IsEntry(Address address) const {
    return std::ranges::any_of(image_.SymbolsIn({address, address + 1}),
                               [](const program::CodeSymbol& symbol) {
                                 return !program::IsColdPart(symbol.name);
                               });
  }

  // A case of a switch may follow a call that never returns.
  bool EndsBlock(const Step& step) const {
    return step.jumps() || step.details.is_trap ||
           (has_table_ && step.is_call());
  }

  void FindBlocks() {
    for (const Step& step : steps_) {
      const Step* const before = ends_.empty() ? nullptr : ends_.back();
      const bool is_first = before == nullptr || before->range != step.range;
      const bool is_target = IsTarget(step.at);
      if (!is_first && !is_target && !before->falls_through() &&
          step.details.is_padding)
        continue;
      if (is_first || is_target || EndsBlock(*before)) {
        graph_.blocks.push_back({.begin = step.at,
                                 .last = step.at,
                                 .is_entry = is_first && IsEntry(step.at)});
        ends_.emplace_back();
      }
      ends_.back() = &step;
      FlowGraph::Block& block = graph_.blocks.back();
      block.last = step.at;
      ++block.instructions;
      if (step.is_call()) {
        graph_.calls.push_back({step.at, step.details.target.value_or(kOutside),
                                static_cast<uint32_t>(ends_.size() - 1)});
      }
    }
  }

  void AddEdgesOf(uint32_t block) {
    const Step& end = *ends_[block];
    std::pmr::vector<FlowGraph::Edge>& edges = graph_.edges;
    if (graph_.blocks[block].is_entry)
      edges.push_back({FlowGraph::kCaller, block});
    if (end.falls_through()) {
      const bool has_next =
          block + 1 < ends_.size() && ends_[block + 1]->range == end.range;
      edges.push_back({block, has_next ? block + 1 : FlowGraph::kCaller});
      graph_.blocks[block].is_dead_end = !has_next && end.is_call();
    }
    if (end.instruction.kind() == Kind::kReturn) {
      edges.push_back({block, FlowGraph::kCaller});
    } else if (end.instruction.is_indirect_jump()) {
      edges.push_back({block, FlowGraph::kJumpTable});
    } else if (end.jumps()) {
      const Address target = end.details.target.value_or(kOutside);
      uint32_t to = graph_.BlockAt(target);
      // A clone or a namesake is part of the same function.
      if (to != FlowGraph::kCaller && graph_.blocks[to].is_entry &&
          ends_[to]->range != end.range)
        to = FlowGraph::kCaller;
      if (to == FlowGraph::kCaller) {
        graph_.calls.push_back(
            {end.at, target, block, static_cast<uint32_t>(edges.size())});
      }
      edges.push_back({block, to});
    }
  }

  // A block that nothing leads to is a case of a switch, or handles an
  // exception. A loop that nothing leaves ends with the process.
  void AddHiddenEdges() {
    const auto count = static_cast<uint32_t>(graph_.blocks.size());
    std::pmr::vector<FlowGraph::Edge>& edges = graph_.edges;
    std::pmr::vector<bool> is_led_to(count, false, graph_.memory);
    for (const FlowGraph::Edge& edge : edges) {
      if (edge.to < count) is_led_to[edge.to] = true;
    }
    const uint32_t hidden =
        has_table_ ? FlowGraph::kJumpTable : FlowGraph::kCaller;
    Reach reached(graph_, /*forward=*/true);
    bool has_cases = false;
    for (uint32_t block = 0; block < count; ++block) {
      if (is_led_to[block]) continue;
      reached.Add(block);
      edges.push_back({hidden, block, !has_table_});
      has_cases = true;
    }
    for (uint32_t block = 0; block < count; ++block) {
      // A table may also lead where a jump does, as to a default.
      const bool may_be_case = IsTarget(graph_.blocks[block].begin) ||
                               (block != 0 && ends_[block - 1]->is_call());
      if (reached.Add(block) ||
          (has_table_ && has_cases && is_led_to[block] && may_be_case))
        edges.push_back({hidden, block, true});
    }
    // An indirect jump may be a tail call.
    if (has_table_)
      edges.push_back({FlowGraph::kJumpTable, FlowGraph::kCaller, has_cases});
    Reach leaving(graph_, /*forward=*/false);
    for (uint32_t block = count; block-- > 0;) {
      if (leaving.Add(block))
        edges.push_back({block, FlowGraph::kCaller, true});
    }
  }

  const program::Image& image_;
  const program::Code& code_;
  FlowGraph graph_;
  std::pmr::vector<Step> steps_{graph_.memory};
  std::pmr::vector<Address> targets_{graph_.memory};  // Of jumps.
  // The last step of each block.
  std::pmr::vector<const Step*> ends_{graph_.memory};
  bool has_table_ = false;
};

}  // namespace

uint32_t FlowGraph::BlockAt(Address address) const {
  const auto after =
      std::ranges::upper_bound(blocks, address, {}, &Block::begin);
  return after == blocks.begin() || address > after[-1].last
             ? kCaller
             : static_cast<uint32_t>(after - blocks.begin() - 1);
}

FlowGraph FindFlowGraph(std::span<const program::AddressRange> ranges,
                        const program::Image& image, const program::Code& code,
                        std::pmr::memory_resource* memory) {
  return GraphFinder(image, code, memory).Run(ranges);
}

}  // namespace slimprof::internal::generate
