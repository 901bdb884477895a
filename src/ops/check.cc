#include <algorithm>
#include <set>

#include "base/counts.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "io/gcov/gcc_names.h"
#include "io/write_job.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/summary_builder.h"

namespace slimprof {
namespace internal {
namespace {

struct CensusTaker : Census {
  void Add(size_t /*function*/, const FunctionTree& tree) {
    ++functions;
    inlinees += tree.nodes.size() - 1;
    records += tree.records.size();
    call_targets += tree.targets.size();
    vtable_counts += tree.vtables.size();
    max_inline_depth = std::max<uint64_t>(max_inline_depth, tree.Depth());
    for (const Record& record : tree.records) {
      zero_records += record.count == 0 ? 1 : 0;
      samples = SaturatingAdd(samples, record.count);
    }
  }

  void Add(const Census& more) {
    for (uint64_t Census::* field :
         {&Census::functions, &Census::inlinees, &Census::records,
          &Census::zero_records, &Census::call_targets, &Census::vtable_counts,
          &Census::samples}) {
      this->*field = SaturatingAdd(this->*field, more.*field);
    }
    max_inline_depth = std::max(max_inline_depth, more.max_inline_depth);
  }
};

// How often something occurs, and where first in each function.
struct Occurrences {
  uint64_t count = 0;
  std::vector<std::pair<size_t, LineLocation>> firsts;

  void Add(size_t function, LineLocation where) {
    ++count;
    if (firsts.empty() || firsts.back().first != function)
      firsts.emplace_back(function, where);
  }

  void Add(const Occurrences& more) {
    count += more.count;
    firsts.insert(firsts.end(), more.firsts.begin(), more.firsts.end());
  }

  // The example is the first in key order, because the numbers of a text
  // file's functions depend on the threads that read it.
  std::string Describe(const FunctionSource& source, const char* what) const {
    const std::vector<uint32_t> rank = KeyRanks(source);
    const auto [function, where] = std::ranges::min(
        firsts, {}, [&rank](const auto& first) { return rank[first.first]; });
    std::string text = Cat(what, ": ", count, ", such as ");
    if (where != LineLocation{}) {
      AppendLocation(where, text);
      text += ' ';
    }
    return Cat(text, "in ", Quote(source.KeyToString(source.key(function))));
  }
};

// Which ids have the empty name or its GUID; empty if none does. A table may
// hold it without harm, as GCC's do, so only its uses count.
std::vector<bool> FindEmptyNames(const NameTable& names) {
  const Guid empty_guid = GuidOf("");
  std::vector<bool> is_empty;
  for (const auto [id, name] : NameReader(names)) {
    if (name.has_text() ? name.text().empty() : name.guid() == empty_guid) {
      is_empty.resize(names.size());
      is_empty[Index(id)] = true;
    }
  }
  return is_empty;
}

// Collects what may be suspect.
struct Inspection {
  const FunctionSource* source;
  const std::vector<bool>* is_empty;  // By name id.
  uint64_t totals = 0;                // Of the top-level functions. Saturates.
  uint64_t largest_count = 0;         // On a line, or of a call target.
  Occurrences unreachable_lines = {};
  Occurrences wide_discriminators = {};
  Occurrences empty_names = {};
  std::vector<ContextFrame> frames = {};

  // A line above its function's start has a negative offset, which profilers
  // and compilers wrap to 16 bits alike. Only one that is not wrapped is lost.
  void AddLocation(size_t function, LineLocation where) {
    if (where.line > kMaxLineOffset) unreachable_lines.Add(function, where);
    if (where.discriminator > kLargestBaseDiscriminator)
      wide_discriminators.Add(function, where);
  }

  void Add(size_t function, const FunctionTree& tree) {
    const auto add_name = [&](NameId name, LineLocation where) {
      if (!is_empty->empty() && (*is_empty)[Index(name)])
        empty_names.Add(function, where);
    };
    totals = SaturatingAdd(totals, tree.root().total);
    source->GetFrames(function, frames);
    frames.pop_back();  // That one is the root node.
    for (const ContextFrame& frame : frames) {
      add_name(frame.name, {});
      AddLocation(function, frame.location);
    }
    for (const Node& node : tree.nodes) {
      add_name(node.name, node.call_site);
      AddLocation(function, node.call_site);
      for (const Record& record : tree.RecordsOf(node)) {
        largest_count = std::max(largest_count, record.count);
        AddLocation(function, record.where);
      }
      for (const NamedCount& target : tree.TargetsOf(node)) {
        largest_count = std::max(largest_count, target.count);
        add_name(target.name, target.where);
      }
      for (const NamedCount& vtable : tree.VtablesOf(node))
        add_name(vtable.name, vtable.where);
    }
  }

