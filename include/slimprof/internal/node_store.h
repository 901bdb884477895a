// Internal: no part of the API, and free to change.
//
// The seam between the library and a backend that is compiled elsewhere. All
// calls across it are virtual, so a shared library exports nothing for it.
#ifndef SLIMPROF_INTERNAL_NODE_STORE_H_
#define SLIMPROF_INTERNAL_NODE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "slimprof/common.h"
#include "slimprof/internal/allocated_bytes.h"
#include "slimprof/internal/node_queries.h"

namespace slimprof::internal {

struct NodeInfo {
  NameId name = kNoName;
  uint32_t attributes = 0;
  uint64_t total = 0;
  uint64_t checksum = 0;
};

// A backend derives from this to hold the root node.
struct EditableFunction {
  virtual ~EditableFunction() = default;

  NodeInfo* root = nullptr;
  uint64_t head = 0;
  ContextId context = {};
};

// Where a MemoryUsage counts a role's container.
struct Role {
  uint64_t MemoryUsage::* purpose;
  uint64_t MemoryUsage::* part = nullptr;  // Of that purpose.
};
inline constexpr Role kNodesRole = {&MemoryUsage::nodes};
inline constexpr Role kRecordsRole = {&MemoryUsage::records};
inline constexpr Role kCallTargetsRole = {&MemoryUsage::records,
                                          &MemoryUsage::call_targets};
inline constexpr Role kCallSitesRole = {&MemoryUsage::index,
                                        &MemoryUsage::call_sites};
inline constexpr Role kCalleesRole = {&MemoryUsage::index,
                                      &MemoryUsage::callees};
inline constexpr Role kFunctionsRole = {&MemoryUsage::index,
                                        &MemoryUsage::functions};

// Adds allocations to a MemoryUsage.
class UsageCounter {
 public:
  explicit UsageCounter(MemoryUsage& usage) : usage_(usage) {}

  // One allocation of `allocated` bytes, of which `used` serve `role`.
  void Add(Role role, size_t used, size_t allocated) {
    if (allocated == 0) return;
    AddUsed(role, used);
    usage_.slack += AllocatedBytes(allocated) - used;
  }
  // `count` allocations of `bytes` each, all of which serve `role`.
  void AddEach(Role role, size_t count, size_t bytes) {
    if (count == 0) return;
    AddUsed(role, count * bytes);
    usage_.slack += count * (AllocatedBytes(bytes) - bytes);
  }
  // For bytes in allocations whose sizes are unknown.
  void AddUsed(Role role, size_t used) {
    usage_.*role.purpose += used;
    if (role.part != nullptr) usage_.*role.part += used;
  }

 private:
  MemoryUsage& usage_;
};

// What a store asks about the names of its profile.
class StoreNames {
 public:
  virtual bool IsNamed(NameId id, NameRef name) const = 0;
  virtual std::optional<NameId> IdOf(NameRef name) const = 0;
  virtual bool Before(NameId a, NameId b) const = 0;

 protected:
  ~StoreNames() = default;
};

// From the id of a function's name or context to the function's number.
class FunctionIndex {
 public:
  virtual std::optional<uint32_t> Find(uint32_t id) const = 0;
  virtual void Set(uint32_t id, uint32_t function) = 0;
  virtual void Erase(uint32_t id) = 0;
  virtual void Reserve(size_t size) = 0;
  virtual void CountMemory(UsageCounter& counter) const = 0;

 protected:
  ~FunctionIndex() = default;
};

// Makes, reads and edits nodes. Every node begins with its NodeInfo, and never
// moves.
class NodeStore : public NodeQueries {
 public:
  // What the store needs of the storage that owns it.
  struct Owner {
    const FunctionSource* functions = nullptr;
    const NameTable* table = nullptr;
    const StoreNames* names = nullptr;
  };

  void set_owner(Owner owner) { owner_ = owner; }

  Context ContextOf(const void* /*node*/, ContextId id) const final {
    return {owner_.functions, id};
  }
  Name NameOf(const void* node) const final {
    return NameFor(static_cast<const NodeInfo*>(node)->name);
  }
  uint64_t TotalOf(const void* node) const final {
    return static_cast<const NodeInfo*>(node)->total;
  }
  NodeMetadata MetadataOf(const void* node) const final {
    const auto* info = static_cast<const NodeInfo*>(node);
    return {info->checksum, info->attributes};
  }

  // Null if the backend leaves that to the library.
  virtual FunctionIndex* function_index() = 0;

  // May run concurrently.
  virtual std::unique_ptr<EditableFunction> MakeFunction(
      const FunctionTree& tree) const = 0;
  // Appends the subtree of `node`.
  virtual void Export(const NodeInfo& node, LineLocation call_site,
                      FunctionTree& tree) const = 0;
  virtual void CountMemory(const EditableFunction& function,
                           UsageCounter& counter) const = 0;

  // Each finds its entry or creates it. A call target needs a record.
  virtual uint64_t& RecordAt(NodeInfo& node, LineLocation where) = 0;
  virtual uint64_t& CountAt(NodeInfo& node, CountKind kind, LineLocation where,
                            NameId name) = 0;
  virtual NodeInfo& InlineeAt(NodeInfo& node, LineLocation where,
                              NameId name) = 0;

  virtual bool EraseRecord(NodeInfo& node, LineLocation where) = 0;
  virtual bool EraseCount(NodeInfo& node, CountKind kind, LineLocation where,
                          NameId name) = 0;
  virtual bool EraseInlinee(NodeInfo& node, LineLocation where,
                            NameId name) = 0;

 protected:
  const StoreNames& names() const { return *owner_.names; }
  Name NameFor(NameId id) const { return {owner_.table, id}; }

 private:
  Owner owner_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_NODE_STORE_H_
