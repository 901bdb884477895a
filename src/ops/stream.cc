#include "base/out_of_memory.h"
#include "base/status_macros.h"
#include "slimprof/inspect.h"
#include "storage/profile/packed_storage.h"
#include "storage/profile/profile_data.h"
#include "storage/tree/node_packer.h"

namespace slimprof {
namespace internal {
namespace {

// Holds only the function that was opened last. For one thread.
class Window final : public PackedStorage {
 public:
  explicit Window(SourcePtr source)
      : PackedStorage(source->tables()),
        source_(std::move(source)),
        packer_(name_bytes()) {}

  size_t size() const override { return source_->size(); }
  FunctionKey key(size_t function) const override {
    return source_->key(function);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    return source_->Decode(function, tree);
  }
  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    RETURN_IF_ERROR(Decode(function, tree_));
    ASSIGN_OR_RETURN(const uint32_t offset,
                     packer_.Add(tree_, key(function).context));
    block_ = packer_.Seal();
    return View(PackedFunction(reinterpret_cast<const uint8_t*>(block_.data()) +
                               offset));
  }

 private:
  SourcePtr source_;
  mutable FunctionTree tree_;
  mutable NodePacker packer_;
  mutable ByteBuffer block_;
};

absl::Status Stream(const Profile& profile,
                    absl::FunctionRef<absl::Status(FunctionSamples)> visit,
                    int threads) {
  const SourcePtr source = DataOf(profile).functions;
  const Window window(source);
  RETURN_IF_ERROR(TakeCensus(profile, threads).status());
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, OutputOrder(*source));
  for (const uint32_t function : order) {
    ASSIGN_OR_RETURN(const FunctionSamples samples, window.Open(function));
    RETURN_IF_ERROR(visit(samples));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal

absl::Status StreamFunctions(
    const Profile& profile,
    absl::FunctionRef<absl::Status(FunctionSamples)> visit, int threads) {
  return internal::CatchOutOfMemory(
      [&] { return internal::Stream(profile, visit, threads); });
}

}  // namespace slimprof
