#include "instr/formats/write.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/errors.h"
#include "base/losses.h"

namespace slimprof::internal::instr {
namespace {

bool HasRun(const RecordTable& table, const Record& record) {
  const auto is_set = [](uint64_t count) { return count != 0; };
  return std::ranges::any_of(table.CountersOf(record), is_set) ||
         std::ranges::any_of(table.BitmapOf(record), is_set);
}

bool RepeatsAValue(std::span<const ValueCount> site) {
  if (site.size() < 2) return false;
  std::array<uint64_t, kMaxSiteValues> room;
  const std::span<uint64_t> values(room.data(),
                                   std::min(site.size(), room.size()));
  for (size_t i = 0; i < values.size(); ++i) values[i] = site[i].value;
  std::ranges::sort(values);
  return std::ranges::adjacent_find(values) != values.end();
}

absl::Status CheckSites(const Sum& sum, const WriteOrder& order,
                        const WarningHandler& warn) {
  const RecordTable& table = sum.table();
  size_t cut_sites = 0;
  const Record* invalid = nullptr;
  for (const Record* record : order.records()) {
    for (size_t kind = 0; kind < kValueKinds; ++kind) {
      for (const Site& site : table.SitesOf(*record, kind)) {
        cut_sites += site.size > kMaxSiteValues ? 1 : 0;
        // Targets may repeat, since several addresses can have one name.
        if (kind == kMemorySizes && invalid == nullptr &&
            RepeatsAValue(table.ValuesOf(site)))
          invalid = record;
      }
    }
  }
  // Scripts search for LLVM's first three words.
  if (invalid != nullptr) {
    Warn(warn, "invalid profile created: ", Quote(sum.NameOf(*invalid)),
         " has one size twice at a site, as racing threads or damage leave it");
  }
  if (cut_sites == 0) return absl::OkStatus();
  return ReportLoss(warn, "a site can hold ", kMaxSiteValues,
                    " values, so the rarest are dropped at ", cut_sites,
                    cut_sites == 1 ? " site" : " sites");
}

}  // namespace

WriteOrder::WriteOrder(const Sum& sum, const WriteSettings& settings) {
  const RecordTable& table = sum.table();
  // Indexed by name id. It holds the name's number of records, and later the
  // position of its next record.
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

bool HasUniformity(const RecordTable& table, const WriteOrder& order) {
  return !table.uniformities.empty() &&
         std::ranges::any_of(order.records(), [&table](const Record* record) {
           return !table.UniformityOf(*record).bits.empty();
         });
}

absl::Status CheckIndexedVersion(uint32_t version) {
  if (version >= kOldestWrittenVersion && version <= kNewestIndexedVersion)
    return absl::OkStatus();
  return InvalidArgument("the indexed version ", version, " is not from ",
                         kOldestWrittenVersion, " to ", kNewestIndexedVersion);
}

absl::Status Write(const Sum& sum, Output& output,
                   const WriteSettings& settings) {
  if (settings.common.indexed_version != 0)
    RETURN_IF_ERROR(CheckIndexedVersion(settings.common.indexed_version));
  const WriteOrder order(sum, settings);
  RETURN_IF_ERROR(CheckSites(sum, order, settings.common.warn));
  return settings.common.text ? WriteText(sum, order, settings, output)
                              : WriteIndexed(sum, order, settings, output);
}

}  // namespace slimprof::internal::instr
