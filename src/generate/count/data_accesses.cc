#include "generate/count/data_accesses.h"

#include <cinttypes>
#include <cstdio>
#include <map>
#include <string>

#include "base/errors.h"
#include "generate/count/binary_matcher.h"
#include "trace/line_reader.h"

namespace slimprof::internal::generate {
namespace {

struct Access {
  uint32_t pid;
  uint64_t instruction;
  uint64_t data;
};

// "... PERF_RECORD_SAMPLE(IP, 0xFLAGS): PID/TID: 0xIP period: N addr: 0xDATA"
std::optional<Access> ParseAccess(std::string_view line) {
  constexpr std::string_view kMark = "PERF_RECORD_SAMPLE(IP, ";
  const size_t at = line.find(kMark);
  if (at == std::string_view::npos) return std::nullopt;
  Access access;
  // perf prints no number that is too large for its field.
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  if (std::sscanf(std::string(line.substr(at + kMark.size())).c_str(),
                  "%*x): %" SCNu32 "/%*u: %" SCNx64
                  " period: %*u addr: %" SCNx64,
                  &access.pid, &access.instruction, &access.data) != 3)
    return std::nullopt;
  return access;
}

}  // namespace

absl::StatusOr<std::vector<VtableAccess>> ReadVtableAccesses(
    program::Program& program, const Settings& settings) {
  const program::Image& image = program.image();
  std::map<uint64_t, program::ElfSymbol> vtables;
  RETURN_IF_ERROR(image.FileWith(".symtab").ForEachSymbol(
      [&](const program::ElfSymbol& symbol) {
        if (std::string_view(symbol.name).starts_with("_ZTV"))
          vtables.try_emplace(symbol.address, symbol);
      }));
  ASSIGN_OR_RETURN(trace::TraceStream stream,
                   trace::TraceStream::Open(settings.data_access_trace));
  trace::LineReader lines(stream);
  BinaryMatcher matcher(image, settings);
  trace::AddressSpaces spaces;
  std::map<std::pair<Address, std::string_view>, uint64_t> counts;
  const auto is_wanted = [&](uint32_t pid) {
    return settings.common.pid.value_or(pid) == pid;
  };
  for (;;) {
    ASSIGN_OR_RETURN(const std::string_view line, lines.Next());
    if (line.empty()) break;
    if (std::optional<trace::MappingLine> mapped =
            trace::ParseMappingLine(line)) {
      mapped->mapping.bias =
          matcher.BiasOf(mapped->file, mapped->mapping, mapped->executable);
      if (mapped->mapping.bias && is_wanted(mapped->mapping.pid))
        spaces.Map(0, mapped->mapping, /*for_any_process=*/true);
    }
    const std::optional<Access> access = ParseAccess(line);
    if (!access || !is_wanted(access->pid)) continue;
    const auto linked = [&](uint64_t address) {
      return address + spaces
                           .Find(spaces.Knows(access->pid) ? access->pid
                                                           : trace::kAnyProcess,
                                 0, address)
                           .bias;
    };
    const uint64_t data = linked(access->data);
    const auto after = vtables.upper_bound(data);
    if (after == vtables.begin()) continue;
    const program::ElfSymbol& vtable = std::prev(after)->second;
    if (data - vtable.address < vtable.size)
      ++counts[{image.ToAddress(linked(access->instruction)), vtable.name}];
  }
  if (counts.empty())
    Warn(settings.common.warn, stream.name(),
         ": it has no access to a vtable of ", program.name());
  std::vector<VtableAccess> accesses;
  for (const auto& [key, count] : counts) {
    ASSIGN_OR_RETURN(const NameId vtable, program.names()->Intern(key.second));
    accesses.push_back({key.first, vtable, count});
  }
  return accesses;
}

}  // namespace slimprof::internal::generate
