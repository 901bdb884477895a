// Which samples of a profile still match a program.

#include "analysis/fit.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "analysis/samples/moved_lines.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::analysis {
namespace {

// What the program has under a name of the profile.
struct Counterpart {
  std::optional<BinaryReader::Function> function;
  std::span<const uint16_t> lines = {};
  std::span<const uint64_t> checksums = {};
  uint32_t first_moved_line = kLastForwardOffset + 1;
};

// Indexed by the profile's name ids, and filled as far as the program's lines
// have been gathered.
std::vector<Counterpart> CounterpartsOf(const ProfileData& profile,
                                        const BinaryReader& binary) {
  const NameTable& names = profile.functions->names();
  // Clang keeps a name's ".__uniq." suffix if the profile may have such
  // suffixes. GCC always cuts it.
  const bool matches_stems = !profile.properties.flags.unique_suffixes ||
                             profile.properties.gcov_version > 1;
  std::vector<Counterpart> counterparts(names.size());
  for (const auto [id, name] : NameReader(names)) {
    const std::optional<BinaryReader::Function> function =
        binary.FindLoaded(name);
    if (!function || (function->by_stem && !matches_stems)) continue;
    counterparts[Index(id)] = {function, binary.LinesOf(function->name),
                               binary.ChecksumsOf(function->name)};
  }
  return counterparts;
}

// A collector of the lines and the calls that the profile has of each function.
struct ProfiledSites {
  // The function, the program's name of a callee or else kNoName, and the line.
  using Site = std::tuple<NameId, NameId, uint16_t>;

  void Add(size_t /*function*/, const FunctionTree& tree) {
    for (const Node& node : tree.nodes) {
      if ((*counterparts)[Index(node.name)].lines.empty()) continue;
      for (const Record& record : tree.RecordsOf(node))
        AddSite(node.name, kNoName, record.where);
      for (const NamedCount& target : tree.TargetsOf(node))
        AddCall(node.name, target.name, target.where);
      for (const Node& inlinee : Inlinees(node)) {
        AddSite(node.name, kNoName, inlinee.call_site);
        AddCall(node.name, inlinee.name, inlinee.call_site);
      }
    }
  }
  void Add(const ProfiledSites& other) {
    sites.insert(other.sites.begin(), other.sites.end());
  }

  void AddCall(NameId function, NameId callee, LineLocation where) {
    if (const auto& known = (*counterparts)[Index(callee)].function)
      AddSite(function, known->name, where);
  }
  void AddSite(NameId function, NameId callee, LineLocation where) {
    // Offset 0 is the function's first line, which cannot move.
    if (where.line <= kLastForwardOffset &&
        (where.line != 0 || callee != kNoName))
      sites.emplace(function, callee, where.line);
  }

  const std::vector<Counterpart>* counterparts;
  HashSet<Site> sites = {};
};

absl::Status FindMovedLines(const FunctionSource& source,
                            const BinaryReader& binary, int threads,
                            std::vector<Counterpart>& counterparts) {
  ProfiledSites found{&counterparts};
  RETURN_IF_ERROR(Collect(source, {threads}, found));
  std::vector<ProfiledSites::Site> sites(found.sites.begin(),
                                         found.sites.end());
  std::ranges::sort(sites);
  std::vector<uint16_t> lines;
  std::vector<BinaryReader::InlinedCall> calls;
  for (size_t i = 0; i < sites.size(); ++i) {
    const auto [name, callee, line] = sites[i];
    callee == kNoName ? lines.push_back(line) : calls.push_back({callee, line});
    if (i + 1 < sites.size() && std::get<0>(sites[i + 1]) == name) continue;
    Counterpart& counterpart = counterparts[Index(name)];
    const NameId function = counterpart.function->name;
    if (const auto moved = FirstMovedLine(
            {lines, calls}, {counterpart.lines, binary.CallsOf(function)},
            binary.HasSymbol(function)))
      counterpart.first_moved_line = *moved;
    lines.clear();
    calls.clear();
  }
  return absl::OkStatus();
}

// A collector of the samples that fit, and of those that do not.
struct FitCollector {
  // The outermost function that does not match, and why.
  using Blame = std::optional<std::pair<NameId, Fit::Reason>>;

  void Add(size_t /*function*/, const FunctionTree& tree) {
    const Counterpart& top = (*counterparts)[Index(tree.root().name)];
    // Symbols alone tell nothing of what is inlined.
    const bool knows_inlinees = !top.lines.empty() || !top.checksums.empty();
    AddNode(tree, tree.root(), {}, /*found=*/true, knows_inlinees);
  }

  void Add(const FitCollector& other) {
    for (WideSum FitCounts::* sum :
         {&FitCounts::all, &FitCounts::found, &FitCounts::match,
          &FitCounts::unchecked, &FitCounts::found_by_stem})
      counts.*sum += other.counts.*sum;
    for (const auto& [blame, samples] : other.misses) misses[blame] += samples;
  }

