#include "generate/coverage.h"

#include <algorithm>
#include <span>
#include <string>

#include "base/errors.h"
#include "base/hash_table.h"

namespace slimprof::internal::generate {
namespace {

// The counts of all ranges, and of those in each kind of code.
struct Coverage {
  WideSum all = 0;
  WideSum unknown = 0;
  WideSum without_first_lines = 0;
  WideSum with_bare_probes = 0;
  WideSum from_gcc = 0;
};

// Whether `piece` was compiled with probes but without debug information, as
// opposed to stripped afterwards.
bool HasBareProbes(const program::Piece& piece, const program::Probes& probes,
                   const program::DebugInfo& debug) {
  if (debug.UnitAt(piece.range.begin)) return false;
  if (!probes.has_call_probes()) return true;
  if (debug.unit_count() == 0) return false;
  const std::span<const program::Probe> own = probes.In(piece.range);
  return !own.empty() &&
         std::ranges::all_of(own, [&](const program::Probe& probe) {
           return probe.is_block() &&
                  probes.records()[probe.record].parent == program::kNoRecord;
         });
}

Coverage MeasureCoverage(const Counts& counts, Sampled& sampled) {
  program::Program& program = sampled.program();
  HashMap<Address, WideSum> by_address;
  for (const Count& range : counts.ranges)
    by_address[range.from] += range.count;
  Coverage found;
  HashMap<const program::Piece*, WideSum> only_in_symbols;
  for (const auto& [address, count] : by_address) {
    const program::Piece* const piece = program.functions().PieceAt(address);
    found.all += count;
    if (!program.has_probes() && program.debug().LacksFirstLines(address)) {
      found.without_first_lines += count;
    } else if (piece == nullptr) {
      found.unknown += count;
    } else if (!piece->subprogram) {
      only_in_symbols[piece] += count;
    } else if (program.debug().GccReleaseOf(*piece->subprogram) != 0) {
      found.from_gcc += count;
    }
  }
  for (const auto& [piece, count] : only_in_symbols) {
    if (sampled.probes() != nullptr &&
        HasBareProbes(*piece, *sampled.probes(), program.debug()))
      found.with_bare_probes += count;
  }
  return found;
}

std::string WhyAllIsUnknown(const program::DebugInfo& debug) {
  if (!debug.unusable_units().empty())
    return "no .dwo file of the code that was sampled can be read";
  if (!debug.missing_units().empty())
    return "the .dwo files of all the code that was sampled are missing";
  return Cat("the code that was sampled has no debug information; ",
             kHowToGetDebugInfo);
}

}  // namespace

absl::Status CheckCoverage(const Counts& counts, Sampled& sampled,
                           const GenerateOptions& options) {
  program::Program& program = sampled.program();
  const Coverage found = MeasureCoverage(counts, sampled);
  RETURN_IF_ERROR(program.CheckLookups(options.warn));
  if (found.all == 0 && counts.branches.empty())
    return FailedPrecondition(
        "the traces have no range or branch in the code of ", program.name());
  if (found.all != 0 && found.unknown == found.all)
    return FailedPrecondition(program.name(), ": ",
                              WhyAllIsUnknown(program.debug()));
  const auto describe = [&](WideSum part, const char* code) {
    return Cat(program.name(), ": ",
               static_cast<int>(100 * Share(part, found.all)),
               "% of the counts are in code ", code);
  };
  constexpr double kTolerated = 0.01;
  if (Share(found.without_first_lines, found.all) > kTolerated) {
    const std::string problem = describe(
        found.without_first_lines,
        "whose debug information does not say where functions begin, so the "
        "compiler would not find them; add -fdebug-info-for-profiling to "
        "-gline-tables-only, or give rustc -Zdebug-info-for-profiling");
    if (2 * found.without_first_lines > found.all - found.unknown)
      return FailedPrecondition(problem);
    Warn(options.warn, problem);
  }
  if (Share(found.with_bare_probes, found.all) > kTolerated) {
    const std::string problem = describe(
        found.with_bare_probes,
        "that was compiled without debug information, so its probes leave out "
        "calls and inlined functions; add -gline-tables-only");
    if (!sampled.probes()->has_call_probes())
      return FailedPrecondition(problem);
    Warn(options.warn, problem);
  }
  if (Share(found.unknown, found.all) > kTolerated) {
    Warn(options.warn, describe(found.unknown,
                                "without debug information, and are left out"));
  }
  if (!options.for_gcc && program.gcov_version() == 0 &&
      2 * found.from_gcc > found.all) {
    Warn(options.warn,
         describe(found.from_gcc,
                  "from GCC, but the profile is for LLVM, which compiled other "
                  "code of it; choose with --gcc or --extbinary"));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::generate
