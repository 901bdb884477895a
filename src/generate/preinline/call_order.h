#ifndef SLIMPROF_GENERATE_PREINLINE_CALL_ORDER_H_
#define SLIMPROF_GENERATE_PREINLINE_CALL_ORDER_H_

#include <cstdint>
#include <vector>

namespace slimprof::internal::generate {

// Functions are numbered in the order of their names.
struct CallEdge {
  uint32_t caller;
  uint32_t callee;
  uint64_t weight;
};

// Returns all `functions`, with callers before their callees. `edges` are
// sorted by caller and then by callee, without repeats. With `by_weight`, the
// heaviest calls within a cycle decide the order of its members.
std::vector<uint32_t> TopDownOrder(uint32_t functions,
                                   const std::vector<CallEdge>& edges,
                                   bool by_weight);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_CALL_ORDER_H_
