#include "cli/analysis/measure_fit.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/errors.h"
#include "cli/reports/binary_flags.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::cli {
namespace {

// A larger offset is of a line above its function, or of code without a line.
constexpr uint32_t kLastForwardOffset = 0x7fff;

// What may follow the last statement with code: its rest, and closing braces.
constexpr uint32_t kLinesOfAnEnd = 5;

// What the program has under a name of the profile.
struct Counterpart {
  uint32_t LastLine() const {
    const auto after = std::ranges::upper_bound(lines, kLastForwardOffset);
    return after == lines.begin() ? 0 : after[-1];
  }
  std::optional<Binary::Function> function;
  std::span<const uint16_t> lines = {};
  std::span<const uint64_t> checksums = {};
  bool has_symbol = false;
  uint32_t first_moved_line = kLastForwardOffset + 1;
};

// A collector of the lines that have samples, each with its function.
struct SampledLines {
  void Add(size_t /*function*/, const FunctionTree& tree) {
    for (const Node& node : tree.nodes) {
      if ((*counterparts)[Index(node.name)].lines.empty()) continue;
      for (const Record& record : tree.RecordsOf(node)) {
        if (record.count != 0) AddLine(node.name, record.where);
      }
      for (const Node& inlinee : Inlinees(node)) {
        if (inlinee.total != 0) AddLine(node.name, inlinee.call_site);
      }
    }
  }
  void Add(const SampledLines& other) {
    lines.insert(other.lines.begin(), other.lines.end());
  }
  void AddLine(NameId name, LineLocation where) {
    if (where.line != 0 && where.line <= kLastForwardOffset)
      lines.emplace(name, where.line);
  }

  const std::vector<Counterpart>* counterparts;
  absl::flat_hash_set<std::pair<NameId, uint32_t>> lines = {};
};

// Another optimisation of the same source leaves a line without code here and
// there. An edit moves all the lines after it, so that many have none.
absl::Status FindMovedLines(const FunctionSource& source, int threads,
                            std::vector<Counterpart>& counterparts) {
  SampledLines sampled{&counterparts};
  RETURN_IF_ERROR(Collect(source, {threads}, sampled));
  std::vector<std::pair<NameId, uint32_t>> lines(sampled.lines.begin(),
                                                 sampled.lines.end());
  std::ranges::sort(lines, std::greater());
  size_t seen = 0;
  size_t empty = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    const auto [name, line] = lines[i];
    if (i == 0 || lines[i - 1].first != name) seen = empty = 0;
    Counterpart& counterpart = counterparts[Index(name)];
    ++seen;
    if (std::ranges::binary_search(counterpart.lines, line)) continue;
    // Only a function with code of its own is sure to have some for its end.
    if (seen == 1 && !counterpart.has_symbol &&
        line <= counterpart.LastLine() + kLinesOfAnEnd)
      continue;
    ++empty;
    if (line > counterpart.LastLine() || (empty >= 2 && 3 * empty >= seen))
      counterpart.first_moved_line = line;
  }
  return absl::OkStatus();
}

// A collector of the samples that fit, and of those that do not.
struct Judge {
  using Blame = std::optional<std::pair<NameId, Fit::Reason>>;

  void Add(size_t /*function*/, const FunctionTree& tree) {
    const Counterpart& top = (*counterparts)[Index(tree.root().name)];
    // Symbols alone tell nothing of what is inlined.
    const bool knows_inlinees = !top.lines.empty() || !top.checksums.empty();
    AddNode(tree, tree.root(), {}, /*found=*/true, knows_inlinees);
  }

  void Add(const Judge& other) {
    for (WideSum Fit::* sum : {&Fit::samples, &Fit::found, &Fit::fitting,
                               &Fit::unchecked, &Fit::found_by_stem})
      fit.*sum += other.fit.*sum;
    for (const auto& [blame, samples] : other.misses) misses[blame] += samples;
  }

  void AddNode(const FunctionTree& tree, const Node& node, Blame blame,
               bool found, bool knows_inlinees) {
    static const Counterpart kUnknown;
    const bool judged = knows_inlinees || &node == &tree.root();
    const Counterpart& counterpart =
        judged ? (*counterparts)[Index(node.name)] : kUnknown;
    if (judged && !counterpart.function) {
      // The samples are then not found, which says more than that they moved.
      if (found) blame.emplace(node.name, Fit::Reason::kMissing);
      found = false;
    }
    // The compiler uses no probes of a function that it gave none.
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
      fit.samples += record.count;
      if (found) fit.found += record.count;
      if (counterpart.function && counterpart.function->by_stem)
        fit.found_by_stem += record.count;
      if (const Blame miss = blame_at(record.where)) {
        if (record.count != 0) misses[*miss] += record.count;
        continue;
      }
      fit.fitting += record.count;
      if (probes ? node.checksum == 0 : counterpart.lines.empty())
        fit.unchecked += record.count;
    }
    for (const Node& inlinee : Inlinees(node)) {
      if (!IsDuplicate(inlinee))
        AddNode(tree, inlinee, blame_at(inlinee.call_site), found,
                knows_inlinees);
    }
  }

  const std::vector<Counterpart>* counterparts;
  bool probes;
  Fit fit = {};
  absl::flat_hash_map<std::pair<NameId, Fit::Reason>, WideSum> misses = {};
};

}  // namespace

absl::StatusOr<Fit> MeasureFit(const Profile& profile, Binary& binary,
                               int threads) {
  binary.ReadAll();
  RETURN_IF_ERROR(binary.status());
  const ProfileData data = DataOf(profile);
  const FunctionSource& source = *data.functions;
  const NameTable& names = source.names();
  const ProfileFlags& flags = profile.flags();
  // Clang keeps that suffix if the profile may have any. GCC cuts every one.
  const bool matches_stems =
      !flags.unique_suffixes || data.properties.gcov_version > 1;
  std::vector<Counterpart> counterparts(names.size());
  for (const auto [id, name] : NameReader(names)) {
    const std::optional<Binary::Function> function = binary.Known(name);
    if (!function || (function->by_stem && !matches_stems)) continue;
    counterparts[Index(id)] = {function, binary.LinesOf(function->name),
                               binary.ChecksumsOf(function->name),
                               binary.HasSymbol(function->name)};
  }
  if (!flags.probe_based)
    RETURN_IF_ERROR(FindMovedLines(source, threads, counterparts));
  Judge judge{&counterparts, flags.probe_based};
  RETURN_IF_ERROR(Collect(source, {threads}, judge));

  Fit fit = std::move(judge.fit);
  if (flags.probe_based) fit.evidence = "checksums";
  fit.hides_unique_suffixes = data.properties.hashed_unique_suffixes;
  for (const auto& [blame, samples] : judge.misses) {
    FoundName name = NameAt(names, blame.first);
    if (const auto function =
            name.guid ? binary.Known(*name.guid) : std::nullopt)
      name = {std::string(NameInProfile(binary, *function))};
    fit.misses.push_back({std::move(name), samples, blame.second});
  }
  if (flags.probe_based != binary.has_probes()) {
    fit.causes.push_back(
        {"probes", flags.probe_based
                       ? "the profile is probe-based, but the program has no "
                         "probes; build with -fpseudo-probe-for-profiling"
                       : "the program has probes, but the profile is based on "
                         "lines; build without -fpseudo-probe-for-profiling"});
  }
  fit.Explain(binary, [&names](std::string_view name) {
    return names.Find(name).has_value();
  });
  return fit;
}

}  // namespace slimprof::internal::cli
