#include "analysis/binary/probe_lines.h"

#include <optional>

#include "base/errors.h"
#include "demangle/demangle.h"

namespace slimprof::internal::analysis {
namespace {

// The top-level functions that have a copy of any of `functions`.
program::ProbeFilter HostsOf(const ProbeLineFinder& finder,
                             const ProbeLineFinder::Functions& functions) {
  program::ProbeFilter filter;
  const ContextTrie& scopes = finder.debug.scopes();
  for (size_t i = 1; i < scopes.size(); ++i) {
    ContextId id = ToContextId(i);
    if (!functions.contains(scopes.function(id))) continue;
    while (scopes.caller(id) != kNoContext) id = scopes.caller(id);
    filter.functions.insert(finder.names.GuidAt(scopes.function(id)));
  }
  for (const program::CodeSymbol& symbol : finder.image.symbols()) {
    const std::string_view name = symbol.name;
    const Guid guid = GuidOf(name);
    const NameParts parts(name);
    if (filter.functions.contains(guid) ||
        (!parts.clone.empty() &&
         filter.functions.contains(GuidOf(parts.original))))
      filter.symbols[guid] = finder.image.base() + symbol.address;
  }
  return filter;
}

// The offset in `function` of the code at `address`, or of its inlined call.
// Code that the compiler has given no line takes that of the code after it.
std::optional<uint32_t> LineAt(const ProbeLineFinder& finder,
                               program::Address address, NameId function,
                               uint32_t first_line) {
  const auto after = finder.pieces.upper_bound(address);
  if (after == finder.pieces.begin()) return std::nullopt;
  const CodePiece piece = std::prev(after)->second;
  program::DebugInfo& debug = finder.debug;
  for (; address < piece.end; address = NextPlace(debug, piece, address)) {
    program::Place place =
        debug.PlaceOf(piece.subprogram, address).value_or(program::Place());
    while (place.scope != kNoContext &&
           debug.scopes().function(place.scope) != function)
      place = CallOf(debug, place);
    if (place.scope == kNoContext) break;
    if (((first_line + place.where.line) & kMaxLineOffset) != 0)
      return place.where.line;
  }
  return std::nullopt;
}

}  // namespace

absl::Status ProbeLineFinder::Find(const program::ProbeSections& sections,
                                   Functions& functions) const {
  // The probe of an inlined call lives on in the discriminator of its place.
  const ContextTrie& scopes = debug.scopes();
  for (size_t id = 1; id < scopes.size(); ++id) {
    const auto [caller, callee, site] = scopes.vertex(ToContextId(id));
    if (caller == kNoContext || site.discriminator == 0) continue;
    if (const auto wanted = functions.find(scopes.function(caller));
        wanted != functions.end())
      wanted->second.lines.try_emplace(
          program::ProbeIndexOf(site.discriminator), site.line);
  }
  ASSIGN_OR_RETURN(
      const program::Probes probes,
      program::Probes::Read(sections, HostsOf(*this, functions), names));
  for (const program::Probe& probe : probes.In({0, image.size()})) {
    const auto wanted = functions.find(probes.records()[probe.record].name);
    if (wanted == functions.end() || wanted->second.lines.contains(probe.index))
      continue;
    if (const auto offset = LineAt(*this, probe.address, wanted->first,
                                   wanted->second.first_line))
      wanted->second.lines[probe.index] = *offset;
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::analysis
