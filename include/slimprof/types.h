// Plain values that all of the API for sample profiles shares.
#ifndef SLIMPROF_TYPES_H_
#define SLIMPROF_TYPES_H_

#include <compare>
#include <cstddef>
#include <cstdint>

#include "slimprof/common.h"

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

}  // namespace slimprof

#endif  // SLIMPROF_TYPES_H_
