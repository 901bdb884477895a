// The control flow of one function's machine code.
#ifndef SLIMPROF_GENERATE_ESTIMATE_FLOW_GRAPH_H_
#define SLIMPROF_GENERATE_ESTIMATE_FLOW_GRAPH_H_

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "program/code.h"

namespace slimprof::internal::generate {

// Every block can be reached from kCaller, and can reach it.
struct FlowGraph {
  // An edge may begin or end at these, in place of a block.
  static constexpr uint32_t kCaller = 0xffffffff;
  static constexpr uint32_t kJumpTable = 0xfffffffe;

  struct Block {
    program::Address begin;
    program::Address last;
    uint32_t instructions = 0;
    bool is_entry = false;
    // No code follows it, so it ends in a call that never returns.
    bool is_dead_end = false;
  };
  struct Edge {
    uint32_t from;
    uint32_t to;
    // Jump tables and exceptions are not decoded, so this may be no edge.
    bool is_guess = false;
  };
  // A call, or a jump to another function.
  struct Call {
    program::Address at;
    program::Address target;  // kOutside if it is indirect.
    uint32_t block;
    uint32_t edge = kCaller;  // For a jump, its index in `edges`.
  };

  // The block that has `address`, or kCaller.
  uint32_t BlockAt(program::Address address) const;

  // Holds the lists below, and serves for work on them that ends with them.
  std::pmr::memory_resource* memory = std::pmr::get_default_resource();
  std::pmr::vector<Block> blocks{memory};  // By address, and without padding.
  std::pmr::vector<Edge> edges{memory};
  std::pmr::vector<Call> calls{memory};
};

// `ranges` are those of one function, in any order.
FlowGraph FindFlowGraph(
    std::span<const program::AddressRange> ranges, const program::Image& image,
    const program::Code& code,
    std::pmr::memory_resource* memory = std::pmr::get_default_resource());

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ESTIMATE_FLOW_GRAPH_H_
