#include "analysis/explain.h"

#include <algorithm>
#include <filesystem>

#include "analysis/binary/source_file.h"
#include "base/errors.h"
#include "cli/print/function_report.h"
#include "analysis/line_resolver.h"

namespace slimprof::internal::cli {
namespace {

// The lines of the file in which a function begins, or else none.
absl::StatusOr<Words> ReadSource(const Binary& binary,
                                 const Declaration& function,
                                 Console& console) {
  absl::StatusOr<SourceFile> file = SourceFile::Read(function);
  if (absl::IsResourceExhausted(file.status())) return file.status();
  if (!file.ok()) {
    console.Note("note: ", file.status().message());
    return Words();
  }
  if (file->has_moved)
    console.Note("note: the source is taken from ", PrintablePath(file->path));
  std::error_code error;
  if (function.md5.empty() &&
      std::filesystem::last_write_time(file->path, error) >
          std::filesystem::last_write_time(binary.path(), error))
    console.Note("note: ", PrintablePath(file->path),
                 " is newer than the program, so its lines may have moved");
  return std::move(file->lines);
}

void NoteWhatIsAmiss(const BinaryFlags& binary, const FunctionPage& page,
                     Console& console) {
  const std::string& program = binary.get()->name();
  if (!binary.Find(page.name))
    console.Note("note: ", program, " does not have this function");
  if (page.start && page.start->has_namesakes)
    console.Note(
        "note: several functions of ", program,
        " have this name and share its samples; the lines are those of one");
  bool is_stale = false;
  bool has_stale_caller = false;
  for (size_t i = 0; i < page.lines.size && !is_stale; ++i)
    is_stale = page.lines.at(i).place.is_stale;
  for (const auto& [all, rows] : page.relations) {
    for (const FunctionPage::Relative& row : rows)
      (all->they_call ? has_stale_caller : is_stale) |=
          row.place && row.place->is_stale;
  }
  if (!is_stale && !has_stale_caller) return;
  console.Note(
      "note: ",
      page.facts.unit == OffsetUnit::kProbe ? "the control flow of "
                                            : "the lines of ",
      is_stale ? "this function" : "a caller",
      page.facts.unit == OffsetUnit::kProbe ? " has changed" : " have moved",
      " since it was profiled, so some places have no source; give "
      "the build that was profiled instead of ",
      program);
}

Json MatchesToJson(std::span<const RankedName> shown, size_t all) {
  return {{"matches_count", all}, {"matches", ToJson(RowsOf(shown))}};
}

}  // namespace

void FunctionFacts::Verdict::Weigh(const char* what, uint64_t count) {
  if (!hot_threshold || !cold_threshold) {
    reason = "the profile's summary has no thresholds";
    return;
  }
  heat = count >= *hot_threshold    ? "hot"
         : count <= *cold_threshold ? "cold"
                                    : "warm";
  reason = Cat(what, " is ", count);
}

void FunctionReport::Define(Flags& flags) {
  flags.Add("n|top=N", &rows_, "How many rows each list has; 0 for all (10)");
  flags.Add("json", &json_, "Print JSON");
  binary_.Define(flags);
  names_.Define(flags);
  thresholds_.Define(flags);
}

absl::Status FunctionReport::Prepare(const Words& operands, bool to_terminal) {
  if (operands[1].empty()) return InvalidArgument("the name is empty");
  if (to_terminal) names_.FitTerminal();
  return binary_.Open();
}

FunctionFacts::Verdict FunctionReport::ThresholdsOf(
    const Summary& summary) const {
  return {.hot_threshold = thresholds_.hot_count
                               ? thresholds_.hot_count
                               : summary.Threshold(thresholds_.hot_cutoff),
          .cold_threshold = thresholds_.cold_count
                                ? thresholds_.cold_count
                                : summary.Threshold(thresholds_.cold_cutoff)};
}

absl::Status FunctionReport::PrintAbsence(Printer& out, Console& console,
                                          const Words& operands,
                                          const NameSources& sources) const {
  RETURN_IF_ERROR(binary_.Finish(console));
  const Words nearest = NearestNames(operands[1], sources);
  if (json_) {
    Json json = MatchesToJson({}, 0);
    Json& list = json.Set("nearest", Json::Array());
    for (const std::string& name : nearest) list.Append(NameToJson(name));
    json.Print(out);
    RETURN_IF_ERROR(out.Commit());
  }
  return NoSuchFunction(operands[0], operands[1], sources, nearest);
}

absl::Status FunctionReport::PrintMatches(
    Printer& out, Console& console, std::vector<RankedName> matches) const {
  RETURN_IF_ERROR(binary_.Finish(console));
  std::ranges::stable_sort(matches, std::greater(), &RankedName::count);
  const std::span<const RankedName> shown = FirstRows(matches, rows_);
  if (json_) {
    MatchesToJson(shown, matches.size()).Print(out);
    return out.Commit();
  }
  out.Put(matches.size(), " functions match",
          shown.size() < matches.size()
              ? Cat("; these are the ", shown.size(), " hottest")
              : "",
          ". Name one to see it.\n\n");
  // Overloads differ only in what a short name leaves out.
  PrintRanking(out, names_, "Total", RowsOf(shown), /*with_stored_names=*/true);
  return out.Commit();
}

absl::Status FunctionReport::Print(Printer& out, Console& console,
                                   const FoundName& name,
                                   FunctionFacts facts) const {
  for (FunctionFacts::Relation& relation : facts.relations) {
    std::ranges::sort(relation.functions, [](const auto& a, const auto& b) {
      return a.count != b.count ? a.count > b.count
                                : CompareNames(a.name.Ref(), b.name.Ref()) < 0;
    });
    for (const auto& relative : FirstRows(relation.functions, rows_)) {
      if (relative.host && binary_.get() != nullptr)
        binary_.get()->ReadInlineesOf(relative.host->Ref());
    }
  }
  const auto samples = [](const FunctionFacts::Line& line) {
    return line.own + line.inlined;
  };
  const Selection<FunctionFacts::Line> hottest =
      Select(facts.lines, rows_, samples, [&](const auto& a, const auto& b) {
        return samples(a) != samples(b) ? samples(a) > samples(b)
                                        : a.offset.value < b.offset.value;
      });

  FunctionPage page{facts, binary_.Spell(name.Ref())};
  Words placed = {page.name};
  for (const FunctionFacts::Relation& relation : facts.relations) {
    for (const auto& relative : FirstRows(relation.functions, rows_)) {
      if (relation.they_call && relative.offset)
        placed.push_back(binary_.Spell(relative.name.Ref()));
    }
  }
  ASSIGN_OR_RETURN(const Placer placer, Placer::Create(binary_, placed, facts));
  page.start = placer.StartOf(page.name);
  for (const FunctionFacts::Relation& relation : facts.relations) {
    WideSum sum = 0;
    for (const auto& relative : relation.functions) sum += relative.count;
    page.relations.push_back({&relation});
    for (const auto& relative : FirstRows(relation.functions, rows_)) {
      FunctionPage::Relative row{binary_.Spell(relative.name.Ref()),
                                 Saturate(relative.count),
                                 Share(relative.count, sum)};
      if (relative.offset)
        row.place = placer.At(relation.they_call ? row.name : page.name,
                              *relative.offset);
      page.relations.back().rows.push_back(std::move(row));
    }
  }
  WideSum sum = 0;
  for (size_t i = 0; i < facts.lines.size; ++i)
    sum += samples(facts.lines.at(i));
  Words source;
  page.line_count = hottest.count;
  page.lines = {hottest.shown.size, [&](size_t i) {
                  const FunctionFacts::Line line = hottest.shown.at(i);
                  FunctionPage::Line row{
                      placer.At(page.name, line.offset), Saturate(line.own),
                      Saturate(line.inlined), Share(samples(line), sum)};
                  if (line.callee)
                    row.callee = binary_.Spell(line.callee->Ref());
                  if (row.place.line != 0 && row.place.line <= source.size())
                    row.source = source[row.place.line - 1];
                  return row;
                }};
  if (const Binary* const binary = binary_.get()) {
    // Making a row may read the program, whose damage must show before output.
    bool has_places = false;
    for (size_t i = 0; i < page.lines.size; ++i)
      has_places |= page.lines.at(i).place.line != 0;
    RETURN_IF_ERROR(binary_.Finish(console));
    NoteWhatIsAmiss(binary_, page, console);
    if (has_places) {
      ASSIGN_OR_RETURN(source, ReadSource(*binary, *page.start, console));
    } else if (page.start) {
      // A file that has been read is not replaced by the output.
      SourceFile::Read(*page.start).IgnoreError();
    }
  }
  if (json_) {
    const FunctionFacts::Figure& figure =
        facts.figures[facts.figures.size() > 1 ? 1 : 0];
    const RankedName match{page.name, Saturate(figure.count), figure.share};
    Json json = page.ToJson();
    json.Update(MatchesToJson({&match, 1}, 1));
    json.Print(out);
  } else {
    page.Print(out, names_);
  }
  return out.Commit();
}

}  // namespace slimprof::internal::cli
