// Ranks instrumentation profiles. ops/rank.cc ranks sample profiles.

#include <algorithm>

#include "analysis/kinds.h"
#include "base/errors.h"

namespace slimprof {
namespace internal::analysis {
namespace {

Ranking RankRecords(InstrRecords records, const RankOptions& options) {
  const NamePool& names = records.sum.names();
  const InstrRecords::Counts counts = records.CountByName();
  const auto count_of = [&counts](NameId id) {
    return counts.by_name[Index(id)].value();
  };
  const auto& [focus, ignore] = options.filter;
  std::vector<NameId> ran;
  for (size_t id = 0; id < names.size(); ++id) {
    const Name name(&names, ToNameId(id));
    if ((!focus || focus(name)) && (!ignore || !ignore(name)) &&
        count_of(name.id()) != 0)
      ran.push_back(name.id());
  }
  names.Sort(ran);
  std::ranges::stable_sort(ran, std::greater(), count_of);
  ran.resize(std::min(ran.size(), options.limit));
  Ranking ranking{.samples = Saturate(counts.total)};
  ranking.rows.reserve(ran.size());
  ranking.shares.reserve(ran.size());
  for (const NameId id : ran) {
    ranking.rows.push_back({Name(&names, id), Saturate(count_of(id))});
    ranking.shares.push_back(Share(count_of(id), counts.total));
  }
  return ranking;
}

}  // namespace
}  // namespace internal::analysis

absl::StatusOr<Ranking> RankFunctions(AnyProfile profile,
                                      const RankOptions& options) {
  if (profile.samples() != nullptr)
    return RankFunctions(*profile.samples(), options);
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Ranking> {
    return internal::analysis::RankRecords(
        internal::analysis::RecordsOf(profile), options);
  });
}

absl::Status ForEachStack(AnyProfile profile,
                          absl::FunctionRef<std::string(const Name&)> label,
                          StackVisitor visit, const StackFilter& filter) {
  if (profile.samples() != nullptr)
    return ForEachStack(*profile.samples(), label, visit, filter);
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Ranking ranking,
                     RankFunctions(profile, {.filter = filter}));
    for (const auto& [name, count] : ranking.rows)
      RETURN_IF_ERROR(visit({std::string_view(label(name))}, count));
    return absl::OkStatus();
  });
}

}  // namespace slimprof
