// What identifies a function, and a place within one.
#ifndef SLIMPROF_STORAGE_TREE_KEYS_H_
#define SLIMPROF_STORAGE_TREE_KEYS_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "names/ids.h"
#include "slimprof/context.h"
#include "slimprof/internal/tree.h"
#include "slimprof/types.h"

namespace slimprof::internal {

// The root of a trie, and the context of a function that has none.
inline constexpr ContextId kNoContext{0};

constexpr uint32_t Index(ContextId id) { return static_cast<uint32_t>(id); }
constexpr ContextId ToContextId(size_t index) {
  return static_cast<ContextId>(index);
}

// What identifies a top-level function. With a context, `name` is its last.
struct FunctionKey {
  NameId name = kNoName;
  ContextId context = kNoContext;

  friend bool operator==(const FunctionKey&, const FunctionKey&) = default;
};

// "LINE", or "LINE.DISCRIMINATOR" if there is one.
inline void AppendLocation(LineLocation where, std::string& out) {
  absl::StrAppend(&out, where.line);
  if (where.discriminator != 0) absl::StrAppend(&out, ".", where.discriminator);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_KEYS_H_
