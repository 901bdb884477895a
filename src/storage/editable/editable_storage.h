// What the editable backends share, apart from their nodes: the tables, the
// list of functions, and the edits that FunctionEditor is made of.
#ifndef SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_
#define SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/memory.h"
#include "names/name_pool.h"
#include "storage/profile/storage.h"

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
  ContextId context = kNoContext;
};

// Adds allocations to a MemoryUsage.
class UsageCounter {
 public:
  explicit UsageCounter(MemoryUsage& usage) : usage_(usage) {}

  // One allocation of `allocated` bytes, of which `used` serve `purpose`.
  void Add(uint64_t MemoryUsage::* purpose, size_t used, size_t allocated) {
    if (allocated == 0) return;
    usage_.*purpose += used;
    usage_.slack += AllocatedBytes(allocated) - used;
  }

 private:
  MemoryUsage& usage_;
};

// Every node begins with its NodeInfo, and never moves.
class EditableStorage : public Storage {
 public:
  explicit EditableStorage(bool with_contexts);

  // Copies `source` into a new storage.
  absl::Status Fill(const FunctionSource& source, const BuildOptions& options);

  size_t size() const final { return functions_.size(); }
  FunctionKey key(size_t function) const final;
  absl::Status Decode(size_t function, FunctionTree& tree) const final;
  absl::StatusOr<uint64_t> Total(size_t function) const final;
  std::optional<size_t> FindName(NameRef name) const final;
  std::optional<size_t> FindContext(ContextId context) const final;
  absl::StatusOr<FunctionSamples> Open(size_t function) const final;
  NameId NameOf(const void* node) const final {
    return static_cast<const NodeInfo*>(node)->name;
  }
  uint64_t TotalOf(const void* node) const final {
    return static_cast<const NodeInfo*>(node)->total;
  }
  NodeMetadata MetadataOf(const void* node) const final {
    const auto* info = static_cast<const NodeInfo*>(node);
    return {info->checksum, info->attributes};
  }
  void AddMemoryUsage(MemoryUsage& usage) const final;
  EditableStorage* editable() final { return this; }

  absl::StatusOr<NameId> Intern(NameRef name);
  // Gets or creates a function. Without contexts, there is one frame.
  absl::StatusOr<EditableFunction*> FunctionAt(std::span<const Frame> frames);
  // The last function takes its number.
  void EraseFunction(size_t function);

  // These three get or create. A call target needs a record.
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
  const NamePool& pool() const { return *pool_; }

  // May run concurrently.
  virtual std::unique_ptr<EditableFunction> MakeFunction(
      const FunctionTree& tree) const = 0;
  // Appends the subtree of `node`.
  virtual void Export(const NodeInfo& node, LineLocation call_site,
                      FunctionTree& tree) const = 0;
  virtual void CountMemory(const EditableFunction& function,
                           UsageCounter& counter) const = 0;

 private:
  EditableStorage(std::shared_ptr<NamePool> pool,
                  std::shared_ptr<ContextTrie> trie);

  // The context if there is one, else the name.
  static uint32_t KeyId(FunctionKey key) {
    return key.context != kNoContext ? Index(key.context) : Index(key.name);
  }
  std::optional<size_t> FindKey(FunctionKey key) const;

  std::shared_ptr<NamePool> pool_;
  std::shared_ptr<ContextTrie> trie_;
  std::vector<std::unique_ptr<EditableFunction>> functions_;
  absl::flat_hash_map<uint32_t, uint32_t> by_key_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_
