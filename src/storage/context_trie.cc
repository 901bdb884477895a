#include "storage/context_trie.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "base/allocator_rounding.h"
#include "base/bytes.h"
#include "base/status_macros.h"
#include "base/strings.h"

namespace slimprof::internal {
namespace {

uint64_t HashVertex(const ContextTrie::Vertex& vertex) {
  return MixHash(
      MixHash(0, uint64_t{Index(vertex.parent)} << 32U | Index(vertex.name)),
      Ordinal(vertex.call_site));
}

}  // namespace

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
    out += " @ ";
  }
}

std::optional<ContextId> ContextTrie::Find(const Vertex& vertex) const {
  const auto position = index_.Find(HashVertex(vertex), [&](uint32_t i) {
    return vertices_[i + 1] == vertex;
  });
  if (!position) return std::nullopt;
  return ToContextId(*position + 1);
}

ContextTrie::ChildLists ContextTrie::ListChildren(
    const NameTable& names) const {
  ChildLists lists{std::vector<uint32_t>(size() + 1),
                   std::vector<ContextId>(size() - 1)};
  for (size_t i = 1; i < size(); ++i) ++lists.begin[Index(vertices_[i].parent)];
  std::partial_sum(lists.begin.begin(), lists.begin.end(), lists.begin.begin());
  for (size_t i = size() - 1; i > 0; --i) {
    lists.ids[--lists.begin[Index(vertices_[i].parent)]] = ToContextId(i);
  }
  const auto before = [&](ContextId left, ContextId right) {
    const Vertex& a = vertex(left);
    const Vertex& b = vertex(right);
    if (a.call_site != b.call_site) return a.call_site < b.call_site;
    // A tail is a prefix of the contexts that call from its location.
    if (a.name == kNoName || b.name == kNoName) return b.name != kNoName;
    return names.Compare(a.name, b.name) < 0;
  };
  for (size_t i = 0; i < size(); ++i) {
    std::sort(lists.ids.begin() + lists.begin[i],
              lists.ids.begin() + lists.begin[i + 1], before);
  }
  return lists;
}

std::span<const ContextId> ContextTrie::Children(ContextId id,
                                                 const NameTable& names) const {
  return children_.Get([&] { return ListChildren(names); }).Of(id);
}

std::span<const ContextId> ContextTrie::EndingIn(NameId name,
                                                 const NameTable& names) const {
  const auto function_of = [this](ContextId id) { return function(id); };
  const std::vector<ContextId>& ids = by_function_.Get([&] {
    std::vector<ContextId> sorted = SortedIds(names);
    std::ranges::stable_sort(sorted, {}, function_of);
    return sorted;
  });
  const auto range = std::ranges::equal_range(ids, name, {}, function_of);
  return {range.begin(), range.end()};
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
  if (const auto id = Find(vertex)) return *id;
  if (size() > kMaxIds) return OutOfIds("calling contexts");
  vertices_.push_back(vertex);
  index_.Append(HashVertex(vertex), size() - 2,
                [this](size_t i) { return HashVertex(vertices_[i + 1]); });
  ForgetOrder();
  return ToContextId(size() - 1);
}

absl::StatusOr<ContextId> ContextTrie::Intern(
    std::span<const ContextFrame> frames) {
  if (frames.empty() || frames.size() > kMaxContextFrames) {
    return absl::InvalidArgumentError(
        absl::StrCat("a calling context has ", frames.size(),
                     " frames; the limits are 1 and ", kMaxContextFrames));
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
    Vertex vertex = other.vertices_[i];
    vertex.parent = ids[Index(vertex.parent)];
    if (vertex.name != kNoName && !name_map.empty()) {
      vertex.name = name_map[Index(vertex.name)];
    }
    ASSIGN_OR_RETURN(ids[i], Intern(vertex));
  }
  return ids;
}

void ContextTrie::Reserve(size_t contexts) {
  if (contexts <= index_.capacity()) return;
  vertices_.reserve(contexts + 1);
  Reindex(contexts);
}

void ContextTrie::ShrinkToFit() {
  vertices_.shrink_to_fit();
  if (index_.capacity() > size() + (size() / 8)) Reindex(size() - 1);
}

void ContextTrie::Reindex(size_t capacity) {
  index_ = HashIndex(capacity);
  for (size_t i = 1; i < size(); ++i) {
    index_.Insert(HashVertex(vertices_[i]), i - 1);
  }
}

uint64_t ContextTrie::HeapBytes() const {
  uint64_t bytes = AllocatedBytes(vertices_) + index_.HeapBytes();
  if (const ChildLists* lists = children_.Peek()) {
    bytes +=
        (lists->begin.capacity() + lists->ids.capacity()) * sizeof(uint32_t);
  }
  if (const auto* ids = by_function_.Peek()) {
    bytes += AllocatedBytes(*ids);
  }
  return bytes;
}

}  // namespace slimprof::internal
