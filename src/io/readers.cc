#include "io/readers.h"

#include <utility>

#include "base/errors.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

constexpr std::string_view kBytesFollow =
    " bytes follow the end of the profile; if files were joined, give each as "
    "an input of its own";

absl::Status TrailingBytes(const Input& input, size_t end) {
  return DataLoss(input.name(), ": byte ", end, ": ",
                  input.bytes().size() - end, kBytesFollow);
}

bool IsTrailingBytes(const absl::Status& status) {
  return ToStd(status.message()).ends_with(kBytesFollow);
}

bool MaskDiscriminators(uint32_t mask, FunctionTree& tree) {
  if (mask == 0xffffffff) return false;
  uint32_t seen = 0;
  const auto apply = [&](LineLocation& where) {
    seen |= where.discriminator;
    where.discriminator &= mask;
  };
  for (Node& node : tree.nodes) apply(node.call_site);
  for (Record& record : tree.records) apply(record.where);
  for (NamedCount& target : tree.targets) apply(target.where);
  for (NamedCount& vtable : tree.vtables) apply(vtable.where);
  return (seen & ~mask) != 0;
}

absl::StatusOr<SourcePtr> AddUpRepeats(std::vector<SourcePtr> pieces,
                                       const Input& input,
                                       const WarningHandler& warn) {
  std::vector<UnionInput> inputs;
  inputs.reserve(pieces.size());
  for (SourcePtr& piece : pieces) inputs.push_back({std::move(piece)});
  ASSIGN_OR_RETURN(auto sum,
                   UnionSource::Create(std::move(inputs),
                                       {.collision = Collision::kRepeat}));
  RETURN_IF_ERROR(sum->DecodeSums());
  RETURN_IF_ERROR(sum->ReportLosses(input.name(), warn));
  return sum;
}

}  // namespace slimprof::internal
