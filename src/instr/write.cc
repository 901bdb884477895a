#include "instr/write.h"

#include <algorithm>
#include <numeric>

#include "base/errors.h"

namespace slimprof::internal::instr {
namespace {

bool HasRun(const RecordTable& table, const Record& record) {
  const auto is_set = [](uint64_t count) { return count != 0; };
  return std::ranges::any_of(table.CountersOf(record), is_set) ||
         std::ranges::any_of(table.BitmapOf(record), is_set);
}

}  // namespace

WriteOrder::WriteOrder(const Sum& sum, const WriteSettings& settings) {
  const RecordTable& table = sum.table();
  // By name id: first its number of records, and then where the next one goes.
  std::vector<uint32_t> places(sum.names().size());
  std::vector<bool> wanted(places.size());
  std::vector<NameId> names;
  for (const Record& record : table.records) {
    ++places[Index(record.name)];
    if (wanted[Index(record.name)] ||
        (settings.common.sparse && !HasRun(table, record)) ||
        (settings.is_dropped && settings.is_dropped(sum.NameOf(record))))
      continue;
    wanted[Index(record.name)] = true;
    names.push_back(record.name);
  }
  sum.names().Sort(names);
  starts_.reserve(names.size() + 1);
  starts_.push_back(0);
  for (const NameId name : names) {
    const uint32_t start = starts_.back();
    starts_.push_back(start + std::exchange(places[Index(name)], start));
  }
  records_.resize(starts_.back());
  for (const Record& record : table.records) {
    if (wanted[Index(record.name)])
      records_[places[Index(record.name)]++] = &record;
  }
}

absl::Status CheckIndexedVersion(uint32_t version) {
  if (version == 7 || (version >= 9 && version <= kNewestIndexedVersion))
    return absl::OkStatus();
  return InvalidArgument("the indexed version ", version,
                         " is not 7, or from 9 to 13");
}

absl::Status Write(const Sum& sum, Output& output,
                   const WriteSettings& settings) {
  if (settings.common.indexed_version != 0)
    RETURN_IF_ERROR(CheckIndexedVersion(settings.common.indexed_version));
  const WriteOrder order(sum, settings);
  size_t cut_sites = 0;
  for (const Record* record : order.records()) {
    for (size_t kind = 0; kind < kValueKinds; ++kind) {
      for (const Site& site : sum.table().SitesOf(*record, kind))
        cut_sites += site.size > kMaxSiteValues ? 1 : 0;
    }
  }
  if (cut_sites != 0) {
    Warn(settings.common.warn, "a site can hold ", kMaxSiteValues,
         " values, so the rarest are dropped at ", cut_sites,
         cut_sites == 1 ? " site" : " sites");
  }
  return settings.common.text ? WriteText(sum, order, settings, output)
                              : WriteIndexed(sum, order, settings, output);
}

}  // namespace slimprof::internal::instr
