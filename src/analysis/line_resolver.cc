#include "analysis/line_resolver.h"

#include <algorithm>

#include "analysis/binary/source_file.h"
#include "base/errors.h"

namespace slimprof::internal::cli {

absl::StatusOr<Placer> Placer::Create(const BinaryFlags& binary,
                                      const Words& functions,
                                      const FunctionFacts& facts) {
  Placer placer(facts.unit);
  Words located;
  std::vector<NameId> ids;
  for (const std::string& name : functions) {
    const auto [function, is_new] = placer.functions_.try_emplace(name);
    if (!is_new) continue;
    function->second.start = binary.Locate(name);
    if (!function->second.start) continue;
    located.push_back(name);
    ids.push_back(*binary.Find(name));
  }
  if (located.empty() || !facts.find_stale) return placer;
  Binary& program = *binary.get();
  std::vector<Binary::ProbeLines> probes(ids.size());
  if (facts.unit == OffsetUnit::kProbe) probes = program.LinesOfProbes(ids);
  ASSIGN_OR_RETURN(const FunctionFacts::StaleOffsets stale,
                   facts.find_stale(program, located));
  program.GatherLines();
  for (size_t i = 0; i < ids.size(); ++i) {
    Function& function = placer.functions_[located[i]];
    function.probes = std::move(probes[i]);
    const std::span<const uint16_t> lines = program.LinesOf(ids[i]);
    function.lines.assign(lines.begin(), lines.end());
    function.first_stale = stale[i];
  }
  return placer;
}

FunctionPage::Place Placer::At(const std::string& name, Offset offset) const {
  const auto& [start, probes, lines, first_stale] = functions_.at(name);
  if (!start || unit_ == OffsetUnit::kCounter) return {offset};
  std::optional<uint32_t> line;
  if (unit_ == OffsetUnit::kProbe) {
    if (first_stale) return {.offset = offset, .is_stale = true};
    if (const auto probe = probes.find(offset.value); probe != probes.end())
      line = LineOf(*start, probe->second);
  } else {
    // Line 0 seems to be another once the function has moved down its file.
    if (!offset.has_no_line || std::ranges::binary_search(lines, offset.value))
      line = LineOf(*start, offset.value);
    offset.has_no_line = !line;
    if (line && first_stale && offset.value >= *first_stale &&
        offset.value <= kLastForwardOffset)
      return {.offset = offset, .is_stale = true};
  }
  return line ? FunctionPage::Place{offset, start->file, *line}
              : FunctionPage::Place{offset};
}

}  // namespace slimprof::internal::cli
