#include "ops/derive.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/union_source.h"

namespace slimprof::internal {
namespace {

class DerivedView final : public FunctionSource {
 public:
  DerivedView(Tables tables, SourcePtr source, TreeEdit edit,
              std::vector<ContextId> keys)
      : FunctionSource(std::move(tables)),
        source_(std::move(source)),
        edit_(std::move(edit)),
        keys_(std::move(keys)) {}

  size_t size() const override { return source_->size(); }
  FunctionKey key(size_t function) const override {
    return keys_.empty() ? source_->key(function)
                         : contexts()->Key(keys_[function]);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    RETURN_IF_ERROR(source_->Decode(function, tree));
    if (edit_) edit_(tree);
    return absl::OkStatus();
  }

 private:
  SourcePtr source_;
  TreeEdit edit_;
  std::vector<ContextId> keys_;
};

}  // namespace

SourcePtr ViewEdited(SourcePtr source, TreeEdit edit) {
  Tables tables = source->tables();
  return std::make_shared<DerivedView>(std::move(tables), std::move(source),
                                       std::move(edit),
                                       std::vector<ContextId>());
}

SourcePtr ViewRekeyed(SourcePtr source,
                      std::shared_ptr<const ContextTrie> contexts,
                      std::vector<ContextId> keys) {
  Tables tables{source->tables().names, std::move(contexts)};
  return std::make_shared<DerivedView>(std::move(tables), std::move(source),
                                       nullptr, std::move(keys));
}

absl::StatusOr<Profile> Derive(const Profile& original, SourcePtr functions,
                               int threads) {
  ProfileData data = DataOf(original);
  data.properties.summary.reset();
  data.properties.flags.context_sensitive = functions->contexts() != nullptr;
  data.functions = std::move(functions);
  return MakeProfile(std::move(data), original.backend(),
                     {.threads = threads, .eager = true});
}

absl::StatusOr<std::shared_ptr<UnionSource>> SideBySide(const Profile& first,
                                                        const Profile& second) {
  if (first.size() != 0 && second.size() != 0) {
    RETURN_IF_ERROR(CheckSameKind(first.flags(), second.flags(), "compare"));
  }
  return UnionSource::Create(
      {{DataOf(first).functions}, {DataOf(second).functions}});
}

absl::Status CheckSameKind(const ProfileFlags& a, const ProfileFlags& b,
                           const char* verb) {
  const char* kind = a.probe_based != b.probe_based ? "probe-based"
                     : a.context_sensitive != b.context_sensitive ? "CS"
                                                                  : nullptr;
  if (kind == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the kinds differ: cannot ", verb, " ", kind,
                   " profile with non-", kind, " profile"));
}

}  // namespace slimprof::internal
