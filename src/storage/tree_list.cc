#include "storage/tree_list.h"

#include <utility>

namespace slimprof::internal {

// The tables may grow, so names take their full width.
TreeList::TreeList(Tables tables)
    : FunctionSource(std::move(tables)),
      functions_(sizeof(NameId)),
      writer_(functions_) {}

absl::Status TreeList::Add(const FunctionTree& tree, ContextId context) {
  if (size() == kMaxIds) return OutOfIds("functions");
  functions_.Resize(size() + 1);
  return writer_->Add(size() - 1, tree, context);
}

void TreeList::Finish(bool tables_frozen) {
  writer_->Finish();
  writer_.reset();
  frozen_ = tables_frozen;
}

FunctionKey TreeList::key(size_t function) const {
  return functions_.key(function);
}

absl::Status TreeList::Decode(size_t function, FunctionTree& tree) const {
  functions_[function].Unpack(functions_.name_bytes(), tree);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> TreeList::Total(size_t function) const {
  return functions_.total(function);
}

void TreeList::AddMemoryUsage(MemoryUsage& usage) const {
  FunctionSource::AddMemoryUsage(usage);
  functions_.AddMemoryUsage(usage);
}

}  // namespace slimprof::internal
