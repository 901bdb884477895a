#include "ops/derive.h"

#include <memory>
#include <utility>

#include "base/errors.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/survey.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

class DerivedView final : public SourceView {
 public:
  DerivedView(Tables tables, SourcePtr source, TreeEdit edit,
              std::vector<ContextId> keys)
      : SourceView(std::move(tables), std::move(source)),
        edit_(std::move(edit)),
        keys_(std::move(keys)) {}

  FunctionKey key(size_t function) const override {
    return keys_.empty() ? SourceView::key(function)
                         : contexts()->Key(keys_[function]);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    RETURN_IF_ERROR(SourceView::Decode(function, tree));
    if (edit_) edit_(tree);
    return absl::OkStatus();
  }

 private:
  TreeEdit edit_;
  std::vector<ContextId> keys_;
};

absl::Status DropUnusedSymbols(const FunctionSource& source, int threads,
                               SymbolList& symbols) {
  if (symbols == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto survey, SurveyOf(source, {threads}));
  symbols = WithoutUnusedNames(symbols, source.names(), [&](NameId name) {
    return survey->roles[Index(name)] != 0;
  });
  return absl::OkStatus();
}

// Whether `part`, which was cut from `whole`, lacks any function or count.
absl::StatusOr<bool> HoldsLess(const SourcePtr& part, const SourcePtr& whole,
                               int threads) {
  if (part->size() < whole->size()) return true;
  const SummaryOptions options{.contextless = false, .threads = threads};
  ASSIGN_OR_RETURN(const Summary kept, ComputeSummary(part, options));
  ASSIGN_OR_RETURN(const Summary all, ComputeSummary(whole, options));
  return kept.num_counts < all.num_counts;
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
                               int threads, Summarise summarise, bool eager) {
  ProfileData old = DataOf(original);
  RETURN_IF_ERROR(IsFlowSensitive(old, threads).status());
  ProfileData data{std::move(functions), old.properties};
  data.properties.known_part = false;
  bool is_cut = false;
  if (summarise == Summarise::kWhole) {
    ASSIGN_OR_RETURN(is_cut, HoldsLess(data.functions, old.functions, threads));
  }
  if (summarise == Summarise::kAnew) {
    data.properties.summary.reset();
  } else if (is_cut) {
    ASSIGN_OR_RETURN(data.properties,
                     PropertiesOfPart(old, {.threads = threads}));
  } else {
    ASSIGN_OR_RETURN(data.properties.summary, SummaryOfWhole(old, threads));
  }
  data.properties.flags.context_sensitive =
      data.functions->contexts() != nullptr;
  ASSIGN_OR_RETURN(Profile result,
                   MakeProfile(std::move(data), original.backend(),
                               {{threads}, eager, /*survey=*/true}));
  ProfileProperties& properties = ProfileAccess::StateOf(result).properties;
  if (properties.summary)
    RETURN_IF_ERROR(MarkAsPart(result, *properties.summary, threads));
  RETURN_IF_ERROR(DropUnusedSymbols(*DataOf(result).functions, threads,
                                    properties.symbols));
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
  return InvalidArgument("the kinds differ: cannot ", verb, " ", kind,
                         " profile with non-", kind, " profile");
}

absl::StatusOr<SumPtr> SumByContext(
    const SourcePtr& source, std::vector<uint32_t> functions,
    absl::FunctionRef<void(std::vector<ContextFrame>&)> rewrite) {
  const auto trie = std::make_shared<ContextTrie>();
  std::vector<ContextId> keys;
  std::vector<ContextFrame> frames;
  for (const uint32_t function : functions) {
    source->GetFrames(function, frames);
    rewrite(frames);
    ASSIGN_OR_RETURN(keys.emplace_back(), trie->Intern(frames));
  }
  return UnionSource::Create(
      {{ViewRekeyed(ViewSubset(source, std::move(functions)), trie,
                    std::move(keys))}},
      {.collision = Collision::kHottest});
}

absl::StatusOr<Profile> DeriveSum(const Profile& original, const SumPtr& sum,
                                  const LayoutOptions& options) {
  ASSIGN_OR_RETURN(Profile result, Derive(original, sum, options.threads));
  RETURN_IF_ERROR(sum->ReportLosses("", options.warn));
  return result;
}

SourcePtr WithoutAttributes(SourcePtr source) {
  return ViewEdited(std::move(source),
                    [](FunctionTree& tree) { tree.nodes[0].attributes = 0; });
}

}  // namespace slimprof::internal
