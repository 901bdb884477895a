#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/parallel.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "slimprof/inspect.h"
#include "storage/profile_data.h"

namespace slimprof {
namespace internal {
namespace {

// Offsets are kept modulo 2^16, and no function has this many lines.
constexpr uint32_t kFirstWrappedLine = 32768;
// Without flow sensitivity, a profile holds only base discriminators.
constexpr uint32_t kMaxBaseDiscriminator = 0xfff;

// How often something occurs, and where first.
struct Sightings {
  uint64_t count = 0;
  size_t function = std::numeric_limits<size_t>::max();
  LineLocation where = {};

  void Add(const Sightings& more) {
    count += more.count;
    if (more.function >= function) return;
    function = more.function;
    where = more.where;
  }
};

struct Survey {
  Census census;
  Sightings wrapped_lines;
  Sightings wide_discriminators;

  void Add(size_t function, LineLocation where) {
    if (where.line >= kFirstWrappedLine)
      wrapped_lines.Add({1, function, where});
    if (where.discriminator > kMaxBaseDiscriminator)
      wide_discriminators.Add({1, function, where});
  }

  void Add(size_t function, const FunctionTree& tree) {
    ++census.functions;
    census.inlinees += tree.nodes.size() - 1;
    census.records += tree.records.size();
    census.call_targets += tree.targets.size();
    census.vtable_counts += tree.vtables.size();
    census.max_inline_depth =
        std::max<uint64_t>(census.max_inline_depth, tree.Depth());
    for (const Node& node : tree.nodes) {
      Add(function, node.call_site);
      for (const Record& record : tree.RecordsOf(node)) {
        census.zero_records += record.count == 0 ? 1 : 0;
        census.samples = SaturatingAdd(census.samples, record.count);
        Add(function, record.where);
      }
    }
  }

