// Gives each range and branch of a sample its calling context, by undoing the
// branches from the sample's call stack backwards.
#ifndef SLIMPROF_GENERATE_COUNT_UNWINDER_H_
#define SLIMPROF_GENERATE_COUNT_UNWINDER_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "base/hash_table.h"
#include "generate/count/count_table.h"
#include "generate/count/sample_tally.h"
#include "generate/count/scanned_code.h"
#include "generate/counts.h"
#include "generate/settings.h"

namespace slimprof::internal::generate {

// A taken branch, in the binary's addresses. Either end may be kOutside.
struct CodeBranch {
  auto operator<=>(const CodeBranch&) const = default;

  Address from;
  Address to;
};

// What the unwinders of all threads share.
struct SharedUnwindState {
  program::Program& program;
  const ContextLimits& limits;
  Counts& counts;  // Only its keys are filled here.
  // Guards `program`, `counts` and the two tables.
  std::mutex mutex = {};
  CountTable ranges = {};
  CountTable branches = {};
};

// Each thread has an unwinder of its own.
class Unwinder {
 public:
  explicit Unwinder(SharedUnwindState& shared)
      : shared_(shared), code_(shared.program.code()) {}

  // Takes a stack of instructions or kOutside, leaf first. Returns false if the
  // leaf is in a prologue or epilogue, since its caller is then missing.
  bool Start(std::span<const Address> stack);
  // Counts the ranges and branches under the stack from Start(). `branches` are
  // newest first, and not empty.
  void Unwind(std::span<const CodeBranch> branches, uint64_t weight,
              SampleTally& tally);
  // Whether two addresses of the binary are in different functions.
  bool AreApart(Address a, Address b) {
    return a != b && a != kOutside && b != kOutside &&
           FunctionAt(a) != FunctionAt(b);
  }
  // The distinct calls of `stack` within the binary, each as the call
  // instruction and the address in its callee. The result is valid until the
  // next call.
  std::span<const CodeBranch> CallsOf(std::span<const Address> stack);
  // Moves what has been counted to the shared tables.
  void Flush();

 private:
  // A stack is an interned list of call addresses. Stacks are a cache in front
  // of the shared keys, which are far fewer where a program recurses.
  using StackId = uint32_t;
  struct Stack {
    StackId callers;
    Address top;
    ContextId key;
    bool has_key;
  };
  // Each pair is the first and the last instruction of a range with one inline
  // stack.
  using InlineRanges = std::vector<std::pair<Address, Address>>;

  Address CallBefore(Address address);
  const program::Function* FunctionAt(Address address);
  bool LacksFrame(Address leaf);
  StackId Push(StackId callers, Address top);
  ContextId KeyOf(StackId stack) {
    return stacks_[stack].has_key ? stacks_[stack].key : MakeKey(stack);
  }
  ContextId MakeKey(StackId stack);
  ContextId MakeLineKey();
  void AddRange(StackId callers, Address from, Address to, uint64_t weight);
  void FindInlineBoundaries(Address first, Address last);
  const InlineRanges& SplitByInlining(Address from, Address to);

  SharedUnwindState& shared_;
  const program::Code& code_;
  CountTable ranges_;
  CountTable branches_;
  std::vector<Stack> stacks_;
  HashMap<std::pair<StackId, Address>, StackId> stack_ids_;
  HashMap<Address, Address> calls_before_;
  HashMap<Address, bool> lacks_frame_;
  HashMap<std::pair<Address, Address>, InlineRanges> inline_ranges_;
  HashMap<Address, const program::Function*> functions_;
  // Within `scanned_`, maps each instruction at which the inline stack changes
  // to the instruction before it.
  ScannedCode scanned_;
  std::map<Address, Address> inline_boundaries_;
  // From Start(): the callers, innermost first.
  std::vector<Address> callers_;
  bool is_cut_ = false;
  std::vector<CodeBranch> calls_;
  std::vector<ContextFrame> addresses_;
  std::vector<ContextFrame> frames_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_UNWINDER_H_
