// Names and contexts travel as 32-bit ids into the tables of one source.
#ifndef SLIMPROF_NAMES_IDS_H_
#define SLIMPROF_NAMES_IDS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "slimprof/context.h"
#include "slimprof/name.h"
#include "slimprof/types.h"

namespace slimprof::internal {

// The most names, contexts or functions that one source holds.
inline constexpr size_t kMaxIds = 0xfffffffe;

inline constexpr NameId kNoName{0xffffffff};
// The root of a trie, and the context of a function that has none.
inline constexpr ContextId kNoContext{0};

constexpr uint32_t Index(NameId id) { return static_cast<uint32_t>(id); }
constexpr uint32_t Index(ContextId id) { return static_cast<uint32_t>(id); }
constexpr NameId ToNameId(size_t index) { return static_cast<NameId>(index); }
constexpr ContextId ToContextId(size_t index) {
  return static_cast<ContextId>(index);
}

// The error for more than kMaxIds `things`.
absl::Status OutOfIds(std::string_view things);

// What identifies a top-level function. With a context, `name` is its last.
struct FunctionKey {
  NameId name = kNoName;
  ContextId context = kNoContext;

  friend bool operator==(const FunctionKey&, const FunctionKey&) = default;
};

// One integer that orders as the location does.
constexpr uint64_t Ordinal(LineLocation where) {
  return uint64_t{where.line} << 32U | where.discriminator;
}

constexpr LineLocation LocationOf(uint64_t ordinal) {
  return {static_cast<uint32_t>(ordinal >> 32U),
          static_cast<uint32_t>(ordinal)};
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_IDS_H_
