// How the shares of functions differ between two sample profiles.

#include "analysis/changes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/explain.h"
#include "analysis/rows.h"
#include "base/errors.h"
#include "ops/diff.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::analysis {
namespace {

// Whether `function` has samples at the top level, in any context.
bool HasEntry(const Profile& profile, NameRef function) {
  const SourcePtr source = DataOf(profile).functions;
  if (source->contexts() == nullptr)
    return source->FindName(function).has_value();
  const std::optional<NameId> name = source->names().Find(function);
  return name &&
         std::ranges::any_of(
             source->contexts()->EndingIn(*name, source->names()),
             [&](ContextId id) { return source->FindContext(id).has_value(); });
}

Changes WithoutLists(const Overlap& overlap, double similarity) {
  return {similarity, overlap.functions.base, overlap.functions.test,
          overlap.samples.base, overlap.samples.test};
}

absl::StatusOr<Changes> ChangesOfEntries(const Profile& before,
                                         const Profile& after, int threads) {
  ASSIGN_OR_RETURN(const ProfileDiff diff,
                   DiffProfiles(before, after, threads));
  Changes changes = WithoutLists(diff.overlap, diff.similarity);
  for (const auto& [from, to] :
       {std::pair(&diff.hotter, &changes.hotter),
        {&diff.colder, &changes.colder},
        {&diff.appeared, &changes.appeared},
        {&diff.vanished, &changes.vanished},
        {&diff.now_inlined, &changes.now_inlined},
        {&diff.no_longer_inlined, &changes.no_longer_inlined}}) {
    for (const FunctionOverlap& row : *from)
      to->push_back({row.name,
                     {row.samples.base, row.samples.test, row.base_share,
                      row.test_share}});
  }
  return changes;
}

absl::StatusOr<Changes> ChangesOfOwnLines(const Profile& before,
                                          const Profile& after, int threads) {
  ASSIGN_OR_RETURN(const OwnLineDiff diff,
                   DiffOwnLines(before, after, threads));
  Changes changes = WithoutLists(diff.overlap, diff.similarity);
  const Tally& then = diff.tallies[0];
  const Tally& now = diff.tallies[1];
  const NameTable& names = diff.both->names();
  for (size_t i = 0; i < names.size(); ++i) {
    const NameId id = ToNameId(i);
    const Change change = ChangeOf(then.Of(id).both(), then.whole(),
                                   now.Of(id).both(), now.whole());
    if (auto* const list = ListFor(change, changes))
      list->push_back({names.ToString(id), change});
  }
  SortByChange(changes);
  return changes;
}

absl::StatusOr<Rows<Changes::Line>> PairLines(const Profile& before,
                                              const Profile& after,
                                              NameRef function, int threads) {
  // The offset of line 0 changes when the function moves in its file.
  constexpr uint32_t kNoLineKey = UINT32_MAX;
  std::map<uint32_t, Changes::Line> pairs;
  for (const auto& [profile, count, share] :
       {std::tuple(&before, &Change::old_count, &Change::old_share),
        {&after, &Change::new_count, &Change::new_share}}) {
    ASSIGN_OR_RETURN(const SampledLines side,
                     LinesOf(*profile, function, threads));
    for (const FunctionFacts::Line& line : side.lines) {
      Changes::Line& pair =
          pairs[line.offset.no_line ? kNoLineKey : line.offset.value];
      pair.offset = line.offset;
      pair.change.*count = Saturate(line.count());
      pair.change.*share = Share(line.count(), side.whole);
    }
  }
  std::vector<Changes::Line> rows;
  rows.reserve(pairs.size());
  for (const auto& [offset, line] : pairs) rows.push_back(line);
  return RowsOf(std::move(rows));
}

}  // namespace

absl::StatusOr<Changes> AllChanges(const Profile& before, const Profile& after,
                                   const ChangeOptions& options) {
  // A function that is only ever inlined has no share but that of its lines.
  const bool own_lines =
      options.own_lines ||
      std::ranges::any_of(options.functions, [&](NameRef name) {
        return !HasEntry(before, name) && !HasEntry(after, name);
      });
  ASSIGN_OR_RETURN(Changes changes,
                   (own_lines ? ChangesOfOwnLines : ChangesOfEntries)(
                       before, after, options.threads));
  if (before.flags().probe_based || after.flags().probe_based)
    changes.unit = OffsetUnit::kProbe;
  if (options.functions.size() == 1) {
    ASSIGN_OR_RETURN(
        changes.lines,
        PairLines(before, after, options.functions[0], options.threads));
  }
  return changes;
}

}  // namespace slimprof::internal::analysis
