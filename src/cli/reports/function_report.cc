#include "cli/reports/function_report.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/errors.h"
#include "cli/reports/function_page.h"
#include "cli/source/source_file.h"

namespace slimprof::internal::cli {
namespace {

// Turns the offsets in some functions into files and lines, if they can be
// known.
class Placer {
 public:
  Placer(const BinaryFlags& binary, const Words& functions,
         FunctionFacts::Unit unit)
      : unit_(unit) {
    std::vector<NameId> probed;
    std::vector<Function*> results;
    for (const std::string& name : functions) {
      Function& function = functions_[name];
      function.start = binary.Locate(name);
      if (!function.start || unit != FunctionFacts::Unit::kProbe) continue;
      probed.push_back(*binary.Find(name));
      results.push_back(&function);
    }
    if (probed.empty()) return;
    std::vector<Binary::ProbeLines> lines = binary.get()->LinesOfProbes(probed);
    for (size_t i = 0; i < lines.size(); ++i)
      results[i]->probes = std::move(lines[i]);
  }

  const std::optional<Declaration>& StartOf(const std::string& name) const {
    return functions_.at(name).start;
  }

  FunctionPage::Place At(const std::string& name, uint32_t offset) const {
    const auto& [start, probes] = functions_.at(name);
    const auto probe = probes.find(offset);
    if (!start ||
        (unit_ != FunctionFacts::Unit::kLine && probe == probes.end()))
      return {offset};
    const std::optional<uint32_t> line =
        LineOf(*start, probe == probes.end() ? offset : probe->second);
    return line ? FunctionPage::Place{offset, start->file, *line}
                : FunctionPage::Place{offset};
  }

 private:
  struct Function {
    std::optional<Declaration> start;
    Binary::ProbeLines probes;
  };

  FunctionFacts::Unit unit_;
  std::map<std::string, Function> functions_;
};

void AddSource(const Binary& binary, Console& console, FunctionPage& page) {
  const absl::StatusOr<SourceFile> file = SourceFile::Read(*page.start);
  if (!file.ok()) return console.Note("note: ", file.status().message());
  if (file->has_moved)
    console.Note("note: the source is taken from ", PrintablePath(file->path));
  std::error_code error;
  if (std::filesystem::last_write_time(file->path, error) >
      std::filesystem::last_write_time(binary.path(), error))
    console.Note("note: ", PrintablePath(file->path),
                 " is newer than the program, so its lines may have moved");
  for (FunctionPage::Line& line : page.lines) {
    if (line.place.line != 0 && line.place.line <= file->lines.size())
      line.source = file->lines[line.place.line - 1];
  }
}

Json MatchesToJson(std::span<const RankedName> shown, size_t all) {
  Json json = {{"matches_count", all}};
  Json& list = json.Set("matches", Json::Array());
  for (const RankedName& match : shown) list.Append(ToJson(match));
  return json;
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
    out.Put(json.Dump(), "\n");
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
    out.Put(MatchesToJson(shown, matches.size()).Dump(), "\n");
    return out.Commit();
  }
  out.Put(matches.size(), " functions match",
          shown.size() < matches.size()
              ? Cat("; these are the ", shown.size(), " hottest")
              : "",
          ". Name one to see it.\n\n");
  // Overloads differ only in what a short name leaves out.
  PrintRanking(out, names_, "Total", shown, /*with_stored_names=*/true);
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
  std::ranges::stable_sort(facts.lines, std::greater(), [](const auto& line) {
    return line.own + line.inlined;
  });

  FunctionPage page{facts, binary_.Spell(name.Ref())};
  Words placed = {page.name};
  for (const FunctionFacts::Relation& relation : facts.relations) {
    for (const auto& relative : FirstRows(relation.functions, rows_)) {
      if (relation.they_call && relative.offset)
        placed.push_back(binary_.Spell(relative.name.Ref()));
    }
  }
  const Placer placer(binary_, placed, facts.unit);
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
  for (const auto& line : facts.lines) sum += line.own + line.inlined;
  for (const auto& line : FirstRows(facts.lines, rows_)) {
    page.lines.push_back({placer.At(page.name, line.offset), Saturate(line.own),
                          Saturate(line.inlined),
                          Share(line.own + line.inlined, sum)});
    if (line.callee)
      page.lines.back().callee = binary_.Spell(line.callee->Ref());
  }
  RETURN_IF_ERROR(binary_.Finish(console));
  if (const Binary* const binary = binary_.get()) {
    if (!binary_.Find(page.name))
      console.Note("note: ", binary->name(), " does not have this function");
    if (page.start && page.start->has_namesakes)
      console.Note(
          "note: several functions of ", binary->name(),
          " have this name and share its samples; the lines are those of one");
    if (page.start && facts.unit != FunctionFacts::Unit::kCounter &&
        !page.lines.empty())
      AddSource(*binary, console, page);
  }
  if (json_) {
    const FunctionFacts::Figure& figure =
        facts.figures[facts.figures.size() > 1 ? 1 : 0];
    const RankedName match{page.name, Saturate(figure.count), figure.share};
    Json json = page.ToJson();
    json.Update(MatchesToJson({&match, 1}, 1));
    out.Put(json.Dump(), "\n");
  } else {
    page.Print(out, names_);
  }
  return out.Commit();
}

}  // namespace slimprof::internal::cli