  void Add(const Survey& other) {
    for (uint64_t Census::* field :
         {&Census::functions, &Census::inlinees, &Census::records,
          &Census::zero_records, &Census::call_targets, &Census::vtable_counts,
          &Census::samples}) {
      census.*field = SaturatingAdd(census.*field, other.census.*field);
    }
    census.max_inline_depth =
        std::max(census.max_inline_depth, other.census.max_inline_depth);
    wrapped_lines.Add(other.wrapped_lines);
    wide_discriminators.Add(other.wide_discriminators);
  }
};

absl::StatusOr<Survey> TakeSurvey(const FunctionSource& source, int threads) {
  PerWorker<Survey> surveys(ScanWorkers(source, threads));
  RETURN_IF_ERROR(ScanFunctions(
      source, {.threads = threads},
      [&](size_t worker, size_t function, const FunctionTree& tree) {
        surveys[worker].Add(function, tree);
        return absl::OkStatus();
      }));
  for (size_t worker = 1; worker < surveys.size(); ++worker)
    surveys[0].Add(surveys[worker]);
  return surveys[0];
}

std::string Describe(const Sightings& seen, const FunctionSource& source,
                     const char* what) {
  std::string text = absl::StrCat(what, ": ", seen.count, ", such as ");
  AppendLocation(seen.where, text);
  return absl::StrCat(text, " in ",
                      Quote(source.KeyToString(source.key(seen.function))));
}

// Empty if they agree.
std::string Disagreement(const Summary& stored, const Summary& found) {
  for (const auto& [what, field] :
       {std::pair{"number of functions", &Summary::num_functions},
        {"total count", &Summary::total_count},
        {"number of blocks", &Summary::num_counts},
        {"largest count", &Summary::max_count},
        {"largest head count", &Summary::max_function_count}}) {
    if (stored.*field != found.*field) {
      return absl::StrCat("its ", what, " is ", stored.*field,
                          ", but the functions give ", found.*field);
    }
  }
  for (const Summary::Row& row : stored.rows) {
    if (std::ranges::find(found.rows, row) == found.rows.end()) {
      return absl::StrCat("its row for cutoff ", row.cutoff,
                          " does not follow from the counts");
    }
  }
  return "";
}

absl::StatusOr<std::string> CheckSummary(const Profile& profile, int threads) {
  const std::optional<Summary> stored = DataOf(profile).properties.summary;
  if (!stored) return "";
  std::vector<uint32_t> cutoffs;
  for (const Summary::Row& row : stored->rows) {
    if (row.cutoff <= 1000000) cutoffs.push_back(row.cutoff);
  }
  SummaryOptions options{.cutoffs = cutoffs, .threads = threads};
  ASSIGN_OR_RETURN(Summary found, profile.ComputeSummary(options));
  std::string problem = Disagreement(*stored, found);
  if (problem.empty() || !profile.flags().context_sensitive) return problem;
  options.contextless = false;  // A file does not say which kind it has.
  ASSIGN_OR_RETURN(found, profile.ComputeSummary(options));
  return Disagreement(*stored, found).empty() ? "" : problem;
}

std::string CheckNames(const ProfileData& data) {
  uint64_t count = 0;
  std::string example;
  for (const NameTable* names :
       {&data.functions->names(), data.properties.symbols.get()}) {
    if (names == nullptr) continue;
    NameReader reader(*names);
    for (size_t id = 0; id < names->size(); ++id) {
      const std::string_view text = reader.Get(ToNameId(id)).text();
      if (IsUtf8(text)) continue;
      if (count++ == 0) example = Quote(text);
    }
  }
  return count == 0 ? ""
                    : absl::StrCat("names that are not UTF-8: ", count,
                                   ", such as ", example);
}

absl::StatusOr<CheckReport> Check(const Profile& profile,
                                  std::optional<Format> format, int threads) {
  const ProfileData data = DataOf(profile);
  const FunctionSource& source = *data.functions;
  ASSIGN_OR_RETURN(const Survey survey, TakeSurvey(source, threads));
  CheckReport report{.census = survey.census};
  const auto suspect = [&report](const char* code, std::string message) {
    report.suspicions.push_back({code, std::move(message)});
  };
  ASSIGN_OR_RETURN(const std::string disagreement,
                   CheckSummary(profile, threads));
  if (!disagreement.empty()) {
    suspect("summary-mismatch",
            "the summary disagrees with the contents: " + disagreement);
  }
  if (survey.census.functions == 0) {
    suspect("no-functions", "the profile has no functions");
  } else if (survey.census.samples == 0) {
    suspect("all-zero", "all counts are zero");
  }
  const ProfileFlags& flags = profile.flags();
  if (survey.wrapped_lines.count != 0 && !flags.probe_based) {
    suspect("wrapped-lines",
            Describe(survey.wrapped_lines, source,
                     "line offsets that look like wrapped negative numbers"));
  }
  if (std::string message = CheckNames(data); !message.empty()) {
    suspect("not-utf8", std::move(message));
  }
  if (survey.wide_discriminators.count != 0 && !flags.flow_sensitive &&
      !flags.probe_based) {
    suspect("unflagged-discriminators",
            Describe(survey.wide_discriminators, source,
                     "discriminators that look flow-sensitive, though the "
                     "profile lacks that flag"));
  }
  if (format == Format::kText || format == Format::kRawBinary) {
    suspect("whole-file-load",
            absl::StrCat("the format, ", ToAbsl(FormatName(*format)),
                         ", makes each compile load the whole file; extended "
                         "binary does not"));
  }
  return report;
}

}  // namespace
}  // namespace internal

absl::StatusOr<Census> TakeCensus(const Profile& profile, int threads) {
  ASSIGN_OR_RETURN(
      const internal::Survey survey,
      internal::TakeSurvey(*internal::DataOf(profile).functions, threads));
  return survey.census;
}

absl::StatusOr<CheckReport> CheckProfile(const Profile& profile,
                                         std::optional<Format> format,
                                         int threads) {
  return internal::Check(profile, format, threads);
}

}  // namespace slimprof
