#include "storage/tree/context_trie.h"

#include <algorithm>
#include <cassert>
#include <mutex>
#include <numeric>
#include <utility>

#include "absl/functional/function_ref.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "base/memory.h"

namespace slimprof::internal {
namespace {

uint64_t HashVertex(const ContextTrie::Vertex& vertex) {
  return MixHash(
      MixHash(0, uint64_t{Index(vertex.parent)} << 32U | Index(vertex.name)),
      Ordinal(vertex.call_site));
}

}  // namespace

// Sorted lists of contexts, each under a key, for a trie that has changed since
// its index was built. Building the index again would cost a pass over the trie
// for each edit, so only the list that is asked for is brought up to date.
class ContextTrie::Amendments {
 public:
  struct Rules {
    absl::FunctionRef<uint32_t(ContextId)> key_of;
    // What the index has under a key.
    absl::FunctionRef<std::span<const ContextId>(uint32_t)> indexed;
    absl::FunctionRef<bool(ContextId, ContextId)> before;
  };

  // The index covers the first `indexed_ids` ids.
  explicit Amendments(size_t indexed_ids) : listed_ids_(indexed_ids) {}

  std::span<const ContextId> Of(uint32_t key, const ContextTrie& trie,
                                const Rules& rules) {
    const std::scoped_lock lock(mutex_);
    for (; listed_ids_ < trie.size(); ++listed_ids_) {
      const ContextId id = ToContextId(listed_ids_);
      ListOf(rules.key_of(id), rules).ids.push_back(id);
    }
    if (trie.reorderings_ == 0 && !lists_.contains(key))
      return rules.indexed(key);
    auto& [ids, sorted, reorderings] = ListOf(key, rules);
    if (reorderings != trie.reorderings_) sorted = 0;
    reorderings = trie.reorderings_;
    if (const auto added = ids.begin() + sorted; added != ids.end()) {
      std::sort(added, ids.end(), rules.before);
      std::inplace_merge(
          std::upper_bound(ids.begin(), added, *added, rules.before), added,
          ids.end(), rules.before);
      sorted = ids.size();
    }
    return ids;
  }

  uint64_t HeapBytes() {
    const std::scoped_lock lock(mutex_);
    uint64_t bytes = lists_.capacity() * (sizeof(*lists_.begin()) + 1);
    for (const auto& [key, list] : lists_) bytes += AllocatedBytes(list.ids);
    return bytes;
  }

 private:
  struct List {
    std::vector<ContextId> ids;
    // How many of the first ids are in order, and the trie's count of
    // reorderings when they were.
    size_t sorted = 0;
    uint64_t reorderings = 0;
  };

  List& ListOf(uint32_t key, const Rules& rules) {
    const auto [entry, is_new] = lists_.try_emplace(key);
    if (is_new) {
      const std::span<const ContextId> ids = rules.indexed(key);
      entry->second = {{ids.begin(), ids.end()}, ids.size()};
    }
    return entry->second;
  }

