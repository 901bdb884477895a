#include "ops/trim.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/numeric/int128.h"
#include "base/counts.h"
#include "base/errors.h"
#include "io/write_job.h"
#include "ops/derive.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/view.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/tree_builder.h"

namespace slimprof {
namespace internal {
namespace {

absl::StatusOr<SourcePtr> DropIdentical(const SourcePtr& source,
                                        size_t group_size, int threads) {
  // The hash of each body, which is 0 for an empty one, and its function.
  std::vector<std::pair<size_t, uint32_t>> hashed(source->size());
  RETURN_IF_ERROR(ScanFunctions(
      *source, {.threads = threads},
      [&](size_t function, const FunctionTree& tree) {
        const size_t hash =
            absl::Hash<std::vector<uint64_t>>()(BodyWords(tree)) | 1U;
        hashed[function] = {tree.EntryCount() == 1 ? 0 : hash, function};
      }));
  std::ranges::sort(hashed);
  std::vector<bool> dropped(source->size());
  FunctionTree tree;
  for (size_t begin = 0, end = 0; begin < hashed.size(); begin = end) {
    while (end < hashed.size() && hashed[end].first == hashed[begin].first)
      ++end;
    if (hashed[begin].first == 0 || end - begin < group_size) continue;
    std::map<std::vector<uint64_t>, std::vector<uint32_t>> groups;
    for (size_t i = begin; i < end; ++i) {
      RETURN_IF_ERROR(source->Decode(hashed[i].second, tree));
      groups[BodyWords(tree)].push_back(hashed[i].second);
    }
    for (const auto& [body, functions] : groups) {
      for (const uint32_t function : functions)
        dropped[function] = functions.size() >= group_size;
    }
  }
  return ViewWhere(source, [&](size_t function) { return !dropped[function]; });
}

// What goes from inside a function.
struct Pruning {
  std::vector<bool> removed_names = {};  // By id, or empty.
  size_t max_depth = kMaxInlineDepth;
  size_t max_targets = kMaxTreeEntries;
  size_t max_inlinees = kMaxTreeEntries;

  bool Removes(NameId name) const {
    return !removed_names.empty() && removed_names[Index(name)];
  }

  void operator()(FunctionTree& tree) const {
    thread_local TreeBuilder builder;
    thread_local FunctionTree original;
    std::swap(original, tree);
    builder.Start(tree, original.root().name);
    tree.head = original.head;
    Copy(original, original.root(), builder);
    builder.Finish();
  }

  // Fills the builder's open node, and returns how much its total fell.
  uint64_t Copy(const FunctionTree& tree, const Node& node,
                TreeBuilder& builder) const {
    builder.AddLinesOf(tree, node);
    for (const NamedCount& vtable : tree.VtablesOf(node)) {
      if (!Removes(vtable.name)) builder.AddVtable(vtable);
    }
    for (std::span<const NamedCount> rest = tree.TargetsOf(node);
         !rest.empty();) {
      CopyTargets(TakeAt(rest, rest.front().where), builder);
    }
    uint64_t lost = 0;
    const std::vector<const Node*> surplus = SurplusInlinees(node);
    for (const Node& inlinee : Inlinees(node)) {
      if (builder.depth() > max_depth || Removes(inlinee.name) ||
          std::ranges::binary_search(surplus, &inlinee)) {
        lost = SaturatingAdd(lost, inlinee.total);
        continue;
      }
      builder.Open(inlinee.call_site, inlinee.name);
      lost = SaturatingAdd(lost, Copy(tree, inlinee, builder));
      builder.Close();
    }
    lost = std::min(lost, node.total);
    builder.node().total = node.total - lost;

    return lost;
  }

  // The inlinees that are not among the hottest of their location, sorted. Of
  // equal totals, the first name stays.
  std::vector<const Node*> SurplusInlinees(const Node& node) const {
    if (node.size - 1 <= max_inlinees) return {};
    std::vector<const Node*> ranked;
    for (const Node& inlinee : Inlinees(node)) ranked.push_back(&inlinee);
    std::ranges::stable_sort(ranked, [](const Node* a, const Node* b) {
      return std::tie(a->call_site, b->total) <
             std::tie(b->call_site, a->total);
    });
    std::vector<const Node*> surplus;
    for (size_t i = max_inlinees; i < ranked.size(); ++i) {
      if (ranked[i]->call_site == ranked[i - max_inlinees]->call_site)
        surplus.push_back(ranked[i]);
    }
    std::ranges::sort(surplus);
    return surplus;
  }

