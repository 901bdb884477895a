// Calling contexts as a trie of (caller, call site, function). Ids are dense,
// a caller's is below its callees', and kNoContext is the root. Const methods
// may run concurrently.
//
// The formats let a context's last frame have a location, which is part of the
// key. Such a context is a "tail": a nameless child of the plain context. Only
// vertex() shows that.
#ifndef SLIMPROF_STORAGE_TREE_CONTEXT_TRIE_H_
#define SLIMPROF_STORAGE_TREE_CONTEXT_TRIE_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/once.h"
#include "base/packed_rows.h"
#include "names/hash_index.h"
#include "names/name_table.h"
#include "slimprof/types.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

// A function, and where it calls the next frame.
struct ContextFrame {
  NameId name = kNoName;
  LineLocation location;

  friend bool operator==(const ContextFrame&, const ContextFrame&) = default;
};

class ContextTrie {
 public:
  struct Vertex {
    ContextId parent = kNoContext;
    NameId name = kNoName;
    LineLocation call_site;  // In the parent; zero under the root.

    friend bool operator==(const Vertex&, const Vertex&) = default;
  };

  ContextTrie() : vertices_(1) {}

  // The number of ids, the root's included.
  size_t size() const { return vertices_.size(); }
  Vertex vertex(ContextId id) const {
    const size_t row = Index(id);
    return {ToContextId(vertices_.At(row, 0)),
            NameId{vertices_.At(row, 1) - 1},
            {vertices_.At(row, 2), vertices_.At(row, 3)}};
  }
  void Prefetch(ContextId id) const {
    PrefetchLine(vertices_.Address(Index(id)));
  }

  // The function, caller and call site of the last frame.
  NameId function(ContextId id) const { return vertex(Plain(id)).name; }
  ContextId caller(ContextId id) const { return vertex(Plain(id)).parent; }
  LineLocation call_site(ContextId id) const {
    return vertex(Plain(id)).call_site;
  }
  // `id` without a location on its last frame.
  ContextId Plain(ContextId id) const {
    return vertex(id).name == kNoName ? vertex(id).parent : id;
  }
  FunctionKey Key(ContextId id) const { return {function(id), id}; }
  size_t Depth(ContextId id) const;

  // Replaces `frames`, outermost first.
  void GetFrames(ContextId id, std::vector<ContextFrame>& frames) const;
  // "main:3 @ f".
  void AppendTo(ContextId id, const NameTable& names, std::string& out) const;

  std::optional<ContextId> Find(const Vertex& vertex) const;
  // The results of Children() and EndingIn() last until the trie changes.
  // `names` must be the same in all calls.
  //
  // By call site, then name; tails too.
  std::span<const ContextId> Children(ContextId id,
                                      const NameTable& names) const;
  // The contexts whose last frame is `function`, in context order.
  std::span<const ContextId> EndingIn(NameId function,
                                      const NameTable& names) const;
  // Every id but the root, in context order.
  std::vector<ContextId> SortedIds(const NameTable& names) const;

  // Gets or creates. The caller keeps depth within kMaxContextFrames.
  absl::StatusOr<ContextId> Intern(const Vertex& vertex);
  // Refuses no frames, and more than kMaxContextFrames.
  absl::StatusOr<ContextId> Intern(std::span<const ContextFrame> frames);
  // Interns all of `other`, whose names `name_map` translates unless it is
  // empty. Returns the new id for each old one.
  absl::StatusOr<std::vector<ContextId>> InternAll(
      const ContextTrie& other, std::span<const NameId> name_map);

  // Call when a name has moved in name order.
  void ForgetOrder() {
    if (children_.Peek() != nullptr || by_function_.Peek() != nullptr)
      ++reorderings_;
  }
  void Reserve(size_t contexts);
  void ShrinkToFit();
  uint64_t HeapBytes() const;

 private:
  struct ChildLists {
    std::vector<uint32_t> begin;  // Into `ids`, for each context and the end.
    std::vector<ContextId> ids;

    std::span<const ContextId> Of(ContextId id) const {
      return {ids.data() + begin[Index(id)], ids.data() + begin[Index(id) + 1]};
    }
  };

  class Amendments;

  bool SiblingBefore(ContextId a, ContextId b, const NameTable& names) const;
  bool ContextBefore(ContextId a, ContextId b, const NameTable& names) const;
  ChildLists ListChildren(const NameTable& names) const;
  void Reindex(size_t capacity);

  // The fields of Vertex. A name is stored plus one, so that kNoName is 0.
  PackedRows<4> vertices_;
  HashIndex index_;
  // Both indexes are built once, and describe the trie as it was then.
  Once<ChildLists> children_;
  Once<std::vector<ContextId>> by_function_;
  // What has changed since. A trie that is not edited never builds them.
  Once<std::shared_ptr<Amendments>> amended_children_;
  Once<std::shared_ptr<Amendments>> amended_by_function_;
  uint64_t reorderings_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_CONTEXT_TRIE_H_