  std::mutex mutex_;
  size_t listed_ids_;
  HashMap<uint32_t, List> lists_;
};

size_t ContextTrie::Depth(ContextId id) const {
  size_t depth = 0;
  for (; id != kNoContext; id = caller(id)) ++depth;
  return depth;
}

void ContextTrie::GetFrames(ContextId id,
                            std::vector<ContextFrame>& frames) const {
  frames.clear();
  LineLocation location =
      Plain(id) == id ? LineLocation{} : vertex(id).call_site;
  for (id = Plain(id); id != kNoContext; id = vertex(id).parent) {
    frames.push_back({vertex(id).name, location});
    location = vertex(id).call_site;
  }
  std::ranges::reverse(frames);
}

void ContextTrie::AppendTo(ContextId id, const NameTable& names,
                           std::string& out) const {
  std::vector<ContextFrame> frames;
  GetFrames(id, frames);
  for (const ContextFrame& frame : frames) {
    names.AppendTo(frame.name, out);
    if (&frame == &frames.back()) break;
    out += ':';
    AppendLocation(frame.location, out);
    out += kFrameSeparator;
  }
}

std::optional<ContextId> ContextTrie::Find(const Vertex& vertex) const {
  const auto position = index_.Find(HashVertex(vertex), [&](uint32_t i) {
    return this->vertex(ToContextId(i + 1)) == vertex;
  });
  if (!position) return std::nullopt;
  return ToContextId(*position + 1);
}

inline bool ContextTrie::SiblingBefore(ContextId a, ContextId b,
                                       const NameTable& names) const {
  const Vertex left = vertex(a);
  const Vertex right = vertex(b);
  if (left.call_site != right.call_site)
    return left.call_site < right.call_site;
  // A tail is a prefix of the contexts that call from its location.
  if (left.name == kNoName || right.name == kNoName)
    return right.name != kNoName;
  return names.Compare(left.name, right.name) < 0;
}

bool ContextTrie::ContextBefore(ContextId a, ContextId b,
                                const NameTable& names) const {
  // Climbs to where the two part. The greater id is never the other's caller.
  ContextId below_a = kNoContext;
  ContextId below_b = kNoContext;
  while (a != b) {
    if (a > b) {
      below_a = std::exchange(a, vertex(a).parent);
    } else {
      below_b = std::exchange(b, vertex(b).parent);
    }
  }
  if (below_a == kNoContext || below_b == kNoContext)
    return below_b != kNoContext;
  return SiblingBefore(below_a, below_b, names);
}

ContextTrie::ChildLists ContextTrie::ListChildren(
    const NameTable& names) const {
  ChildLists lists{std::vector<uint32_t>(size() + 1),
                   std::vector<ContextId>(size() - 1)};
  for (size_t i = 1; i < size(); ++i)
    ++lists.begin[Index(vertex(ToContextId(i)).parent)];
  std::partial_sum(lists.begin.begin(), lists.begin.end(), lists.begin.begin());
  for (size_t i = size() - 1; i > 0; --i) {
    lists.ids[--lists.begin[Index(vertex(ToContextId(i)).parent)]] =
        ToContextId(i);
  }
  const auto before = [&](ContextId a, ContextId b) {
    return SiblingBefore(a, b, names);
  };
  for (size_t i = 0; i < size(); ++i) {
    std::sort(lists.ids.begin() + lists.begin[i],
              lists.ids.begin() + lists.begin[i + 1], before);
  }
  return lists;
}

std::span<const ContextId> ContextTrie::Children(ContextId id,
                                                 const NameTable& names) const {
  const ChildLists& lists = children_.Get([&] { return ListChildren(names); });
  const size_t indexed_ids = lists.ids.size() + 1;
  if (indexed_ids == size() && reorderings_ == 0) return lists.Of(id);
  const auto key_of = [this](ContextId child) {
    return Index(vertex(child).parent);
  };
  const auto indexed = [&](uint32_t key) {
    return key < indexed_ids ? lists.Of(ToContextId(key))
                             : std::span<const ContextId>();
  };
  const auto before = [&](ContextId a, ContextId b) {
    return SiblingBefore(a, b, names);
  };
  return amended_children_
      .Get([&] { return std::make_shared<Amendments>(indexed_ids); })
      ->Of(Index(id), *this, {key_of, indexed, before});
}

std::span<const ContextId> ContextTrie::EndingIn(NameId name,
                                                 const NameTable& names) const {
  const auto key_of = [this](ContextId id) { return Index(function(id)); };
  const std::vector<ContextId>& ids = by_function_.Get([&] {
    std::vector<ContextId> sorted = SortedIds(names);
    std::ranges::stable_sort(sorted, {}, key_of);
    return sorted;
  });
  const auto indexed = [&](uint32_t key) {
    const auto range = std::ranges::equal_range(ids, key, {}, key_of);
    return std::span<const ContextId>(range.begin(), range.end());
  };
  const size_t indexed_ids = ids.size() + 1;
  if (indexed_ids == size() && reorderings_ == 0) return indexed(Index(name));
  const auto before = [&](ContextId a, ContextId b) {
    return ContextBefore(a, b, names);
  };
  return amended_by_function_
      .Get([&] { return std::make_shared<Amendments>(indexed_ids); })
      ->Of(Index(name), *this, {key_of, indexed, before});
}

std::vector<ContextId> ContextTrie::SortedIds(const NameTable& names) const {
  // Not the cached lists: a walk should leave nothing behind.
  const ChildLists lists = ListChildren(names);
  std::vector<ContextId> sorted;
  sorted.reserve(size() - 1);
  for (std::vector<ContextId> stack = {kNoContext}; !stack.empty();) {
    const ContextId id = stack.back();
    stack.pop_back();
    if (id != kNoContext) sorted.push_back(id);
    stack.insert(stack.end(), lists.Of(id).rbegin(), lists.Of(id).rend());
  }
  return sorted;
}

absl::StatusOr<ContextId> ContextTrie::Intern(const Vertex& vertex) {
  assert(Index(vertex.parent) < size());
  if (const auto id = Find(vertex)) return *id;
  if (size() > kMaxIds) return OutOfIds("calling contexts");
  vertices_.Append({Index(vertex.parent), Index(vertex.name) + 1,
                    vertex.call_site.line, vertex.call_site.discriminator});
  index_.Append(HashVertex(vertex), size() - 2, [this](size_t i) {
    return HashVertex(this->vertex(ToContextId(i + 1)));
  });
  return ToContextId(size() - 1);
}

absl::StatusOr<ContextId> ContextTrie::Intern(
    std::span<const ContextFrame> frames) {
  if (frames.empty() || frames.size() > kMaxContextFrames) {
    return InvalidArgument("a calling context has ", frames.size(),
                           " frames; the limits are 1 and ", kMaxContextFrames);
  }
  ContextId id = kNoContext;
  LineLocation location;
  for (const ContextFrame& frame : frames) {
    ASSIGN_OR_RETURN(id, Intern(Vertex{id, frame.name, location}));
    location = frame.location;
  }
  if (location == LineLocation{}) return id;
  return Intern(Vertex{id, kNoName, location});
}

absl::StatusOr<std::vector<ContextId>> ContextTrie::InternAll(
    const ContextTrie& other, std::span<const NameId> name_map) {
  if (size() == 1) Reserve(other.size() - 1);
  std::vector<ContextId> ids(other.size(), kNoContext);
  for (size_t i = 1; i < other.size(); ++i) {
    Vertex vertex = other.vertex(ToContextId(i));
    vertex.parent = ids[Index(vertex.parent)];
    if (vertex.name != kNoName && !name_map.empty()) {
      assert(Index(vertex.name) < name_map.size());
      vertex.name = name_map[Index(vertex.name)];
    }
    ASSIGN_OR_RETURN(ids[i], Intern(vertex));
  }
  return ids;
}

void ContextTrie::Reserve(size_t contexts) {
  if (contexts <= index_.capacity()) return;
  vertices_.Reserve(contexts + 1);
  Reindex(contexts);
}

void ContextTrie::ShrinkToFit() {
  vertices_.ShrinkToFit();
  if (index_.capacity() > size() + (size() / 8)) Reindex(size() - 1);
}

void ContextTrie::Reindex(size_t capacity) {
  index_ = HashIndex(capacity);
  for (size_t i = 1; i < size(); ++i) {
    index_.Insert(HashVertex(vertex(ToContextId(i))), i - 1);
  }
}

uint64_t ContextTrie::HeapBytes() const {
  uint64_t bytes = vertices_.HeapBytes() + index_.HeapBytes();
  if (const ChildLists* lists = children_.Peek()) {
    bytes +=
        (lists->begin.capacity() + lists->ids.capacity()) * sizeof(uint32_t);
  }
  if (const auto* ids = by_function_.Peek()) {
    bytes += AllocatedBytes(*ids);
  }
  for (const auto* lists :
       {amended_children_.Peek(), amended_by_function_.Peek()}) {
    if (lists != nullptr) bytes += (*lists)->HeapBytes();
  }
  return bytes;
}

}  // namespace slimprof::internal
