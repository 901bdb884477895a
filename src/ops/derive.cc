#include "ops/derive.h"

#include <atomic>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "storage/profile/profile_state.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/union_source.h"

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
  absl::Status CheckUnchanged(Freshness freshness) const override {
    return source_->CheckUnchanged(freshness);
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

absl::Status DropUnusedSymbols(const FunctionSource& source, int threads,
                               SymbolList& symbols) {
  if (symbols == nullptr) return absl::OkStatus();
  std::vector<std::atomic<bool>> used(source.names().size());
  const auto use = [&](NameId name) {
    if (!used[Index(name)].load(std::memory_order_relaxed))
      used[Index(name)] = true;
  };
  RETURN_IF_ERROR(ScanFunctions(
      source, {threads}, [&](size_t, size_t function, FunctionTree& tree) {
        tree.ForEachName(use);
        for (ContextId id = source.key(function).context; id != kNoContext;
             id = source.contexts()->caller(id)) {
          use(source.contexts()->function(id));
        }
        return absl::OkStatus();
      }));
  symbols = WithoutUnusedNames(symbols, source.names(), [&](NameId name) {
    return used[Index(name)].load();
  });
  return absl::OkStatus();
}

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
                               int threads, Summarise summarise) {
  ProfileData old = DataOf(original);
  RETURN_IF_ERROR(IsFlowSensitive(old, threads).status());
  ProfileData data{std::move(functions), old.properties};
  data.properties.known_part = false;
  if (summarise == Summarise::kAnew) {
    data.properties.summary.reset();
  } else if (summarise == Summarise::kWhole &&
             data.functions->size() < original.size()) {
    ASSIGN_OR_RETURN(data.properties,
                     PropertiesOfPart(old, {.threads = threads}));
  } else {
    ASSIGN_OR_RETURN(data.properties.summary, SummaryOfWhole(old, threads));
  }
  data.properties.flags.context_sensitive =
      data.functions->contexts() != nullptr;
  ASSIGN_OR_RETURN(Profile result,
                   MakeProfile(std::move(data), original.backend(),
                               {.threads = threads, .eager = true}));
  ProfileAccess::State& state = ProfileAccess::StateOf(result);
  if (state.properties.summary) {
    RETURN_IF_ERROR(MarkAsPart(state.storage, *state.properties.summary,
                               threads, state.properties));
  }
  RETURN_IF_ERROR(
      DropUnusedSymbols(*state.storage, threads, state.properties.symbols));
  return result;
}

absl::StatusOr<std::shared_ptr<UnionSource>> SideBySide(const Profile& first,
                                                        const Profile& second) {
  if (first.size() != 0 && second.size() != 0) {
    RETURN_IF_ERROR(CheckSameKind(first.flags(), second.flags(), "compare"));
  }
  const auto side = [](const Profile& profile) {
    return profile.size() == 0 ? EmptySource(/*with_contexts=*/false)
                               : DataOf(profile).functions;
  };
  return UnionSource::Create({{side(first)}, {side(second)}});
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
