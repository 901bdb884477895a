#include "base/errors.h"
#include "slimprof/inspect.h"
#include "storage/profile/packed_queries.h"
#include "storage/profile/profile_data.h"
#include "storage/tree/node_packer.h"

namespace slimprof {
namespace internal {
namespace {

absl::Status Stream(const Profile& profile,
                    absl::FunctionRef<absl::Status(FunctionSamples)> visit,
                    int threads) {
  const SourcePtr source = DataOf(profile).functions;
  RETURN_IF_ERROR(ValidateAll(*source, threads).status());
  ASSIGN_OR_RETURN(const std::vector<uint32_t> order, OutputOrder(*source));
  // Only one function is packed at a time.
  const PackedQueries queries(*source);
  NodePacker packer(queries.name_bits());
  FunctionTree tree;
  for (const uint32_t function : order) {
    RETURN_IF_ERROR(source->Decode(function, tree));
    ASSIGN_OR_RETURN(const uint32_t offset,
                     packer.Add(tree, source->key(function).context));
    const ByteBuffer block = packer.Seal();
    RETURN_IF_ERROR(visit(queries.HandleOf(PackedFunction(
        reinterpret_cast<const uint8_t*>(block.data()) + offset))));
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
