#ifndef SLIMPROF_STORAGE_PROFILE_TREE_LIST_H_
#define SLIMPROF_STORAGE_PROFILE_TREE_LIST_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "storage/profile/function_source.h"
#include "storage/profile/packed_functions.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Collects trees, packed, for a reader or an operation that makes them one by
// one. The tables may be another source's, or the caller's own and still
// growing. If keys repeat, the list is fit only as an input of UnionSource.
class TreeList final : public PackedSource {
 public:
  explicit TreeList(Tables tables);

  // `tree` is canonical. The key is its root's name and `context`.
  absl::Status Add(const FunctionTree& tree, ContextId context = kNoContext);
  // In place of Add(), for a caller that packs the nodes itself, with packer().
  NodePacker& packer() { return writer_->Start(size()); }
  absl::Status AddPacked(uint64_t head, ContextId context, uint32_t root);
  // Call after the last Add() and before any read. `tables_frozen` promises
  // that the tables will not change again.
  void Finish(bool tables_frozen);

  // For a finished list without contexts, which is then read no more:
  // the same functions with a packed table of names, which `arena` takes as
  // they are. Null if keys repeat, and the list is then unchanged.
  absl::StatusOr<SourcePtr> WithPackedNames();

  bool frozen() const override { return frozen_; }

 private:
  bool finished() const { return !writer_.has_value(); }

  std::shared_ptr<PackedFunctions> growing_;  // `functions_`, but writable.
  std::optional<PackedFunctions::Writer> writer_;  // Until Finish().
  bool frozen_ = false;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_TREE_LIST_H_
