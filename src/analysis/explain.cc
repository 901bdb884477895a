#include "analysis/explain.h"

#include <algorithm>
#include <filesystem>

#include "analysis/binary/source_file.h"
#include "analysis/line_resolver.h"
#include "analysis/rows.h"
#include "base/errors.h"
#include "base/histogram.h"

namespace slimprof {
namespace internal::analysis {
namespace {

constexpr std::array kCallLists = {
    &FunctionReport::callers, &FunctionReport::inliners,
    &FunctionReport::contexts, &FunctionReport::callees,
    &FunctionReport::inlinees};

// Sorts each list of calls, and gives the functions in which the listed calls
// lie. Reads the debug information that has them.
std::vector<std::string> SortCalls(FunctionFacts& facts,
                                   const ExplainOptions& options) {
  const auto listed = [&](size_t relation) {
    const std::span calls(facts.calls[relation]);
    return calls.first(std::min(options.limit, calls.size()));
  };
  for (size_t relation = 0; relation < kRelations; ++relation) {
    std::ranges::sort(facts.calls[relation], [](const auto& a, const auto& b) {
      return a.count != b.count ? a.count > b.count
                                : CompareNames(a.name.Ref(), b.name.Ref()) < 0;
    });
    for (const FunctionFacts::Call& call : listed(relation)) {
      if (call.host && options.binary.reader() != nullptr)
        options.binary.reader()->ReadInlineesOf(call.host->Ref());
    }
  }
  std::vector<std::string> callers;
  for (size_t relation = 0; IsInbound(relation); ++relation) {
    for (const FunctionFacts::Call& call : listed(relation)) {
      if (call.offset)
        callers.push_back(Spell(options.binary, call.name.Ref()));
    }
  }
  return callers;
}

Rows<FunctionReport::Call> ListCalls(const FunctionFacts& facts,
                                     size_t relation,
                                     const LineResolver& resolver,
                                     const ExplainOptions& options) {
  const std::vector<FunctionFacts::Call>& calls = facts.calls[relation];
  WideSum sum = 0;
  for (const FunctionFacts::Call& call : calls) sum += call.count;
  std::vector<FunctionReport::Call> rows(std::min(options.limit, calls.size()));
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {Spell(options.binary, calls[i].name.Ref()),
               Saturate(calls[i].count), Share(calls[i].count, sum)};
    if (calls[i].offset)
      rows[i].place =
          resolver.At(IsInbound(relation) ? rows[i].name : facts.report.name,
                      *calls[i].offset);
  }
  return RowsOf(std::move(rows), calls.size());
}

// The lines of a source file. It is read last, and only if a row needs it.
using SourceLines = std::shared_ptr<std::vector<std::string>>;

Rows<FunctionReport::Line> ListLines(const FunctionFacts& facts,
                                     const LineResolver& resolver,
                                     const SourceLines& source,
                                     const ExplainOptions& options) {
  WideSum sum = 0;
  for (size_t i = 0; i < facts.lines.size; ++i)
    sum += facts.lines.at(i).count();
  return Transform(
      HeaviestRows(facts.lines, options.limit,
                   std::mem_fn(&FunctionFacts::Line::count)),
      [sum, resolver, source, binary = options.binary,
       function = facts.report.name](const FunctionFacts::Line& line) {
        FunctionReport::Line row{resolver.At(function, line.offset),
                                 Saturate(line.own), Saturate(line.inlined),
                                 Share(line.count(), sum)};
        if (line.callee) row.callee = Spell(binary, line.callee->Ref());
        if (row.place.line != 0 && row.place.line <= source->size())
          row.source = (*source)[row.place.line - 1];
        return row;
      });
}

void NoteMovedCode(const std::string& program, FunctionReport& report) {
  bool here = false;
  bool in_caller = false;
  for (size_t i = 0; i < report.lines.size && !here; ++i)
    here = report.lines.at(i).place.moved;
  for (size_t relation = 0; relation < kRelations; ++relation) {
    const Rows<FunctionReport::Call>& calls = report.*kCallLists[relation];
    for (size_t i = 0; i < calls.size; ++i)
      (IsInbound(relation) ? in_caller : here) |=
          calls.at(i).place.value_or(Place()).moved;
  }
  if (!here && !in_caller) return;
  const bool probes = report.unit == OffsetUnit::kProbe;
  report.notes.push_back(
      Cat(probes ? "the control flow of " : "the lines of ",
          here ? "this function" : "a caller",
          probes ? " has changed" : " have moved",
          " since it was profiled, so some places have no source; give the "
          "build that was profiled instead of ",
          program));
}

// The lines of the file in which a function begins, or else none.
absl::StatusOr<std::vector<std::string>> ReadSource(
    const BinaryReader& binary, const Declaration& function,
    std::vector<std::string>& notes) {
  absl::StatusOr<SourceFile> file = SourceFile::Read(function);
  if (absl::IsResourceExhausted(file.status())) return file.status();
  if (!file.ok()) {
    notes.emplace_back(file.status().message());
    return std::vector<std::string>();
  }
  if (file->found_elsewhere)
    notes.push_back("the source is taken from " + PrintablePath(file->path));
  std::error_code error;
  if (function.md5.empty() &&
      std::filesystem::last_write_time(file->path, error) >
          std::filesystem::last_write_time(binary.path(), error))
    notes.push_back(PrintablePath(file->path) +
                    " is newer than the program, so its lines may have moved");
  return std::move(file->lines);
}

absl::Status AddSourceAndNotes(const Binary& binary,
                               const std::optional<Declaration>& start,
                               const SourceLines& source,
                               FunctionReport& report) {
  const BinaryReader& reader = *binary.reader();
  // Making a row may read the program, whose damage must show now.
  bool has_places = false;
  for (size_t i = 0; i < report.lines.size; ++i)
    has_places |= report.lines.at(i).place.line != 0;
  RETURN_IF_ERROR(reader.status());
  if (!FindFunction(binary, report.name))
    report.notes.push_back(reader.name() + " does not have this function");
  if (start && start->has_namesakes)
    report.notes.push_back(
        "several functions of " + reader.name() +
        " have this name and share its samples; the lines are those of one");
  NoteMovedCode(reader.name(), report);
  if (has_places) {
    ASSIGN_OR_RETURN(*source, ReadSource(reader, *start, report.notes));
  } else if (start) {
    // The program refuses an output that would replace a file it has read.
    SourceFile::Read(*start).IgnoreError();
  }
  return absl::OkStatus();
}

absl::StatusOr<FunctionReport> Explain(AnyProfile profile, NameRef function,
                                       const ExplainOptions& options) {
  const auto collect = [&](const auto& kind) {
    return FactsOf(kind, function, options);
  };
  ASSIGN_OR_RETURN(FunctionFacts facts, Visit(profile, collect));
  FunctionReport& report = facts.report;
  std::vector<std::string> placed = SortCalls(facts, options);
  const std::optional<std::string> text = TextOf(profile, function);
  report.name = text ? *text : Spell(options.binary, function);
  placed.insert(placed.begin(), report.name);
  ASSIGN_OR_RETURN(const LineResolver resolver,
                   LineResolver::Create(profile, report.unit, options.binary,
                                        placed, options.threads));
  const std::optional<Declaration>& start = resolver.StartOf(report.name);
  if (start) report.start = {.file = start->file, .line = start->line};
  for (size_t relation = 0; relation < kRelations; ++relation)
    report.*kCallLists[relation] =
        ListCalls(facts, relation, resolver, options);
  const auto source = std::make_shared<std::vector<std::string>>();
  report.lines = ListLines(facts, resolver, source, options);
  if (options.binary.reader() != nullptr)
    RETURN_IF_ERROR(AddSourceAndNotes(options.binary, start, source, report));
  return std::move(report);
}

}  // namespace

FunctionReport::Verdict StartVerdict(const Summary& summary,
                                     const ThresholdOptions& options) {
  const auto hot = ThresholdAt(summary, options.hot_cutoff, options.hot_count);
  const auto cold =
      ThresholdAt(summary, options.cold_cutoff, options.cold_count);
  FunctionReport::Verdict verdict;
  if (hot.ok()) verdict.hot_threshold = *hot;
  if (cold.ok()) verdict.cold_threshold = *cold;
  return verdict;
}

void JudgeCount(const char* what, uint64_t count,
                FunctionReport::Verdict& verdict) {
  if (!verdict.hot_threshold || !verdict.cold_threshold) {
    verdict.reason = "the profile's summary has no thresholds";
    return;
  }
  verdict.heat = count >= *verdict.hot_threshold    ? Heat::kHot
                 : count <= *verdict.cold_threshold ? Heat::kCold
                                                    : Heat::kWarm;
  verdict.reason = Cat(what, " is ", count);
}

}  // namespace internal::analysis

absl::StatusOr<FunctionReport> ExplainFunction(AnyProfile profile,
                                               NameRef function,
                                               const ExplainOptions& options) {
  return internal::CatchOutOfMemory(internal::analysis::Explain, profile,
                                    function, options);
}

}  // namespace slimprof
