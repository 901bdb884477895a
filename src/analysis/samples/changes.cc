#include "analysis/samples/changes.h"

#include <map>
#include <tuple>

#include "base/errors.h"
#include "analysis/samples/explain.h"
#include "ops/tally.h"
#include "slimprof/compare.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::cli {
namespace {

enum GroupIndex : uint8_t { kHotter, kColder, kAppeared, kVanished };

ShareChanges WithoutRows(const Overlap& overlap, double similarity) {
  return {.similarity = similarity,
          .old_functions = overlap.functions.base,
          .new_functions = overlap.functions.test,
          .old_total = overlap.samples.base,
          .new_total = overlap.samples.test,
          .groups = {{"hotter", "Hotter"},
                     {"colder", "Colder"},
                     {"appeared", "Appeared"},
                     {"vanished", "Vanished"},
                     {"now_inlined", "Now only inlined", {}, false},
                     {"no_longer_inlined", "Was only inlined", {}, false}}};
}

absl::StatusOr<ShareChanges> ChangesOfEntries(const Profile& before,
                                              const Profile& after,
                                              int threads) {
  ASSIGN_OR_RETURN(const ProfileDiff diff,
                   DiffProfiles(before, after, threads));
  ShareChanges changes = WithoutRows(diff.overlap, diff.similarity);
  auto group = changes.groups.begin();
  for (const auto* functions :
       {&diff.hotter, &diff.colder, &diff.appeared, &diff.vanished,
        &diff.now_inlined, &diff.no_longer_inlined}) {
    for (const FunctionOverlap& function : *functions) {
      group->functions.push_back({function.name, function.samples.base,
                                  function.samples.test, function.base_share,
                                  function.test_share});
    }
    ++group;
  }
  return changes;
}

absl::StatusOr<ShareChanges> ChangesOfOwnLines(const Profile& before,
                                               const Profile& after,
                                               int threads) {
  ASSIGN_OR_RETURN(const TalliedComparison compared,
                   CompareOwnLines(before, after, threads));
  ShareChanges changes = WithoutRows(compared.overlap, compared.similarity);
  const std::vector<Tally>& tallies = compared.tallies;
  const NameTable& names = compared.both->names();
  for (size_t id = 0; id < names.size(); ++id) {
    const WideSum then = tallies[0].Of(ToNameId(id)).both();
    const WideSum now = tallies[1].Of(ToNameId(id)).both();
    const double old_share = Share(then, tallies[0].whole());
    const double new_share = Share(now, tallies[1].whole());
    if (old_share == new_share) continue;
    const GroupIndex group = then == 0               ? kAppeared
                             : now == 0              ? kVanished
                             : new_share > old_share ? kHotter
                                                     : kColder;
    changes.groups[group].functions.push_back({names.ToString(ToNameId(id)),
                                               Saturate(then), Saturate(now),
                                               old_share, new_share});
  }
  for (ShareChanges::Group& group : changes.groups)
    SortByChange(group.functions);
  return changes;
}

}  // namespace

absl::StatusOr<ShareChanges> ChangesBetween(const Profile& before,
                                            const Profile& after, bool inlined,
                                            int threads) {
  return (inlined ? ChangesOfOwnLines : ChangesOfEntries)(before, after,
                                                          threads);
}

absl::Status AddLineChanges(const Profile& before, const Profile& after,
                            NameRef function, int threads,
                            ShareChanges& changes) {
  // The offset of line 0 changes when the function moves in its file.
  constexpr uint32_t kNoLineKey = UINT32_MAX;
  std::map<uint32_t, LineChange> lines;
  for (const auto& [profile, count, share] :
       {std::tuple(&before, &LineChange::old_count, &LineChange::old_share),
        {&after, &LineChange::new_count, &LineChange::new_share}}) {
    const SourcePtr source = DataOf(*profile).functions;
    Surroundings found(*source, function);
    Tally all(*source, Tally::Measure::kOwnLines, Tally::Copies::kNone);
    RETURN_IF_ERROR(Collect(*source, {threads}, found, all));
    for (const FunctionFacts::Line& line : found.Lines()) {
      LineChange& change =
          lines[line.offset.has_no_line ? kNoLineKey : line.offset.value];
      change.offset = line.offset;
      change.*count = Saturate(line.own + line.inlined);
      change.*share = Share(line.own + line.inlined, all.whole());
    }
  }
  std::vector<LineChange> rows;
  rows.reserve(lines.size());
  for (const auto& [offset, line] : lines) rows.push_back(line);
  changes.lines = RowsOf(std::move(rows));
  if (before.flags().probe_based || after.flags().probe_based)
    changes.offset_unit = OffsetUnit::kProbe;
  return absl::OkStatus();
}

}  // namespace slimprof::internal::cli
