#include "cli/instr/measure_fit.h"

#include <array>
#include <cstring>
#include <map>

#include "base/errors.h"
#include "base/hash_table.h"
#include "cli/framework/demangle.h"
#include "cli/instr/instr_command.h"

namespace slimprof::internal::cli {

absl::StatusOr<Fit> MeasureFit(const instr::Sum& sum, Binary& binary) {
  binary.ReadAll();
  const std::string_view records = binary.CounterRecords();
  RETURN_IF_ERROR(binary.status());
  // The size of a record depends on the compiler, but each is aligned to 8
  // bytes and begins with a GUID and a hash.
  HashSet<std::pair<Guid, uint64_t>> versions;
  HashSet<Guid> counted;
  const auto is_cs = [&sum](uint64_t hash) {
    return (sum.properties().flags & instr::kIr) != 0 && instr::IsCsHash(hash);
  };
  // A program counts for one round of context-sensitive PGO.
  bool counts_cs = false;
  for (size_t at = 0; at + 16 <= records.size(); at += 8) {
    std::array<uint64_t, 2> words = {};
    std::memcpy(words.data(), records.data() + at, sizeof(words));
    if (!sum.names().Find(Guid{words[0]})) continue;
    counted.insert(Guid{words[0]});
    counts_cs |= is_cs(words[1]);
    versions.emplace(Guid{words[0]}, words[1]);
  }
  Fit fit{.evidence = "hashes"};
  std::map<std::pair<std::string_view, Fit::Reason>, WideSum> misses;
  for (const instr::Record& record : sum.table().records) {
    const WideSum count = CountOf(sum.table(), record);
    if (count == 0) continue;
    const bool has_hashes = !records.empty() && is_cs(record.hash) == counts_cs;
    const std::string_view name = sum.NameOf(record);
    std::optional<Binary::Function> function = binary.Known(name);
    if (!function) function = binary.Known(WithoutFile(name));
    fit.samples += count;
    if (!counted.contains(record.guid) && (!function || function->by_stem)) {
      misses[{name, Fit::Reason::kMissing}] += count;
      continue;
    }
    fit.found += count;
    if (has_hashes && !versions.contains(std::pair(record.guid, record.hash))) {
      const bool moved =
          !counted.contains(record.guid) && WithoutFile(name) != name;
      misses[{name, moved ? Fit::Reason::kPath : Fit::Reason::kChecksum}] +=
          count;
      continue;
    }
    fit.fitting += count;
    if (!has_hashes) fit.unchecked += count;
  }
  for (const auto& [key, count] : misses)
    fit.misses.push_back({{std::string(key.first)}, count, key.second});
  fit.Explain(binary, [&sum](std::string_view name) {
    return sum.names().Find(name).has_value();
  });
  return fit;
}

}  // namespace slimprof::internal::cli
