// What `check` prints.

#include <array>
#include <map>

#include "absl/strings/str_format.h"
#include "analysis/binary/binary_reader.h"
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

}  // namespace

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
