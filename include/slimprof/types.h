// Plain values that all of the API for sample profiles shares.
#ifndef SLIMPROF_TYPES_H_
#define SLIMPROF_TYPES_H_

#include <cstddef>
#include <cstdint>

#ifdef __cpp_impl_three_way_comparison
#include <compare>
#endif

#include "slimprof/common.h"

namespace slimprof {

// A place in a function: a line offset from its first line, or a probe number.
struct LineLocation {
  uint32_t line = 0;
  uint32_t discriminator = 0;

  friend constexpr bool operator==(LineLocation a, LineLocation b) {
    return a.line == b.line && a.discriminator == b.discriminator;
  }
#ifdef __cpp_impl_three_way_comparison
  friend constexpr auto operator<=>(LineLocation, LineLocation) = default;
#else
  friend constexpr bool operator<(LineLocation a, LineLocation b) {
    return a.line != b.line ? a.line < b.line
                            : a.discriminator < b.discriminator;
  }
  friend constexpr bool operator!=(LineLocation a, LineLocation b) {
    return !(a == b);
  }
  friend constexpr bool operator>(LineLocation a, LineLocation b) {
    return b < a;
  }
  friend constexpr bool operator<=(LineLocation a, LineLocation b) {
    return !(b < a);
  }
  friend constexpr bool operator>=(LineLocation a, LineLocation b) {
    return !(a < b);
  }
#endif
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

  friend bool operator==(const ProfileFlags& a, const ProfileFlags& b) {
    return a.context_sensitive == b.context_sensitive &&
           a.probe_based == b.probe_based && a.preinlined == b.preinlined &&
           a.flow_sensitive == b.flow_sensitive && a.partial == b.partial &&
           a.md5_names == b.md5_names && a.unique_suffixes == b.unique_suffixes;
  }
  SLIMPROF_DERIVE_NOT_EQUAL(ProfileFlags, ProfileFlags)
};

// Input past a limit is refused. docs/formats.md gives the reasons.
inline constexpr uint32_t kMaxLineOffset = 65535;
inline constexpr size_t kMaxInlineDepth = 2000;
inline constexpr size_t kMaxContextFrames = 2000;

}  // namespace slimprof

#endif  // SLIMPROF_TYPES_H_
