#include "base/errors.h"
#include "slimprof/inspect.h"
#include "storage/profile/packed_queries.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/view.h"
#include "storage/tree/node_packer.h"

namespace slimprof {
namespace internal {
namespace {

// Holds only the function that was opened last. For one thread.
class Window final : public PlainView<PackedStorage> {
 public:
  explicit Window(const SourcePtr& source)
      : PlainView(source), packer_(name_bits()) {}

  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    RETURN_IF_ERROR(Decode(function, tree_));
    ASSIGN_OR_RETURN(const uint32_t offset,
                     packer_.Add(tree_, key(function).context));
    block_ = packer_.Seal();
    return HandleOf(PackedFunction(
        reinterpret_cast<const uint8_t*>(block_.data()) + offset));
  }

 private:
  mutable FunctionTree tree_;
  mutable NodePacker packer_;
  mutable ByteBuffer block_;
};

absl::Status Stream(const Profile& profile,
                    absl::FunctionRef<absl::Status(FunctionSamples)> visit,
                    int threads) {
  const SourcePtr source = DataOf(profile).functions;
  const Window window(source);
  RETURN_IF_ERROR(ValidateAll(*source, threads).status());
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
  return internal::CatchOutOfMemory(internal::Stream, profile, visit, threads);
}

}  // namespace slimprof
