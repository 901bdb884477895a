#include "analysis/supplement.h"

#include <md5.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "base/histogram.h"
#include "instr/store/summary.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal {
namespace {

using instr::kNone;

std::string UniqueSuffixOf(std::string_view file) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(file.data()),
            file.size());
  std::array<uint8_t, MD5_DIGEST_LENGTH> digest;
  MD5Final(digest.data(), &context);
  absl::uint128 number = 0;
  for (const uint8_t byte : digest) number = number << 8 | byte;
  return Cat(kUniqueSuffix, absl::StrFormat("%d", number));
}

// What a sample profile calls the local function "file;name". Else empty.
std::string AliasOf(std::string_view name, bool samples_are_unique) {
  const std::string lower = absl::AsciiStrToLower(ToAbsl(name));
  for (const std::string_view ending :
       {".cpp;", "cc;", ".c;", ".hpp;", ".h;"}) {
    const size_t at = lower.find(ending);
    if (at == std::string::npos) continue;
    const std::string_view alias = name.substr(at + ending.size());
    const size_t suffix = alias.find(kUniqueSuffix);
    if (!samples_are_unique) return std::string(alias.substr(0, suffix));
    if (suffix != std::string_view::npos) return std::string(alias);
    return Cat(alias, UniqueSuffixOf(name.substr(0, at + ending.size() - 1)));
  }
  return "";
}

// Records by the GUID of a name or an alias, so that MD5 names match too.
HashMap<Guid, uint32_t> FindCandidates(const instr::Sum& sum,
                                       const FunctionSource& samples) {
  bool samples_are_unique = false;
  for (size_t i = 0; i < samples.size() && !samples_are_unique; ++i) {
    samples_are_unique =
        samples.names().ToString(samples.key(i).name).find(kUniqueSuffix) !=
        std::string::npos;
  }
  const std::vector<instr::Record>& records = sum.table().records;
  std::vector<uint32_t> hashes(sum.names().size());
  for (const instr::Record& record : records) ++hashes[Index(record.name)];
  HashMap<Guid, uint32_t> candidates;
  HashMap<Guid, uint32_t> aliases;
  for (uint32_t i = 0; i < records.size(); ++i) {
    if (hashes[Index(records[i].name)] != 1) continue;
    candidates[records[i].guid] = i;
    const std::string alias =
        AliasOf(sum.NameOf(records[i]), samples_are_unique);
    if (alias.empty()) continue;
    const auto [entry, is_new] = aliases.try_emplace(GuidOf(alias), i);
    if (!is_new) entry->second = kNone;
  }
  for (const auto& [guid, record] : aliases) {
    if (record != kNone) candidates.try_emplace(guid, record);
  }
  return candidates;
}

// What the sample profile has of one record.
struct RecordSamples {
  uint64_t entries = 0;
  uint64_t largest = 0;
  bool sampled = false;
};

absl::StatusOr<std::vector<RecordSamples>> FindSamples(
    const instr::Sum& sum, const FunctionSource& samples) {
  const auto candidates = FindCandidates(sum, samples);
  std::vector<RecordSamples> by_record(sum.table().records.size());
  std::vector<uint32_t> owners;  // By node.
  RETURN_IF_ERROR(ScanFunctions(samples, {}, [&](size_t, FunctionTree& tree) {
    owners.assign(tree.nodes.size(), kNone);
    for (size_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      const auto found = candidates.find(samples.names().GuidAt(node.name));
      if (found != candidates.end()) {
        owners[i] = found->second;
        const uint64_t entries =
            i == 0 && samples.contexts() != nullptr && tree.head != 0
                ? tree.head
                : tree.EntryEstimate(node);
        by_record[owners[i]].entries =
            SaturatingAdd(by_record[owners[i]].entries, entries);
      }
      if (owners[i] == kNone) continue;
      RecordSamples& owner = by_record[owners[i]];
      owner.sampled = true;
      for (const Record& line : tree.RecordsOf(node))
        owner.largest = std::max(owner.largest, line.count);
      for (const Node& inlinee : Inlinees(node))
        owners[&inlinee - tree.nodes.data()] = owners[i];
    }
  }));
  return by_record;
}

void RaiseCounts(instr::RecordTable& table, const instr::Record& record,
                 uint64_t to, uint64_t from) {
  const auto scale = [&](uint64_t& count) {
    count = static_cast<uint64_t>(
        std::min<WideSum>(WideSum{count} * to / from, instr::kCounterCap));
  };
  std::ranges::for_each(table.CountersOf(record), scale);
  for (size_t kind = 0; kind < instr::kValueKinds; ++kind) {
    for (const instr::Site& site : table.SitesOf(record, kind))
      std::ranges::for_each(table.ValuesOf(site), scale, &ValueCount::count);
  }
}

}  // namespace

absl::Status Supplement(instr::Sum& sum, const Profile& samples,
                        const SupplementRule& rule,
                        const ThresholdOptions& cutoffs,
                        const WarningHandler& warn) {
  instr::RecordTable& table = sum.table();
  instr::Summariser summariser;
  for (const instr::Record& record : table.records)
    summariser.Add(table.CountersOf(record));
  const Summary counted = summariser.Finish({.warn = warn});
  ASSIGN_OR_RETURN(const Summary sampled, samples.GetSummary({}));
  ASSIGN_OR_RETURN(const uint64_t hot_samples,
                   ThresholdAt(sampled, cutoffs.hot_cutoff));
  ASSIGN_OR_RETURN(const uint64_t cold_samples,
                   ThresholdAt(sampled, cutoffs.cold_cutoff));
  ASSIGN_OR_RETURN(const uint64_t hot,
                   ThresholdAt(counted, cutoffs.hot_cutoff));
  ASSIGN_OR_RETURN(uint64_t cold, ThresholdAt(counted, cutoffs.cold_cutoff));
  if (rule.cold_count != 0) cold = rule.cold_count;

  ASSIGN_OR_RETURN(const std::vector<RecordSamples> by_record,
                   FindSamples(sum, *DataOf(samples).functions));
  for (size_t i = 0; i < by_record.size(); ++i) {
    const std::span<uint64_t> counters = table.CountersOf(table.records[i]);
    const uint64_t largest = std::ranges::max(counters);
    const uint64_t heat = std::max(by_record[i].entries, by_record[i].largest);
    if (!by_record[i].sampled || heat < cold_samples || largest > cold ||
        counters.size() < rule.min_counters)
      continue;
    const bool is_hot = heat >= hot_samples;
    const float zeros = static_cast<float>(std::ranges::count(counters, 0)) /
                        static_cast<float>(counters.size());
    const uint64_t goal = Saturate(WideSum{3} * (is_hot ? hot : cold));
    if (largest == 0 || zeros > static_cast<float>(rule.most_zeros)) {
      counters[0] = is_hot ? instr::kPseudoHot : instr::kPseudoWarm;
    } else if (goal > largest) {
      RaiseCounts(table, table.records[i], goal, largest);
    }
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal
