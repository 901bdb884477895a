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

// A branch within the binary's addresses. Either end may be kOutside.
struct Jump {
  auto operator<=>(const Jump&) const = default;

  Address from;
  Address to;
};

// What the unwinders of all threads share.
struct Unwinding {
  program::Program& program;
  const ContextLimits& limits;
  Counts& counts;  // Only its keys are filled here.
  // Guards all of that, and the two tables.
  std::mutex mutex = {};
  CountTable ranges = {};
  CountTable branches = {};
};

// For one thread.
class Unwinder {
 public:
  explicit Unwinder(Unwinding& shared)
      : shared_(shared), code_(shared.program.code()) {}

  // Takes a stack, leaf first, of instructions or kOutside. Declines one whose
  // leaf is where its function has no frame, since the caller is then missing.
  bool Start(std::span<const Address> stack);
  // `jumps` are newest first, and not empty.
  void Unwind(std::span<const Jump> jumps, uint64_t weight, UnwindTally& tally);
  // Whether two addresses of the binary are in different functions.
  bool AreApart(Address a, Address b) {
    return a != b && a != kOutside && b != kOutside &&
           FunctionAt(a) != FunctionAt(b);
  }
  // Each call of `stack` within the binary once, with where its callee is. The
  // result lasts until the next call.
  std::span<const Jump> CallsOf(std::span<const Address> stack);
  // Moves what has been counted to the shared tables.
  void Flush();

 private:
  // A list of return addresses. These are a cache in front of the keys, which
  // are far fewer where a program recurses.
  using StackId = uint32_t;
  struct Stack {
    StackId callers;
    Address top;
    ContextId key;
    bool has_key;
  };
  // Instructions that the same calls have been inlined around.
  using Parts = std::vector<std::pair<Address, Address>>;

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
  void FindParts(Address first, Address last);
  const Parts& PartsOf(Address from, Address to);

  Unwinding& shared_;
  const program::Code& code_;
  CountTable ranges_;
  CountTable branches_;
  std::vector<Stack> stacks_;
  HashMap<std::pair<StackId, Address>, StackId> stack_ids_;
  HashMap<Address, Address> calls_before_;
  HashMap<Address, bool> lacks_frame_;
  HashMap<std::pair<Address, Address>, Parts> parts_;
  HashMap<Address, const program::Function*> functions_;
  // Within `scanned_`: where each part begins, and the instruction before.
  ScannedCode scanned_;
  std::map<Address, Address> part_starts_;
  // From Start(): the callers, innermost first.
  std::vector<Address> callers_;
  bool is_cut_ = false;
  std::vector<Jump> calls_;
  std::vector<ContextFrame> addresses_;
  std::vector<ContextFrame> frames_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_UNWINDER_H_
