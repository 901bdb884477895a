// Internal: no part of the API, and free to change.
//
// The callees at one call site, by name id. The two classes own their nodes,
// and have the same members, but for Reserve().
#ifndef SLIMPROF_INTERNAL_INLINEE_GROUP_H_
#define SLIMPROF_INTERNAL_INLINEE_GROUP_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "slimprof/internal/node_store.h"
#include "slimprof/internal/role_map.h"

namespace slimprof::internal {

// Nearly every call site has just one callee, so the group is one pointer: to
// that node, or tagged, to a list.
template <typename Node>
class InlineeGroup {
 public:
  using Entry = const Node*;

  InlineeGroup() = default;
  InlineeGroup(InlineeGroup&& other) noexcept
      : only_(std::exchange(other.only_, nullptr)) {}
  InlineeGroup& operator=(InlineeGroup&& other) noexcept {
    std::swap(only_, other.only_);
    return *this;
  }
  ~InlineeGroup() {
    for (const Node* node : nodes()) delete node;
    delete list();
  }

  size_t size() const { return nodes().size(); }

  // Null unless there is just one, and it is at hand without a search.
  const Node* only() const { return size() == 1 ? nodes()[0] : nullptr; }

  Node* Find(NameId name) const {
    const size_t at = Position(name);
    return at < nodes().size() && nodes()[at]->name == name ? nodes()[at]
                                                            : nullptr;
  }

  // The group has no node of that name.
  Node& Insert(std::unique_ptr<Node> node) {
    if (only_ == nullptr) return *(only_ = node.release());
    AddToList(node.get());
    return *node.release();
  }

  bool Erase(NameId name) {
    const std::unique_ptr<Node> node(Find(name));
    if (node == nullptr) return false;
    if (List* several = list()) {
      several->erase(several->begin() + Position(name));
    } else {
      only_ = nullptr;
    }
    return true;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Node* node : nodes()) visit(node);
  }

  // Counts the memory of the list, and not that of the nodes.
  void CountMemory(UsageCounter& counter) const {
    if (const List* several = list()) {
      counter.Add(kCalleesRole, sizeof(List), sizeof(List));
      counter.Add(kCalleesRole, several->size() * sizeof(void*),
                  several->capacity() * sizeof(void*));
    }
  }

 private:
  using List = std::vector<Node*>;

  std::span<Node* const> nodes() const {
    if (const List* several = list()) return *several;
    return {&only_, only_ == nullptr ? size_t{0} : size_t{1}};
  }
  List* list() const {
    if (reinterpret_cast<uintptr_t>(only_) % 2 == 0) return nullptr;
    return reinterpret_cast<List*>(reinterpret_cast<char*>(only_) - 1);
  }
  size_t Position(NameId name) const {
    const auto all = nodes();
    return std::ranges::lower_bound(
               all, name, {}, [](const Node* node) { return node->name; }) -
           all.begin();
  }

  // Not inlined, so that a heap profile names it.
  [[gnu::noinline]] void AddToList(Node* node) {
    if (list() == nullptr) {
      only_ =
          reinterpret_cast<Node*>(reinterpret_cast<char*>(new List{only_}) + 1);
    }
    list()->insert(list()->begin() + Position(node->name), node);
  }

  Node* only_ = nullptr;
};

// `Map` is a user's, of Padded pointers. It may move them, while an editor's
// node must stay where it is.
template <typename Node, typename Map>
class InlineeMap {
 public:
  using Entry = const Node*;

  size_t size() const { return map_.size(); }
  const Node* only() const { return nullptr; }

  Node* Find(NameId name) const {
    const auto* node = map_.Find(Index(name));
    return node == nullptr ? nullptr : node->value.get();
  }

  // This and Insert() are not inlined, so that a heap profile names them.
  [[gnu::noinline]] void Reserve(size_t size) {
    ReserveIn(map_, size);
    asm volatile("");  // A tail call would leave no frame.
  }
  [[gnu::noinline]] Node& Insert(std::unique_ptr<Node> node) {
    std::unique_ptr<Node>& held = map_[Index(node->name)].value;
    held = std::move(node);
    return *held;
  }

  bool Erase(NameId name) { return map_.Erase(Index(name)); }

  template <typename Visit>
  void ForEach(Visit visit) const {
    map_.ForEach([&](uint64_t, const auto& node) { visit(node.value.get()); });
  }

  void CountMemory(UsageCounter& counter) const {
    CountMap(map_, kCalleesRole, counter);
  }

 private:
  ById<Map> map_ = ById<Map>();
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_INLINEE_GROUP_H_
