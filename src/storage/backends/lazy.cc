#include "slimprof/backends/lazy.h"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/memory.h"
#include "slimprof/backends/arena.h"
#include "storage/profile/packed_queries.h"
#include "storage/profile/profile_data.h"
#include "storage/tree/node_packer.h"

namespace slimprof {
namespace internal {
namespace {

// Packs a function of a frozen source when it is first opened. Opening it again
// takes no lock.
class LazyStorage final : public Storage {
 public:
  explicit LazyStorage(const SourcePtr& source)
      : kept_(source),
        queries_(*source),
        pages_(RunsOf(source->size()).size()) {
    source_ = kept_.get();
    keeps_source_ = true;
  }

  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    const Page* page =
        pages_[function / kFunctionsPerRun].load(std::memory_order_acquire);
    const uint8_t* packed = page == nullptr
                                ? nullptr
                                : (*page)[function % kFunctionsPerRun].load(
                                      std::memory_order_acquire);
    if (packed == nullptr) [[unlikely]] {
      ASSIGN_OR_RETURN(packed, PackAlone(function));
    }
    return queries_.HandleOf(PackedFunction(packed));
  }

  void AddMemoryUsage(MemoryUsage& usage) const override {
    Storage::AddMemoryUsage(usage);
    const std::scoped_lock lock(mutex_);
    usage.index += ((pages_.size() + owned_pages_.capacity()) * sizeof(void*)) +
                   (owned_pages_.size() * sizeof(Page)) +
                   AllocatedBytes(blocks_);
    for (const ByteBuffer& block : blocks_) {
      usage.nodes += block.size();
      usage.slack += AllocatedBytes(block.capacity()) - block.size();
    }
    usage.nodes -= record_bytes_;
    usage.records += record_bytes_;
  }

 private:
  // Pages keep the table small when few of many functions are opened.
  using Page = std::array<std::atomic<const uint8_t*>, kFunctionsPerRun>;

  absl::StatusOr<const uint8_t*> PackAlone(size_t function) const {
    FunctionTree tree;
    RETURN_IF_ERROR(source().Decode(function, tree));
    NodePacker packer(queries_.name_bits());
    ASSIGN_OR_RETURN(const uint32_t offset,
                     packer.Add(tree, source().key(function).context));
    ByteBuffer block = packer.Seal();

    const std::scoped_lock lock(mutex_);
    std::atomic<Page*>& page = pages_[function / kFunctionsPerRun];
    if (page == nullptr) {
      page = owned_pages_.emplace_back(std::make_unique<Page>()).get();
    }
    std::atomic<const uint8_t*>& slot = (*page)[function % kFunctionsPerRun];
    if (slot == nullptr) {  // Else another thread was faster.
      const char* bytes = blocks_.emplace_back(std::move(block)).data();
      record_bytes_ += packer.record_bytes();
      slot = reinterpret_cast<const uint8_t*>(bytes) + offset;
    }
    return slot.load();
  }

  SourcePtr kept_;
  PackedQueries queries_;
  mutable std::vector<std::atomic<Page*>> pages_;
  mutable std::mutex mutex_;  // For stores into pages, and for what follows.
  mutable std::vector<std::unique_ptr<Page>> owned_pages_;
  mutable std::vector<ByteBuffer> blocks_;
  mutable uint64_t record_bytes_ = 0;
};

absl::StatusOr<std::shared_ptr<Storage>> BuildLazy(
    const SourcePtr& source, const BuildOptions& options) {
  if (options.eager || !source->frozen())
    return ProfileAccess::BuilderOf(ArenaBackend())(source, options);
  return std::make_shared<LazyStorage>(source);
}

}  // namespace
}  // namespace internal

Backend LazyBackend() { return {"lazy", false, internal::BuildLazy}; }

}  // namespace slimprof
