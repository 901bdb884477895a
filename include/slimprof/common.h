// What the API has that is not particular to one kind of profile.
#ifndef SLIMPROF_COMMON_H_
#define SLIMPROF_COMMON_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace slimprof {

// A longer name is refused. docs/formats.md gives the reason.
inline constexpr size_t kMaxNameBytes = size_t{1} << 20;

// Hears of data that an operation could not keep exactly. Called on the thread
// that began the operation, in an order that does not depend on thread counts.
// If it is empty, losing counts, names or symbols is an error, unless the
// options ask for that loss, and other warnings are dropped.
using WarningHandler = std::function<void(std::string_view message)>;

// Hears that `done` of `total` steps of `stage` are finished. Called from any
// thread, but never from two at once. May be empty.
using ProgressHandler =
    std::function<void(std::string_view stage, uint64_t done, uint64_t total)>;

// When a merge fails: if any input does, or if none can be read. The last two
// mean the same, and are both there because llvm-profdata has both.
enum class FailureMode : uint8_t { kAny, kAll, kWarn };

// Bytes that a profile holds, by purpose.
struct MemoryUsage {
  uint64_t names = 0;  // With the symbol list.
  uint64_t contexts = 0;
  uint64_t nodes = 0;    // Functions and inlinees.
  uint64_t records = 0;  // With call targets and vtable counts.
  uint64_t index = 0;
  uint64_t slack = 0;   // Allocated but unused.
  uint64_t mapped = 0;  // File bytes still needed; not part of heap().

  // What an editable backend's containers hold, by role. These are parts of
  // the figures above.
  uint64_t call_targets = 0;  // Of `records`; with vtable counts.
  uint64_t call_sites = 0;    // Of `index`, as are the next two.
  uint64_t callees = 0;
  uint64_t functions = 0;

  uint64_t heap() const {
    return names + contexts + nodes + records + index + slack;
  }
};

// Gives C++17 the != that C++20 derives from ==. Declaring it in C++20 would
// stop == from being reversed.
#ifdef __cpp_impl_three_way_comparison
#define SLIMPROF_DERIVE_NOT_EQUAL(A, B)
#else
#define SLIMPROF_DERIVE_NOT_EQUAL(A, B) \
  friend bool operator!=(const A& a, const B& b) { return !(a == b); }
#endif

}  // namespace slimprof

#endif  // SLIMPROF_COMMON_H_