  void AddNode(const FunctionTree& tree, const Node& node, Blame blame,
               bool found, bool knows_inlinees) {
    static const Counterpart kUnknown;
    const bool judged = knows_inlinees || &node == &tree.root();
    const Counterpart& counterpart =
        judged ? (*counterparts)[Index(node.name)] : kUnknown;
    if (judged && !counterpart.function) {
      // A missing function takes the blame from a caller whose lines moved.
      if (found) blame.emplace(node.name, Fit::Reason::kMissing);
      found = false;
    }
    // A function without probes in the program matches no probe-based samples.
    if (judged && probes && !blame &&
        (node.checksum == 0
             ? counterpart.checksums.empty()
             : std::ranges::count(counterpart.checksums, node.checksum) == 0))
      blame.emplace(node.name, Fit::Reason::kChecksum);
    const auto blame_at = [&](LineLocation where) {
      const bool moved = where.line >= counterpart.first_moved_line &&
                         where.line <= kLastForwardOffset;
      return blame || !moved ? blame : Blame({node.name, Fit::Reason::kLines});
    };
    for (const Record& record : tree.RecordsOf(node)) {
      counts.all += record.count;
      if (found) counts.found += record.count;
      if (counterpart.function && counterpart.function->by_stem)
        counts.found_by_stem += record.count;
      if (const Blame miss = blame_at(record.where)) {
        if (record.count != 0) misses[*miss] += record.count;
        continue;
      }
      counts.match += record.count;
      if (probes ? node.checksum == 0 : counterpart.lines.empty())
        counts.unchecked += record.count;
    }
    for (const Node& inlinee : Inlinees(node)) {
      if (!IsDuplicate(inlinee))
        AddNode(tree, inlinee, blame_at(inlinee.call_site), found,
                knows_inlinees);
    }
  }

  const std::vector<Counterpart>* counterparts;
  bool probes;
  FitCounts counts = {};
  HashMap<std::pair<NameId, Fit::Reason>, WideSum> misses = {};
};

// A collector of the functions whose probes have a checksum that the program's
// have not.
struct ChangedProbes {
  void Add(size_t /*function*/, const FunctionTree& tree) {
    for (const Node& node : tree.nodes) {
      const auto& known = (*counterparts)[Index(node.name)].checksums;
      if (node.checksum != 0 && !known.empty() &&
          std::ranges::count(known, node.checksum) == 0)
        functions.insert(node.name);
    }
  }
  void Add(const ChangedProbes& other) {
    functions.insert(other.functions.begin(), other.functions.end());
  }

  const std::vector<Counterpart>* counterparts;
  HashSet<NameId> functions = {};
};

absl::StatusOr<MovedOffsets> MovedOffsetsSoFar(
    const ProfileData& profile, const BinaryReader& binary,
    const std::vector<std::string>& functions, int threads) {
  const FunctionSource& source = *profile.functions;
  std::vector<Counterpart> counterparts = CounterpartsOf(profile, binary);
  std::vector<std::optional<NameId>> ids;
  std::vector<bool> is_wanted(counterparts.size());
  for (const std::string& name : functions) {
    ids.push_back(source.names().Find(name));
    if (ids.back()) is_wanted[Index(*ids.back())] = true;
  }
  for (size_t id = 0; id < counterparts.size(); ++id) {
    if (!is_wanted[id]) counterparts[id] = {counterparts[id].function};
  }
  ChangedProbes changed{&counterparts};
  RETURN_IF_ERROR(profile.properties.flags.probe_based
                      ? Collect(source, {threads}, changed)
                      : FindMovedLines(source, binary, threads, counterparts));
  MovedOffsets offsets(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!ids[i]) continue;
    const uint32_t moved = counterparts[Index(*ids[i])].first_moved_line;
    if (moved <= kLastForwardOffset) offsets[i] = moved;
    if (changed.functions.contains(*ids[i])) offsets[i] = 0;
  }
  return offsets;
}

}  // namespace

absl::StatusOr<MovedOffsets> FindMovedOffsets(
    const Profile& profile, BinaryReader& binary,
    const std::vector<std::string>& functions, int threads) {
  const ProfileData data = DataOf(profile);
  binary.GatherLines();
  ASSIGN_OR_RETURN(MovedOffsets offsets,
                   MovedOffsetsSoFar(data, binary, functions, threads));
  if (profile.flags().probe_based ||
      std::ranges::none_of(offsets,
                           [](auto offset) { return offset.has_value(); }))
    return offsets;
  // A copy in another unit may have code on the lines that seem to have none.
  binary.ReadAll();
  return MovedOffsetsSoFar(data, binary, functions, threads);
}

absl::StatusOr<FitCounts> CountFit(const Profile& profile, BinaryReader& binary,
                                   int threads) {
  const ProfileData data = DataOf(profile);
  const FunctionSource& source = *data.functions;
  const NameTable& names = source.names();
  const bool probes = profile.flags().probe_based;
  std::vector<Counterpart> counterparts = CounterpartsOf(data, binary);
  if (!probes)
    RETURN_IF_ERROR(FindMovedLines(source, binary, threads, counterparts));
  FitCollector collector{&counterparts, probes};
  RETURN_IF_ERROR(Collect(source, {threads}, collector));

  FitCounts counts = std::move(collector.counts);
  if (probes) counts.fit.evidence = Fit::Evidence::kChecksums;
  counts.hides_unique_suffixes = data.properties.hashed_unique_suffixes;
  for (const auto& [blame, samples] : collector.misses) {
    OwnedName name = NameAt(names, blame.first);
    if (const auto function =
            name.guid ? binary.FindLoaded(*name.guid) : std::nullopt)
      name = {std::string(NameInProfile(binary, *function))};
    counts.misses.push_back({std::move(name), samples, blame.second});
  }
  if (probes && !binary.has_probes())
    counts.fit.causes.push_back(
        {{"probes",
          "the profile is probe-based, but the program has no probes"},
         "build with -fpseudo-probe-for-profiling"});
  if (!probes && binary.has_probes())
    counts.fit.causes.push_back(
        {{"probes",
          "the program has probes, but the profile is based on lines"},
         "build without -fpseudo-probe-for-profiling"});
  ASSIGN_OR_RETURN(counts.remapping, FindRemapping(profile, binary, threads));
  if (names.guid_only_count() != 0)
    counts.fit.renames_note =
        "MD5 names cannot be paired, since their text is lost";
  return counts;
}

}  // namespace slimprof::internal::analysis
