// What the editable backends share: the tables and the list of functions, so it
// is its own source. The nodes are in a NodeStore, which alone knows their
// containers.
#ifndef SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_
#define SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/hash_table.h"
#include "base/memory.h"
#include "names/name_pool.h"
#include "slimprof/internal/node_store.h"
#include "storage/profile/storage.h"

namespace slimprof::internal {

// For a backend that has no container of its own for the functions.
class HashedFunctions final : public FunctionIndex {
 public:
  std::optional<uint32_t> Find(uint32_t id) const override;
  void Set(uint32_t id, uint32_t function) override { map_[id] = function; }
  void Erase(uint32_t id) override { map_.erase(id); }
  void Reserve(size_t size) override { map_.reserve(size); }
  void CountMemory(UsageCounter& counter) const override;

 private:
  HashMap<uint32_t, uint32_t> map_;
};

class EditableStorage final : public FunctionSource,
                              public Storage,
                              private StoreNames {
 public:
  EditableStorage(bool with_contexts, std::unique_ptr<NodeStore> nodes);

  NodeStore& nodes() const { return *nodes_; }

  // Copies `source` into a new storage.
  absl::Status Fill(const FunctionSource& source, const BuildOptions& options);

  size_t size() const override { return functions_.size(); }
  FunctionKey key(size_t function) const override;
  absl::Status Decode(size_t function, FunctionTree& tree) const override;
  absl::StatusOr<uint64_t> Total(size_t function) const override;
  std::optional<size_t> FindName(NameRef name) const override;
  std::optional<size_t> FindContext(ContextId context) const override;
  absl::StatusOr<FunctionSamples> Open(size_t function) const override;
  void AddMemoryUsage(MemoryUsage& usage) const override;
  EditableStorage* editable() override { return this; }

  absl::StatusOr<NameId> Intern(NameRef name);
  // Gets or creates a function. Without contexts, there is one frame.
  absl::StatusOr<EditableFunction*> FunctionAt(std::span<const Frame> frames);
  // The last function takes its number.
  void EraseFunction(size_t function);

 private:
  EditableStorage(std::shared_ptr<NamePool> pool,
                  std::shared_ptr<ContextTrie> trie,
                  std::unique_ptr<NodeStore> nodes);

  bool IsNamed(NameId id, NameRef name) const override {
    return SameName(pool_->Get(id), name);
  }
  std::optional<NameId> IdOf(NameRef name) const override {
    return pool_->Find(name);
  }
  bool Before(NameId a, NameId b) const override {
    return CompareNames(pool_->Get(a), pool_->Get(b)) < 0;
  }

  // The context if there is one, else the name.
  static uint32_t KeyId(FunctionKey key) {
    return key.context != kNoContext ? Index(key.context) : Index(key.name);
  }
  std::optional<size_t> FindKey(FunctionKey key) const;
  // These allocate for the role of functions. They are not inlined, so that a
  // heap profile names them.
  [[gnu::noinline]] void ResizeFunctions(size_t size);
  [[gnu::noinline]] void IndexFunctions();

  std::shared_ptr<NamePool> pool_;
  std::shared_ptr<ContextTrie> trie_;
  std::unique_ptr<NodeStore> nodes_;
  std::vector<std::unique_ptr<EditableFunction>> functions_;
  HashedFunctions hashed_;
  FunctionIndex* by_key_;  // The store's, or else `hashed_`.
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_EDITABLE_EDITABLE_STORAGE_H_
