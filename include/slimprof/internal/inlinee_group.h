// Internal: no part of the API, and free to change.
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

namespace slimprof::internal {

// Owns the inlinees of one location, by name id. Nearly every location has just
// one, so the group is one pointer: to that node, or tagged, to a list.
template <typename Node>
class InlineeGroup {
 public:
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

  std::span<Node* const> nodes() const {
    if (const List* several = list()) return *several;
    return {&only_, only_ == nullptr ? size_t{0} : size_t{1}};
  }

  Node* Find(NameId name) const {
    const size_t at = Position(name);
    return at < nodes().size() && nodes()[at]->name == name ? nodes()[at]
                                                            : nullptr;
  }

  // The group has no node of that name.
  Node& Insert(std::unique_ptr<Node> node) {
    if (only_ == nullptr) return *(only_ = node.release());
    if (list() == nullptr) {
      only_ =
          reinterpret_cast<Node*>(reinterpret_cast<char*>(new List{only_}) + 1);
    }
    list()->insert(list()->begin() + Position(node->name), node.get());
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

  // Counts the memory of the list, and not that of the nodes.
  void CountMemory(UsageCounter& counter) const {
    if (const List* several = list()) {
      counter.Add(&MemoryUsage::index, sizeof(List), sizeof(List));
      counter.Add(&MemoryUsage::index, several->size() * sizeof(void*),
                  several->capacity() * sizeof(void*));
    }
  }

 private:
  using List = std::vector<Node*>;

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

  Node* only_ = nullptr;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_INLINEE_GROUP_H_
