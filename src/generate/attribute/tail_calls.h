#ifndef SLIMPROF_GENERATE_ATTRIBUTE_TAIL_CALLS_H_
#define SLIMPROF_GENERATE_ATTRIBUTE_TAIL_CALLS_H_

#include <cstddef>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/counts.h"

namespace slimprof::internal::generate {

// A function that ends by jumping to another leaves no frame. Where the
// branches of the traces allow only one chain of such jumps, the frame can be
// put back.
class TailCalls {
 public:
  TailCalls(std::span<const Count> branches, program::Program& program,
            size_t longest_chain);

  // The jumps by which `call` came to be in `callee`. This object owns the
  // result.
  std::span<const Address> Between(Address call,
                                   const program::Function* callee);

 private:
  using Function = const program::Function*;
  // A call or a jump, and where it led.
  using Edge = std::pair<Address, Function>;

  // A shortest chain from `call` to `callee`, or none.
  std::vector<Edge> FindChain(Address call, Function callee) const;
  // Whether no other chain within the limit has the ends of `chain`.
  bool IsOnlyChain(std::span<const Edge> chain) const;
  std::span<const Edge> JumpsOf(Function function) const;

  size_t longest_chain_;
  HashMap<Address, std::vector<Edge>> calls_;
  HashMap<Function, std::vector<Edge>> jumps_;
  HashSet<Function> jumped_to_;
  std::mutex mutex_;  // For Between(), which any thread may call.
  HashMap<Edge, std::vector<Address>> chains_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ATTRIBUTE_TAIL_CALLS_H_
