// What `check` prints.

#include <array>
#include <map>

#include "absl/strings/str_format.h"
#include "analysis/binary/binary_reader.h"
#include "base/errors.h"
#include "cli/print/reports.h"

namespace slimprof::internal::cli {
namespace {

// Each is indexed by its enum.
constexpr std::array kStateNames = {
    "ok", "empty", "cut", "damaged", "unsupported", "unreadable", "small"};
constexpr std::array kEvidenceNames = {"lines", "checksums", "hashes"};
constexpr std::array kReasonNames = {"missing", "suffix",   "mangling",
                                     "path",    "checksum", "lines"};

void PrintFit(Printer& out, const ReportStyle& style, const Fit& fit) {
  const auto row = [&](const char* label, double share, const auto&... text) {
    out.Put(absl::StrFormat("%-10s %8s  ", label, Percent(share)), text...,
            "\n");
  };
  const char* const evidence =
      kEvidenceNames[static_cast<size_t>(fit.evidence)];
  row("Found", fit.found, "of the samples are in functions that it has");
  row("Match", fit.match, "are found, with no sign that their ", evidence,
      " have changed");
  if (fit.unchecked != 0)
    row("Unchecked", fit.unchecked, "count as a match, but have no ", evidence,
        " to compare");
  if (!fit.misses.empty())
    out.Put("\nMisses: ", fit.misses.size(),
            "\n    Share  Reason    Function\n");
  for (size_t i = 0; i < std::min(style.limit, fit.misses.size()); ++i) {
    const Fit::Miss& miss = fit.misses[i];
    const std::string start =
        absl::StrFormat("%9s  %-8s  ", Percent(miss.share),
                        kReasonNames[static_cast<size_t>(miss.reason)]);
    out.Put(start, style.names.Cell(miss.name, start.size()), "\n");
  }
  out.Put("\n");
}

void PrintDrift(Printer& out, const ReportStyle& style,
                const analysis::Drift& drift) {
  const Changes& changes = drift.changes;
  out.Put(absl::StrFormat("Similarity %8s\n", Percent(changes.similarity)));
  out.Put(absl::StrFormat(
      "Lost       %8s  of its samples are in functions that now have none\n",
      Percent(drift.lost)));
  out.Put("Samples    ", changes.old_total, " -> ", changes.new_total, "\n");
  if (!changes.vanished.empty())
    out.Put("\nLost functions: ", changes.vanished.size(),
            "\n    Share  Function\n");
  for (size_t i = 0; i < std::min(style.limit, changes.vanished.size()); ++i) {
    const auto& [name, change] = changes.vanished[i];
    const std::string start =
        absl::StrFormat("%9s  ", Percent(change.old_share));
    out.Put(start, style.names.Cell(name, start.size()), "\n");
  }
  out.Put("\n");
}

Json FitToJson(const std::string& path, const Fit& fit, size_t limit) {
  Json json = {{"file", path},
               {"found", fit.found},
               {"match", fit.match},
               {"unchecked", fit.unchecked}};
  SetList(json, "misses", analysis::FirstRows(fit.misses, limit),
          [](const Fit::Miss& miss) {
            Json row = ToJson(RankedName{miss.name, miss.count, miss.share});
            row.Set("reason", kReasonNames[static_cast<size_t>(miss.reason)]);
            if (!miss.found_as.empty()) row.Set("found_as", miss.found_as);
            return row;
          });
  return json;
}

Json DriftToJson(const std::string& path, const analysis::Drift& drift,
                 size_t limit) {
  Json json = {{"file", path},
               {"similarity", drift.changes.similarity},
               {"samples", drift.changes.old_total},
               {"lost", drift.lost}};
  SetList(json, "lost_functions",
          analysis::FirstRows(drift.changes.vanished, limit),
          [](const Changes::Function& lost) {
            return ToJson(RankedName{lost.name, lost.change.old_count,
                                     lost.change.old_share});
          });
  return json;
}

Json FileToJson(const analysis::Soundness& file, bool is_instr) {
  Json json = {{"file", file.path}, {"ok", file.status.ok()}};
  if (is_instr) json.Set("state", kStateNames[file.state]);
  json.Set("error", file.status.ok() ? Json() : ToStd(file.status.message()));
  Json& warnings = json.Set("warnings", Json::Array());
  for (const auto& [code, message] : file.suspicions)
    warnings.Append({{"code", code}, {"message", message}});
  if (is_instr)
    json.Update({{"functions", file.functions}, {"samples", file.total}});
  return json;
}

// Whether a line of a remapping file would be read back with this name in it.
bool FitsOnALine(std::string_view name) {
  return name.find_first_of("\t\r\n") == std::string_view::npos &&
         !name.empty() && name[0] != '#' && name[0] != ' ' &&
         name.back() != ' ';
}

}  // namespace

absl::Status BreachError(const std::string& path, analysis::Breach breach,
                         const char* more) {
  // What the share is, and the flag, by Breach::Gate.
  constexpr std::array kWords = {
      "of the samples fit the program, but --min-match",
      "similar to the baseline, but --min-similarity",
      "of the baseline's samples are lost, but --max-lost",
      "fewer samples than the baseline, but --max-drop"};
  if (breach.gate == analysis::Breach::kEmptyBaseline)
    return FailedPrecondition(
        PrintablePath(path),
        ": the baseline has no samples, so it can show no loss", more);
  int decimals = 2;
  while (decimals < 10 &&
         Percent(breach.share, decimals) == Percent(breach.limit, decimals))
    ++decimals;
  return FailedPrecondition(
      PrintablePath(path), ": ", Percent(breach.share, decimals), " ",
      kWords[breach.gate], " is ",
      absl::StrFormat("%.12g%%", 100 * breach.limit), more);
}

std::string CauseMessage(const Fit::Cause& cause) {
  std::string message = cause.suspicion.message;
  if (!cause.remedy.empty()) message += "; " + cause.remedy;
  if (!cause.renaming_helps) return message;
  return Cat(
      message, cause.remedy.empty() ? "; " : ", or else ",
      "--write-remapping=FILE writes the new names for `slimprof merge -r`");
}

absl::Status WriteRemapping(const std::string& path, const Fit& fit,
                            Console& console) {
  ASSIGN_OR_RETURN(auto output, OpenOutput(path));
  Printer out(std::move(output), /*escape_names=*/false);
  size_t written = 0;
  for (const auto& [old_name, new_name] : fit.renames) {
    if (!FitsOnALine(old_name) || !FitsOnALine(new_name)) {
      console.Note("note: a remapping file cannot hold the new name of ",
                   Quote(old_name));
      continue;
    }
    const bool has_space = (old_name + new_name).find(' ') != std::string::npos;
    out.Put(old_name, has_space ? "\t" : " ", new_name, "\n");
    ++written;
  }
  RETURN_IF_ERROR(out.Commit());
  console.Note("note: ", PrintablePath(path), " renames ", written,
               written == 1 ? " function" : " functions",
               "; give it to `slimprof merge -r`");
  if (!fit.undecided.empty()) {
    const std::string& example = fit.undecided[0];
    console.Note(
        "note: it leaves out ", fit.undecided.size(),
        " that cannot be told from their namesakes, such as ", Quote(example),
        IsRustName(example) && !WithoutFile(example).starts_with("_R")
            ? "; with rustc's -Csymbol-mangling-version=v0, the instances "
              "of a generic function have distinct names"
            : "");
  }
  if (!fit.renames_note.empty()) console.Note("note: ", fit.renames_note);
  return absl::OkStatus();
}

Json ToJson(const Census& census) {
  return {{"functions", census.functions},
          {"inlinees", census.inlinees},
          {"records", census.records},
          {"zero_records", census.zero_records},
          {"call_targets", census.call_targets},
          {"vtable_counts", census.vtable_counts},
          {"max_inline_depth", census.max_inline_depth},
          {"samples", census.samples}};
}

void PrintCheckResult(Printer& out, const ReportStyle& style,
                      const CheckResult& result) {
  const auto& [file, is_instr, census, binary, fit, baseline, drift] = result;
  if (style.json) {
    Json json = FileToJson(file, is_instr);
    if (census) json.Update(ToJson(*census));
    if (fit)
      json.Set("binary", FitToJson(binary.reader()->path(), *fit, style.limit));
    if (drift) json.Set("baseline", DriftToJson(baseline, *drift, style.limit));
    return json.Print(out);
  }
  if (fit) {
    out.Put("Program    ", binary.reader()->name(), "\n");
    PrintFit(out, style, *fit);
  }
  if (drift) {
    out.Put("Baseline   ", PrintablePath(baseline), "\n");
    PrintDrift(out, style, *drift);
  }
  if (!file.status.ok()) return;
  out.Put(PrintablePath(file.path), ": ok, ", file.functions, " functions, ",
          file.total, is_instr ? " counts, " : " samples, ",
          file.suspicions.size(),
          file.suspicions.size() == 1 ? " warning\n" : " warnings\n");
}

void PrintCheckedFiles(Printer& out, const ReportStyle& style,
                       std::span<const analysis::Soundness> files, bool ok) {
  if (style.json) {
    const auto file = [&](size_t i) { return FileToJson(files[i], true); };
    return Json({{"ok", ok}, {"files", Json::Streamed(files.size(), file)}})
        .Print(out);
  }
  std::map<std::string, size_t> states;
  for (const analysis::Soundness& file : files) {
    ++states[kStateNames[file.state]];
    if (!file.status.ok())
      out.PutRow({{0, kStateNames[file.state]},
                  {12, std::string(file.status.message())}});
  }
  out.Put(files.size(), " files: ", states["ok"], " ok");
  states.erase("ok");
  for (const auto& [state, count] : states) out.Put(", ", count, " ", state);
  out.Put("\n");
}

}  // namespace slimprof::internal::cli
