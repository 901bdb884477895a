// Which counts of an instrumentation profile still match a program.

#include "analysis/fit.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/errors.h"
#include "base/hash_table.h"
#include "demangle/demangle.h"
#include "instr/formats/file_builder.h"

namespace slimprof::internal::analysis {
namespace {

// The size of a record depends on the compiler, but each is aligned to 8 bytes
// and begins with a GUID and a hash. So `visit` gets every pair of words, of
// which most are no keys.
void VisitCounterKeys(std::string_view records,
                      absl::FunctionRef<void(Guid, uint64_t hash)> visit) {
  for (size_t at = 0; at + 16 <= records.size(); at += 8) {
    std::array<uint64_t, 2> words = {};
    std::memcpy(words.data(), records.data() + at, sizeof(words));
    visit(Guid{words[0]}, words[1]);
  }
}

// An instrumented program has the very names that a profile needs, and hashes
// that tell namesakes apart.
absl::Status AddCountedNames(const instr::Sum& sum, BinaryReader& binary,
                             Remapping& remapping) {
  const InputPtr input =
      Input::FromBytes(std::string(binary.CounterNames()), binary.name());
  RETURN_IF_ERROR(binary.status());
  instr::Sum program;
  instr::SharedSum shared_sum(program);
  instr::InstrFile file;
  RETURN_IF_ERROR(
      instr::FileBuilder(*input, shared_sum, /*for_sum=*/false, file)
          .ReadNameBlocks(input->bytes(), 0, [](auto /*names*/) {}));
  const NamePool& names = program.names();
  for (const instr::Record& record : sum.table().records) {
    if (!names.Find(record.guid))
      remapping.AddOld(sum.NameOf(record), record.hash);
  }
  VisitCounterKeys(binary.CounterRecords(), [&](Guid guid, uint64_t hash) {
    if (const std::optional<NameId> name = names.Find(guid);
        name && !sum.names().Find(guid))
      remapping.AddNew(names.Get(*name).text(), hash);
  });
  return absl::OkStatus();
}

// Symbols do not tell the path that a local function's name would have.
void AddSymbolNames(const instr::Sum& sum, const BinaryReader& binary,
                    Remapping& remapping) {
  for (const instr::Record& record : sum.table().records) {
    const std::string_view name = sum.NameOf(record);
    if (WithoutFile(name) == name && !binary.FindLoaded(name))
      remapping.AddOld(name);
  }
  for (const auto [id, name] : NameReader(binary.names())) {
    if (!sum.names().Find(name)) remapping.AddNew(name.text());
  }
}

}  // namespace

absl::StatusOr<FitCounts> CountFit(InstrRecords profile, BinaryReader& binary,
                                   int /*threads*/) {
  const instr::Sum& sum = profile.sum;
  const std::string_view records = binary.CounterRecords();
  RETURN_IF_ERROR(binary.status());
  HashSet<std::pair<Guid, uint64_t>> versions;
  HashSet<Guid> counted;
  const auto is_cs = [&sum](uint64_t hash) {
    return (sum.properties().flags & instr::kIr) != 0 && instr::IsCsHash(hash);
  };
  // A program is instrumented for only one round of context-sensitive PGO.
  bool counts_cs = false;
  VisitCounterKeys(records, [&](Guid guid, uint64_t hash) {
    if (!sum.names().Find(guid)) return;
    counted.insert(guid);
    counts_cs |= is_cs(hash);
    versions.emplace(guid, hash);
  });
  FitCounts counts{.fit = {.evidence = Fit::Evidence::kHashes}};
  std::map<std::pair<std::string_view, Fit::Reason>, WideSum> misses;
  for (const instr::Record& record : sum.table().records) {
    const WideSum count = CountOf(sum.table(), record);
    if (count == 0) continue;
    const bool has_hashes = !records.empty() && is_cs(record.hash) == counts_cs;
    const std::string_view name = sum.NameOf(record);
    std::optional<BinaryReader::Function> function = binary.FindLoaded(name);
    if (!function) function = binary.FindLoaded(WithoutFile(name));
    counts.all += count;
    if (!counted.contains(record.guid) && (!function || function->by_stem)) {
      misses[{name, Fit::Reason::kMissing}] += count;
      continue;
    }
    counts.found += count;
    if (has_hashes && !versions.contains(std::pair(record.guid, record.hash))) {
      const bool moved =
          !counted.contains(record.guid) && WithoutFile(name) != name;
      misses[{name, moved ? Fit::Reason::kPath : Fit::Reason::kChecksum}] +=
          count;
      continue;
    }
    counts.match += count;
    if (!has_hashes) counts.unchecked += count;
  }
  for (const auto& [key, count] : misses)
    counts.misses.push_back({{std::string(key.first)}, count, key.second});
  if (records.empty()) {
    AddSymbolNames(sum, binary, counts.remapping);
  } else {
    RETURN_IF_ERROR(AddCountedNames(sum, binary, counts.remapping));
  }
  counts.remapping.PairByName();
  if (records.empty() &&
      std::ranges::any_of(counts.misses, [](const FitCounts::Miss& miss) {
        return WithoutFile(miss.name.text) != miss.name.text;
      }))
    counts.fit.renames_note =
        "only an instrumented build has the names of local functions";
  return counts;
}

}  // namespace slimprof::internal::analysis
