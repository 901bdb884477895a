
#include "storage/profile/view.h"

#include <memory>
#include <string>
#include <utility>

#include "base/errors.h"
#include "base/hash_table.h"
#include "base/memory.h"
#include "names/name_pool.h"
#include "storage/profile/tree_list.h"

namespace slimprof::internal {
namespace {

// It leaves the trees as they are, so the source's quicker answers hold too.
class SubsetView final : public SourceView, public DirectPacking {
 public:
  SubsetView(const SourcePtr& source, std::vector<uint32_t> functions)
      : SourceView(source), functions_(std::move(functions)) {}

  size_t size() const override { return functions_.size(); }
  absl::StatusOr<size_t> Validate(size_t function,
                                  FunctionTree& scratch) const override {
    return source().Validate(functions_[function], scratch);
  }
  absl::StatusOr<uint64_t> Total(size_t function) const override {
    return source().Total(functions_[function]);
  }
  std::optional<uint32_t> Pack(size_t function,
                               std::span<const NameId> name_map,
                               NodePacker& packer) const override {
    if (direct_ == nullptr) return std::nullopt;
    return direct_->Pack(functions_[function], name_map, packer);
  }
  bool frozen() const override { return source().frozen(); }
  void AddMemoryUsage(MemoryUsage& usage) const override {
    SourceView::AddMemoryUsage(usage);
    usage.index += AllocatedBytes(functions_);
  }

 protected:
  size_t Inner(size_t function) const override { return functions_[function]; }

 private:
  std::vector<uint32_t> functions_;
  const DirectPacking* direct_ = DirectPacking::Of(source());
};

// Copies the names that are asked for into a pool.
class NameCopier {
 public:
  NameCopier(const NameTable& from, NamePool& to) : from_(from), to_(to) {}

  void Translate(NameId& name) {
    const auto [entry, is_new] = ids_.try_emplace(name);
    if (is_new) {
      const absl::StatusOr<NameId> id = to_.Intern(from_.Get(name, scratch_));
      status_.Update(id.status());
      entry->second = id.value_or(kNoName);
    }
    name = entry->second;
  }

  const absl::Status& status() const { return status_; }

 private:
  const NameTable& from_;
  NamePool& to_;
  HashMap<NameId, NameId> ids_;
  std::string scratch_;
  absl::Status status_;
};

}  // namespace

SourcePtr ViewSubset(const SourcePtr& source, std::vector<uint32_t> functions) {
  return std::make_shared<SubsetView>(source, std::move(functions));
}

std::vector<uint32_t> FunctionsWhere(const FunctionSource& source,
                                     FunctionPredicate keep) {
  std::vector<uint32_t> kept;
  for (uint32_t function = 0; function < source.size(); ++function) {
    if (keep(function)) kept.push_back(function);
  }
  return kept;
}

absl::StatusOr<SourcePtr> CopySubset(const FunctionSource& source,
                                     std::span<const uint32_t> functions) {
  const auto names = std::make_shared<NamePool>();
  const auto contexts =
      source.contexts() == nullptr ? nullptr : std::make_shared<ContextTrie>();
  auto list = std::make_shared<TreeList>(Tables{names, contexts});
  NameCopier copier(source.names(), *names);
  FunctionTree tree;
  std::vector<ContextFrame> frames;
  RETURN_IF_ERROR(source.CheckUnchanged());
  for (const uint32_t function : functions) {
    RETURN_IF_ERROR(source.Decode(function, tree));
    tree.ForEachName([&](NameId& name) { copier.Translate(name); });
    ContextId context = kNoContext;
    if (contexts != nullptr) {
      source.GetFrames(function, frames);
      for (ContextFrame& frame : frames) copier.Translate(frame.name);
      ASSIGN_OR_RETURN(context, contexts->Intern(frames));
    }
    RETURN_IF_ERROR(copier.status());
    RETURN_IF_ERROR(list->Add(tree, context));
  }
  RETURN_IF_ERROR(source.CheckUnchanged());
  list->Finish(/*tables_frozen=*/true);
  return list;
}

}  // namespace slimprof::internal
