#include "storage/profile/tree_list.h"

#include <cassert>
#include <utility>

#include "base/errors.h"
#include "names/name_merge.h"

namespace slimprof::internal {

// The tables may grow, so names take their full width.
TreeList::TreeList(Tables tables)
    : PackedSource(std::move(tables), nullptr),
      growing_(std::make_shared<PackedFunctions>(NameBits(kMaxIds))),
      writer_(*growing_) {
  functions_ = growing_;
}

absl::Status TreeList::Add(const FunctionTree& tree, ContextId context) {
  assert(!finished() && IsCanonical(tree, &names()));
  assert(context == kNoContext || Index(context) < contexts()->size());
  if (size() == kMaxIds) return OutOfIds("functions");
  growing_->Resize(size() + 1);
  return writer_->Add(size() - 1, tree, context);
}

absl::Status TreeList::AddPacked(uint64_t head, ContextId context,
                                 uint32_t root) {
  assert(!finished());
  if (size() == kMaxIds) return OutOfIds("functions");
  ASSIGN_OR_RETURN(const uint32_t offset,
                   packer().AppendFunction(head, context, root));
  growing_->Resize(size() + 1);
  writer_->Set(size() - 1, offset);
  return absl::OkStatus();
}

void TreeList::Finish(bool tables_frozen) {
  assert(!finished());
  writer_->Finish();
  writer_.reset();
  frozen_ = tables_frozen;
}

absl::StatusOr<SourcePtr> TreeList::WithPackedNames() {
  assert(finished() && contexts() == nullptr);
  std::vector<bool> seen(names().size());
  for (size_t function = 0; function < size(); ++function) {
    const uint32_t name = Index(key(function).name);
    if (seen[name]) return nullptr;
    seen[name] = true;
  }
  ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables({&tables().names, 1}));
  if (!merged.maps[0].ids.empty()) growing_->MapNames(merged.maps[0].ids);
  return std::make_shared<PackedSource>(Tables{std::move(merged.names)},
                                        std::move(functions_));
}

}  // namespace slimprof::internal