  void Add(const Inspection& other) {
    totals = SaturatingAdd(totals, other.totals);
    largest_count = std::max(largest_count, other.largest_count);
    unreachable_lines.Add(other.unreachable_lines);
    wide_discriminators.Add(other.wide_discriminators);
    empty_names.Add(other.empty_names);
  }
};

// Collects the functions that have no entry count, with their largest counts.
struct NoEntryCount {
  void Add(size_t function, const FunctionTree& tree) {
    if (!is_wanted || tree.head != 0 || tree.records.empty()) return;
    found.emplace_back(
        function, std::ranges::max(tree.records, {}, &Record::count).count);
  }
  void Add(const NoEntryCount& other) {
    found.insert(found.end(), other.found.begin(), other.found.end());
  }

  Occurrences Hot(const SummaryBuilder& counts) const {
    Occurrences hot;
    if (found.empty()) return hot;
    const uint64_t least = std::max<uint64_t>(
        ThresholdAt(counts.Finish({}), kHotCutoff).value_or(kMaxCount), 1);
    for (const auto& [function, largest] : found) {
      if (largest >= least) hot.Add(function, {});
    }
    return hot;
  }

  bool is_wanted;
  std::vector<std::pair<size_t, uint64_t>> found = {};
};

// How the `stored` summary differs from the one `found` in the counts, or else
// empty. With `of_whole`, the profile is a part and `stored` describes the
// whole: its figures may then be larger, and its rows are not compared.
std::string Disagreement(const Summary& stored, const Summary& found,
                         bool of_whole) {
  for (const auto& [what, field] : kSummaryFigures) {
    if (of_whole ? stored.*field < found.*field
                 : stored.*field != found.*field) {
      return Cat("its ", what, " is ", stored.*field,
                 ", but the functions give ", found.*field);
    }
  }
  if (of_whole) return "";
  for (const Summary::Row& row : stored.rows) {
    const auto match = std::ranges::lower_bound(found.rows, row.cutoff, {},
                                                &Summary::Row::cutoff);
    if (match == found.rows.end() || *match != row) {
      return Cat("its row for cutoff ", row.cutoff,
                 " does not follow from the counts");
    }
  }
  return "";
}

// Says how the stored summary is wrong, or else nothing. `counts` has taken
// each context for a function of its own.
absl::StatusOr<std::string> CheckSummary(const Profile& profile,
                                         const SummaryBuilder& counts,
                                         int threads) {
  const ProfileData data = DataOf(profile);
  const std::optional<Summary>& stored = data.properties.summary;
  if (!stored) return "";
  std::vector<uint32_t> cutoffs;
  for (const Summary::Row& row : stored->rows) {
    if (row.cutoff <= 1000000) cutoffs.push_back(row.cutoff);
  }
  const SummaryOptions options{.cutoffs = cutoffs, .threads = threads};
  std::vector<Summary> found = {counts.Finish(options)};
  // A file does not say whether its summary added up the contexts.
  if (profile.flags().context_sensitive) {
    ASSIGN_OR_RETURN(*found.emplace(found.begin()),
                     profile.ComputeSummary(options));
  }
  const auto any_agrees = [&](bool of_whole) {
    return std::ranges::any_of(found, [&](const Summary& summary) {
      return Disagreement(*stored, summary, of_whole).empty();
    });
  };
  if (any_agrees(false)) return "";
  ASSIGN_OR_RETURN(const std::optional<Summary> whole,
                   SummaryOfWhole(data, threads));
  if (whole && any_agrees(true)) return "";
  return Disagreement(*stored, found[0], whole.has_value());
}

std::string CheckEncoding(const ProfileData& data) {
  std::set<std::string> broken;  // In name order, and each name once.
  for (const NameTable* names :
       {&data.functions->names(), data.properties.symbols.get()}) {
    if (names == nullptr) continue;
    for (const auto [id, name] : NameReader(*names)) {
      if (!IsUtf8(name.text())) broken.emplace(name.text());
    }
  }
  if (broken.empty()) return "";
  return Cat("names that are not UTF-8: ", broken.size(), ", such as ",
             Quote(*broken.begin()));
}

void CheckFormat(const ProfileProperties& properties,
                 std::optional<Format> format, CheckReport& report) {
  const std::string decimal =
      "GUIDs are spelled as decimal names, in which no compiler finds a "
      "function; `slimprof merge` to extended binary makes them MD5 names";
  if (format == Format::kText || format == Format::kRawBinary) {
    report.suspicions.push_back(
        {"whole-file-load",
         Cat("the format, ", FormatName(*format),
             ", makes each compile load the whole file; extended "
             "binary does not",
             properties.guids_were_decimal ? ". Also, " + decimal : "")});
  } else if (properties.guids_were_decimal) {
    report.suspicions.push_back({"decimal-guids", decimal});
  }
}

absl::StatusOr<CheckReport> Check(const Profile& profile,
                                  std::optional<Format> format, int threads) {
  const ProfileData data = DataOf(profile);
  const FunctionSource& source = *data.functions;
  const std::vector<bool> is_empty = FindEmptyNames(source.names());
  CensusTaker census;
  Inspection found{&source, &is_empty};
  SummaryBuilder counts;
  // GCC has 64-bit counts, and discriminators of its own.
  const bool for_clang =
      format ? *format != Format::kGcov : data.properties.gcov_version == 0;
  const bool for_llvm = for_clang || data.properties.gcov_version == 1;
  NoEntryCount no_entry_count{!for_llvm};
  RETURN_IF_ERROR(
      Collect(source, {threads}, census, found, counts, no_entry_count));
  CheckReport report{.census = census};
  const auto suspect = [&report](const char* code, std::string message) {
    report.suspicions.push_back({code, std::move(message)});
  };
  ASSIGN_OR_RETURN(const std::string disagreement,
                   CheckSummary(profile, counts, threads));
  if (!disagreement.empty()) {
    suspect("summary-mismatch",
            "the summary disagrees with the contents: " + disagreement);
  }
  if (census.functions == 0) {
    suspect("no-functions", "the profile has no functions");
  } else if (census.samples == 0) {
    suspect("all-zero", "all counts are zero");
  }
  if (std::max(census.samples, found.totals) == kMaxCount) {
    suspect("saturated",
            "the counts or the totals add up to 2^64-1 or more, where sums "
            "are saturated");
  }
  if (for_llvm && found.largest_count >= kLargeCount)
    suspect("large-counts", LargeCountAdvice(found.largest_count));
  if (found.unreachable_lines.count != 0) {
    suspect("wrapped-lines",
            found.unreachable_lines.Describe(
                source,
                "line offsets that no compiler looks for, since they are not "
                "wrapped to 16 bits"));
  }
  if (found.empty_names.count != 0)
    suspect("empty-name", found.empty_names.Describe(source, "empty names"));
  if (std::string message = CheckEncoding(data); !message.empty()) {
    suspect("not-utf8", std::move(message));
  }
  const ProfileFlags& flags = profile.flags();
  if (for_clang && found.wide_discriminators.count != 0 &&
      !flags.flow_sensitive && !flags.probe_based) {
    suspect("unflagged-discriminators",
            found.wide_discriminators.Describe(
                source,
                "flow-sensitive discriminators in a profile without that "
                "flag") +
                "; `slimprof merge` to extended binary sets the flag");
  }
  if (!for_clang && data.properties.gcov_version == 2) {
    if (auto message = DescribeGccNameClashes(source.names()))
      suspect("gcc-name-clash", *std::move(message));
  }
  if (const Occurrences hot = no_entry_count.Hot(counts); hot.count != 0) {
    suspect("gcc-no-entry-count",
            hot.Describe(source,
                         "hot functions without an entry count, which GCC "
                         "takes for never run"));
  }
  CheckFormat(data.properties, format, report);
  return report;
}

}  // namespace
}  // namespace internal

absl::StatusOr<Census> TakeCensus(const Profile& profile, int threads) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Census> {
    internal::CensusTaker census;
    RETURN_IF_ERROR(
        Collect(*internal::DataOf(profile).functions, {threads}, census));
    return Census(census);
  });
}

absl::StatusOr<CheckReport> CheckProfile(const Profile& profile,
                                         std::optional<Format> format,
                                         int threads) {
  return internal::CatchOutOfMemory(internal::Check, profile, format, threads);
}

}  // namespace slimprof
