// Plain values that the whole API shares.
#ifndef SLIMPROF_TYPES_H_
#define SLIMPROF_TYPES_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace slimprof {

// A place in a function: a line offset from its first line, or a probe number.
struct LineLocation {
  uint32_t line = 0;
  uint32_t discriminator = 0;

  friend constexpr auto operator<=>(const LineLocation&,
                                    const LineLocation&) = default;
};

// Bits of FunctionSamples::attributes().
inline constexpr uint32_t kWasInlined = 1;
inline constexpr uint32_t kShouldBeInlined = 2;
inline constexpr uint32_t kDuplicatedIntoBase = 4;

// What holds for a profile as a whole.
struct ProfileFlags {
  bool context_sensitive = false;  // Functions are keyed by calling context.
  bool probe_based = false;      // Locations are probes; nodes have checksums.
  bool preinlined = false;       // Attributes record inlining decisions.
  bool flow_sensitive = false;   // Discriminators are flow-sensitive.
  bool partial = false;          // An absent function need not be cold.
  bool md5_names = false;        // Names came from a table of GUIDs.
  bool unique_suffixes = false;  // Names may contain ".__uniq.".

  friend bool operator==(const ProfileFlags&, const ProfileFlags&) = default;
};

// Input past a limit is refused. docs/formats.md gives the reasons.
inline constexpr uint32_t kMaxLineOffset = 65535;
inline constexpr size_t kMaxInlineDepth = 2000;
inline constexpr size_t kMaxContextFrames = 2000;
inline constexpr size_t kMaxNameBytes = size_t{1} << 20;

// Hears of data that an operation could not keep exactly. Called on the thread
// that began the operation, in an order that does not depend on thread counts.
// May be empty.
using WarningHandler = std::function<void(std::string_view message)>;

// Hears that `done` of `total` steps of `stage` are finished. Called from any
// thread, but never from two at once. May be empty.
using ProgressHandler =
    std::function<void(std::string_view stage, uint64_t done, uint64_t total)>;

}  // namespace slimprof

#endif  // SLIMPROF_TYPES_H_
