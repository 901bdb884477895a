#include "generate/finish.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/histogram.h"
#include "generate/preinline/pre_inliner.h"
#include "ops/derive.h"
#include "slimprof/backends/arena.h"
#include "slimprof/layout.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/view.h"
namespace slimprof::internal::generate {
namespace {

// The compiler gives these names to other functions in every module, so that no
// profile could be matched with the right one.
bool IsAmbiguous(std::string_view name) {
  return name.starts_with("__cxx_global_var_init") ||
         name.starts_with("__tls_init");
}

void CopyWithout(const std::vector<bool>& dropped, const FunctionTree& from,
                 const Node& node, FunctionTree& to) {
  const size_t index = to.nodes.size();
  to.nodes.push_back(CopyEntries(from, node, to));
  for (const Node& inlinee : Inlinees(node)) {
    if (!dropped[Index(inlinee.name)]) CopyWithout(dropped, from, inlinee, to);
  }
  to.nodes[index].size = static_cast<uint32_t>(to.nodes.size() - index);
}

class Finisher {
 public:
  Finisher(Profile profile, Sampled& sampled, const Settings& settings)
      : profile_(std::move(profile)),
        sampled_(sampled),
        rule_(settings.finish),
        options_{settings.common.threads, settings.common.warn} {}

  // Whatever is below `cold` is trimmed or merged, as the rule says.
  absl::StatusOr<Profile> Run(uint64_t cold) {
    const bool has_contexts = profile_.flags().context_sensitive;
    RETURN_IF_ERROR(ReduceCold(cold));
    if (has_contexts && rule_.nest) {
      ASSIGN_OR_RETURN(profile_,
                       Nest(profile_, rule_.duplicate_into_base, options_));
    }
    RETURN_IF_ERROR(DropAmbiguous());
    if (rule_.mark_all_inlined) {
      RETURN_IF_ERROR(Replace(ViewEdited(source(), [](FunctionTree& tree) {
        for (Node& node : tree.nodes) node.attributes |= kShouldBeInlined;
      })));
    }
    ProfileFlags flags = profile_.flags();
    flags.preinlined |=
        rule_.mark_all_inlined || (has_contexts && rule_.pre_inline);
    RETURN_IF_ERROR(profile_.SetFlags(flags));
    if (rule_.list_symbols) RETURN_IF_ERROR(ListSymbols());
    return std::move(profile_);
  }

 private:
  SourcePtr source() const { return DataOf(profile_).functions; }

  absl::Status Replace(SourcePtr functions) {
    ASSIGN_OR_RETURN(profile_, Derive(profile_, std::move(functions),
                                      options_.threads, Summarise::kAnew));
    return absl::OkStatus();
  }

  absl::Status ReduceCold(uint64_t threshold) {
    const ContextTrie* const contexts = source()->contexts();
    const bool merge =
        contexts != nullptr && rule_.merge_cold.value_or(!rule_.pre_inline);
    if (!merge && !rule_.trim_cold) return absl::OkStatus();
    if (merge || contexts == nullptr || !rule_.pre_inline) {
      ASSIGN_OR_RETURN(profile_, ReduceColdContexts(profile_,
                                                    {threshold, rule_.trim_cold,
                                                     merge, rule_.cold_frames},
                                                    options_));
      return absl::OkStatus();
    }
    // What the pre-inliner has chosen stays, however cold.
    const SourcePtr all = source();
    return Replace(ViewWhere(all, [&](uint32_t function) {
      return contexts->caller(all->key(function).context) != kNoContext ||
             all->Total(function).value_or(threshold) >= threshold;
    }));
  }

  absl::Status DropAmbiguous() {
    const SourcePtr all = source();
    std::vector<bool> dropped(all->names().size());
    for (const auto [id, name] : NameReader(all->names()))
      dropped[Index(id)] = IsAmbiguous(name.text());
    if (std::ranges::count(dropped, true) == 0) return absl::OkStatus();
    return Replace(ViewEdited(
        ViewWhere(all,
                  [&](uint32_t function) {
                    return !dropped[Index(all->key(function).name)];
                  }),
        [&dropped](FunctionTree& tree) {
          if (std::ranges::none_of(tree.nodes, [&](const Node& node) {
                return dropped[Index(node.name)];
              }))
            return;
          FunctionTree kept{tree.head};
          CopyWithout(dropped, tree, tree.root(), kept);
          tree = std::move(kept);
        }));
  }

  absl::Status ListSymbols() {
    // A name that the profile knows and does not use would be taken for one
    // that was trimmed, and be left out of the list.
    const SourcePtr all = source();
    ASSIGN_OR_RETURN(
        const SourcePtr tight,
        CopySubset(*all, FunctionsWhere(*all, [](uint32_t) { return true; })));
    RETURN_IF_ERROR(Replace(tight));
    program::Program& program = sampled_.program();
    program.functions().ReadAll();
    std::vector<std::string_view> names;
    for (const program::Function& function : program.functions().all())
      names.push_back(program.names()->Get(function.name).text());
    return profile_.AddSymbols(names);
  }

  Profile profile_;
  Sampled& sampled_;
  const FinishRule& rule_;
  LayoutOptions options_;
};

}  // namespace

absl::StatusOr<Profile> Finish(ProfileData data, Sampled& sampled,
                               const Settings& settings) {
  const FinishRule& rule = settings.finish;
  const int threads = settings.common.threads;
  const bool has_contexts = data.functions->contexts() != nullptr;
  uint64_t hot = 0;
  Hotness hotness = {};
  if (has_contexts || rule.trim_cold) {
    constexpr uint32_t kHottestCutoff = 100000;
    ASSIGN_OR_RETURN(const Summary summary,
                     ComputeSummary(data.functions, {.threads = threads}));
    ASSIGN_OR_RETURN(hot, ThresholdAt(summary, rule.thresholds.hot_cutoff,
                                      rule.thresholds.hot_count));
    ASSIGN_OR_RETURN(hotness.cold,
                     ThresholdAt(summary, rule.thresholds.cold_cutoff,
                                 rule.thresholds.cold_count));
    ASSIGN_OR_RETURN(hotness.hottest, ThresholdAt(summary, kHottestCutoff));
  }
  if (has_contexts && rule.pre_inline) {
    ASSIGN_OR_RETURN(data.functions,
                     PreInline(*data.functions, sampled, rule.pre_inliner,
                               hotness, threads));
  }
  data.properties.summary.reset();
  data.properties.known_part = false;
  ASSIGN_OR_RETURN(Profile profile,
                   MakeProfile(std::move(data), ArenaBackend(), {{threads}}));
  return Finisher(std::move(profile), sampled, settings)
      .Run(has_contexts ? hot : hotness.cold);
}

}  // namespace slimprof::internal::generate
