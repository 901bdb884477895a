// What a walk and a run of lookups add up, so that subjects can be compared.
#ifndef SLIMPROF_BENCH_MEASURE_TALLY_H_
#define SLIMPROF_BENCH_MEASURE_TALLY_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "common/random.h"

namespace slimprof::bench {

enum class WalkKind : uint8_t {
  // Reads every number and takes a handle to every name. The digest is a sum.
  kVisit,
  // Also reads the bytes of every name, as the profile spells it.
  kSpell,
  // Takes the GUID of every name. The digest ties each value to its place.
  kDigest,
};

struct Totals {
  uint64_t functions = 0;
  uint64_t inlinees = 0;
  uint64_t records = 0;
  uint64_t call_targets = 0;
  uint64_t digest = 0;

  friend bool operator==(const Totals&, const Totals&) = default;
};

enum class Item : uint8_t {
  kNode,
  kRecord,
  kCallTarget,
  kVtable,
  kInlinee,
  kFrame,
  kFunction,
  kSymbol,
};

// One term of a digest. The items of a node are added, so that the order of a
// hash table cannot show. Names enter as GUIDs, so a profile and its MD5 form
// have one digest.
template <WalkKind kKind, typename... Values>
uint64_t Term(Item item, Values... values) {
  if constexpr (kKind == WalkKind::kDigest) {
    return Mix(item, values...);
  } else {
    return (static_cast<uint64_t>(values) + ...);
  }
}

// What kSpell makes of a name.
inline uint64_t Spelled(std::string_view text) {
  return std::hash<std::string_view>()(text);
}

struct Answers {
  uint64_t hits = 0;
  uint64_t digest = 0;

  void Add(std::optional<uint64_t> count) {
    hits += count ? 1 : 0;
    digest = (digest * 1000003) + (count ? *count + 1 : 0);
  }

  friend bool operator==(const Answers&, const Answers&) = default;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_TALLY_H_