  void CopyTargets(std::span<const NamedCount> line,
                   TreeBuilder& builder) const {
    thread_local std::vector<const NamedCount*> kept;
    kept.clear();
    for (const NamedCount& target : line) {
      if (!Removes(target.name)) kept.push_back(&target);
    }
    if (kept.size() > max_targets) {
      std::ranges::stable_sort(kept, std::greater(), &NamedCount::count);
      kept.resize(max_targets);
      std::ranges::sort(kept);  // Back into name order.
    }
    for (const NamedCount* target : kept) builder.AddTarget(*target);
  }
};

SourcePtr DropNamed(const SourcePtr& source, const Pruning& pruning) {
  std::vector<ContextFrame> frames;
  return ViewWhere(source, [&](size_t function) {
    source->GetFrames(function, frames);
    return std::ranges::none_of(frames, [&](const ContextFrame& frame) {
      return pruning.Removes(frame.name);
    });
  });
}

absl::StatusOr<SourcePtr> KeepHottest(const SourcePtr& source,
                                      const TrimOptions& options) {
  ASSIGN_OR_RETURN(std::vector<uint32_t> order, OutputOrder(*source));
  if (options.share) {
    std::vector<absl::uint128> sums = {0};  // Of the first 0, 1, ... functions.
    for (const uint32_t function : order) {
      ASSIGN_OR_RETURN(const uint64_t total, source->Total(function));
      sums.push_back(sums.back() + total);
    }
    // In billionths, so that 0.07 of 100 is 7, which in doubles it is not.
    constexpr uint64_t kWhole = 1000000000;
    const absl::uint128 wanted =
        sums.back() * std::llround(*options.share * kWhole);
    order.resize(
        std::ranges::partition_point(
            sums, [&](absl::uint128 sum) { return sum * kWhole < wanted; }) -
        sums.begin());
  }
  order.resize(std::min(order.size(), options.top.value_or(order.size())));
  std::ranges::sort(order);
  return ViewSubset(source, std::move(order));
}

absl::StatusOr<Trimmed> Trim(const Profile& profile,
                             const TrimOptions& options) {
  if (options.share && (std::isnan(*options.share) || *options.share < 0 ||
                        *options.share > 1)) {
    return InvalidArgument("the share of samples to keep must be from 0 to 1");
  }
  if (options.identical_bodies == 1) {
    return InvalidArgument(
        "a group of identical bodies has at least 2 functions");
  }
  ASSIGN_OR_RETURN(const Census before, TakeCensus(profile, options.threads));
  SourcePtr source = DataOf(profile).functions;
  if (options.identical_bodies != 0) {
    ASSIGN_OR_RETURN(source, DropIdentical(source, options.identical_bodies,
                                           options.threads));
  }
  const size_t distinct = source->size();

  Pruning removal;
  if (options.remove) {
    for (size_t id = 0; id < source->names().size(); ++id) {
      removal.removed_names.push_back(
          options.remove(source->names().ToString(ToNameId(id))));
    }
    source = DropNamed(source, removal);
  }
  const size_t unnamed = source->size();
  const bool removes = std::ranges::count(removal.removed_names, true) != 0;

  std::optional<Profile> pruned;
  const auto step = [&](SourcePtr functions,
                        Summarise summarise) -> absl::Status {
    ASSIGN_OR_RETURN(pruned,
                     Derive(pruned ? *pruned : profile, std::move(functions),
                            options.threads, summarise));
    source = DataOf(*pruned).functions;
    return absl::OkStatus();
  };
  if (removes || distinct < profile.size()) {
    RETURN_IF_ERROR(
        step(removes ? ViewEdited(source, std::move(removal)) : source,
             Summarise::kAnew));
  }
  const bool limits_inlinees = options.max_inline_depth || options.max_inlinees;
  if (limits_inlinees || options.max_call_targets) {
    const Pruning limits{
        .max_depth = options.max_inline_depth.value_or(kMaxInlineDepth),
        .max_targets = options.max_call_targets.value_or(kMaxTreeEntries),
        .max_inlinees = options.max_inlinees.value_or(kMaxTreeEntries)};
    RETURN_IF_ERROR(
        step(ViewEdited(source, limits),
             limits_inlinees ? Summarise::kWhole : Summarise::kAsOriginal));
  }
  if (options.share || options.top) {
    ASSIGN_OR_RETURN(SourcePtr hottest, KeepHottest(source, options));
    RETURN_IF_ERROR(step(std::move(hottest), Summarise::kWhole));
  }
  if (!pruned) RETURN_IF_ERROR(step(source, Summarise::kAsOriginal));
  Profile& result = *pruned;
  if (options.remove) {
    SymbolList& symbols = ProfileAccess::StateOf(result).properties.symbols;
    // A symbol goes exactly when a function of its name would.
    const SourcePtr whole = DataOf(profile).functions;
    const NameTable& names = whole->names();
    symbols = FilterSymbols(symbols, [&](NameRef symbol) {
      if (const std::optional<NameId> id = names.Find(symbol))
        return !options.remove(names.ToString(*id));
      return !options.remove(
          symbol.has_text() && names.guid_only_count() == 0
              ? std::string(symbol.text())
              : std::to_string(static_cast<uint64_t>(symbol.guid())));
    });
  }
  ASSIGN_OR_RETURN(const Census after, TakeCensus(result, options.threads));
  return Trimmed{.profile = std::move(result),
                 .before = before,
                 .after = after,
                 .identical_functions = profile.size() - distinct,
                 .named_functions = distinct - unnamed,
                 .cold_functions = unnamed - source->size()};
}

}  // namespace

absl::Status TrimToSizeLimit(Trimmed& trimmed, const WriteOptions& options) {
  Profile& profile = trimmed.profile;
  ASSIGN_OR_RETURN(const ProfileData data, DataToWrite(profile, options));
  ASSIGN_OR_RETURN(std::vector<uint32_t> kept, MostThatFit(data, options));
  trimmed.cold_functions += profile.size() - kept.size();
  ASSIGN_OR_RETURN(profile,
                   Derive(profile, ViewSubset(data.functions, std::move(kept)),
                          options.threads, Summarise::kWhole));
  ASSIGN_OR_RETURN(trimmed.after, TakeCensus(profile, options.threads));
  return absl::OkStatus();
}

void WarnIfSummaryIsStale(const WarningHandler& warn, std::string_view path,
                          const Summary& borrowed, const Summary& own) {
  const uint64_t taken = borrowed.Threshold(kHotCutoff).value_or(0);
  const uint64_t right = own.Threshold(kHotCutoff).value_or(0);
  const auto [low, high] = std::minmax(taken, right);
  if (high - low <= low) return;
  Warn(warn, PrintablePath(path), ": its hot threshold is ", taken,
       ", and the profile's ", right,
       "; take the summary from a newer profile");
}

}  // namespace internal

absl::StatusOr<Profile> FilterFunctions(
    const Profile& profile,
    absl::FunctionRef<bool(const std::string& key)> keep, int threads) {
  return internal::CatchOutOfMemory([&] {
    const internal::SourcePtr source = internal::DataOf(profile).functions;
    const internal::SourcePtr kept =
        internal::ViewWhere(source, [&](size_t function) {
          return keep(source->KeyToString(source->key(function)));
        });
    return internal::Derive(profile, kept, threads,
                            kept->size() < source->size()
                                ? internal::Summarise::kAnew
                                : internal::Summarise::kAsOriginal,
                            /*eager=*/false);
  });
}

absl::StatusOr<Trimmed> TrimProfile(const Profile& profile,
                                    const TrimOptions& options) {
  return internal::CatchOutOfMemory(internal::Trim, profile, options);
}

}  // namespace slimprof
