#include "analysis/line_resolver.h"

#include <algorithm>

#include "analysis/binary/source_file.h"
#include "analysis/fit.h"
#include "base/errors.h"

namespace slimprof::internal::analysis {

absl::StatusOr<LineResolver> LineResolver::Create(
    AnyProfile profile, OffsetUnit unit, const Binary& binary,
    const std::vector<std::string>& functions, int threads) {
  LineResolver resolver(unit);
  std::vector<std::string> located;
  std::vector<NameId> ids;
  for (const std::string& name : functions) {
    const auto [function, is_new] = resolver.functions_.try_emplace(name);
    if (!is_new) continue;
    function->second.start = Locate(binary, name);
    if (!function->second.start) continue;
    located.push_back(name);
    ids.push_back(*FindFunction(binary, name));
  }
  if (located.empty() || unit == OffsetUnit::kCounter) return resolver;
  BinaryReader& reader = *binary.reader();
  std::vector<BinaryReader::ProbeLines> probes(ids.size());
  if (unit == OffsetUnit::kProbe) probes = reader.LinesOfProbes(ids);
  ASSIGN_OR_RETURN(
      const MovedOffsets moved,
      FindMovedOffsets(*profile.samples(), reader, located, threads));
  reader.GatherLines();
  for (size_t i = 0; i < ids.size(); ++i) {
    Function& function = resolver.functions_[located[i]];
    function.probes = std::move(probes[i]);
    const std::span<const uint16_t> lines = reader.LinesOf(ids[i]);
    function.lines.assign(lines.begin(), lines.end());
    function.first_moved = moved[i];
  }
  return resolver;
}

Place LineResolver::At(const std::string& function, Offset offset) const {
  const auto& [start, probes, lines, first_moved] = functions_.at(function);
  if (!start || unit_ == OffsetUnit::kCounter) return {offset};
  std::optional<uint32_t> line;
  if (unit_ == OffsetUnit::kProbe) {
    if (first_moved) return {.offset = offset, .moved = true};
    if (const auto probe = probes.find(offset.value); probe != probes.end())
      line = LineOf(*start, probe->second);
  } else {
    // Once the function has moved down its file, the offset of line 0 leads to
    // a real line. So believe that line only if the function has code on it.
    if (!offset.no_line || std::ranges::binary_search(lines, offset.value))
      line = LineOf(*start, offset.value);
    offset.no_line = !line;
    if (line && first_moved && offset.value >= *first_moved &&
        offset.value <= kLastForwardOffset)
      return {.offset = offset, .moved = true};
  }
  return line ? Place{offset, start->file, *line} : Place{offset};
}

}  // namespace slimprof::internal::analysis
