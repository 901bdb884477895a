#include "cli/analysis/changes.h"

#include <map>
#include <tuple>

#include "base/errors.h"
#include "cli/analysis/surroundings.h"
#include "ops/tally.h"
#include "slimprof/compare.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::cli {
namespace {

enum GroupIndex : uint8_t { kHotter, kColder, kAppeared, kVanished };

ShareChanges WithoutRows(const Overlap& overlap) {
  return {.similarity = overlap.samples.similarity,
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
  ShareChanges changes = WithoutRows(diff.overlap);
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
  ShareChanges changes = WithoutRows(compared.overlap);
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
  std::map<uint32_t, ShareChange> lines;
  for (const auto& [profile, count, share] :
       {std::tuple(&before, &ShareChange::old_count, &ShareChange::old_share),
        {&after, &ShareChange::new_count, &ShareChange::new_share}}) {
    const SourcePtr source = DataOf(*profile).functions;
    Surroundings found(*source, function);
    Tally all(*source, Tally::Measure::kOwnLines, Tally::Copies::kNone);
    RETURN_IF_ERROR(Collect(*source, {threads}, found, all));
    for (const FunctionFacts::Line& line : found.Lines()) {
      lines[line.offset].*count = Saturate(line.own + line.inlined);
      lines[line.offset].*share = Share(line.own + line.inlined, all.whole());
    }
  }
  changes.lines.emplace();
  for (auto& [offset, line] : lines) {
    line.name = Cat(offset);
    if (line.old_share != line.new_share) changes.lines->push_back(line);
  }
  SortByChange(*changes.lines);
  return absl::OkStatus();
}

}  // namespace slimprof::internal::cli
