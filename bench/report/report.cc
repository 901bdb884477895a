#include "report/report.h"

#include <sha2.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "heap/allocation_hooks.h"
#include "read/passes.h"
#include "report/anatomy.h"
#include "report/flame_graphs.h"
#include "report/html.h"
#include "report/memory_sections.h"
#include "report/purposes.h"
#include "report_assets.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

std::string FileNameOf(const std::string& path) {
  return Escape(std::filesystem::path(path).filename().string());
}

std::string BackendOf(const Row& row) {
  return Escape(row.Get("backend").text());
}

std::string MessageOf(const absl::Status& status) {
  return Escape(internal::ToStd(status.message()));
}

std::string_view DescribeBackend(std::string_view name) {
  static constexpr auto kBuiltIn = std::to_array<
      std::pair<std::string_view, std::string_view>>(
      {{"arena",
        "packs all into bytes, and stores equal subtrees once. It has no maps, "
        "and cannot be edited."},
       {"lazy",
        "keeps a binary file mapped, and packs a function when it is first "
        "asked for. So its heap depends on the lookups."},
       {"sortedvec",
        "keeps a node's records in one sorted vector, and its inlinees in "
        "another."},
       {"flatmap",
        "keeps a node's records in one of Abseil's hash maps, and its inlinees "
        "in another."},
       {"densemap",
        "is LLVM's layout of 2015. A node has one DenseMap of records and one "
        "of inlinees. Each takes 64 buckets at its first insertion, and only "
        "48 entries would outgrow them."},
       {"llvm22",
        "is LLVM 22's layout: std::map for records, call sites and callees, "
        "and std::unordered_map for call targets and functions."},
       {"llvm",
        "is LLVM's own reader, run by bench_read_llvm. Its nodes lie within "
        "the containers of callees and of functions, and count there."},
       {"decode", "reads the file and stores nothing."}});
  for (const auto& [known, description] : kBuiltIn) {
    if (known == name) return description;
  }
  return "is a backend that this program adds.";
}

// Whether the whole of a profile was loaded, a selection or a merge.
std::string DescribeWorkload(const Findings& findings) {
  const Workload& workload = findings.workload;
  std::vector<std::string> files;
  files.reserve(workload.paths.size());
  for (const std::string& path : workload.paths)
    files.push_back(FileNameOf(path));
  constexpr size_t kNamed = 5;
  if (files.size() > kNamed + 1) {
    files[kNamed] = Cat("and ", files.size() - kNamed, " more");
    files.resize(kNamed + 1);
  }
  std::string text = "<b>The whole</b> of ";
  if (workload.paths.size() > 1) {
    text = Cat("<b>A merge</b> of ", workload.paths.size(), " profiles: ");
  } else if (workload.functions) {
    text = Cat("<b>A selection</b>, by the ",
               Counted(std::ssize(*workload.functions), "name"), " in ",
               FileNameOf(findings.settings.functions_from), ", of ");
  }
  text += Cat(absl::StrJoin(files, ", "), " (",
              Bytes(findings.rows[0].Get("file_bytes").number()), " on disk).");
  // A decode counts the whole file, even for a selection.
  const auto row = std::ranges::find_if(
      findings.rows, [](const Row& each) { return each.Has("digest"); });
  if (row == findings.rows.end()) return text;
  const auto count = [&](const char* key, const char* noun) {
    return Counted(row->Get(key).integer(), noun);
  };
  return Cat(text, " That is ", count("functions", "function"), ", ",
             count("inlinees", "inlinee"), ", ", count("records", "record"),
             " and ", count("call_targets", "call target"), ".");
}

bool FailsGate(const Findings& findings, const Row& row) {
  return findings.is_gated(row) &&
         !findings.baseline->Check(row, findings.settings.tolerance_percent)
              .ok();
}

void PutGateVerdict(const Findings& findings, Html& html) {
  std::vector<std::string> failed;
  for (const Row& row : findings.rows) {
    if (FailsGate(findings, row)) failed.push_back(BackendOf(row));
  }
  html.Put("<p class=verdict>The <a href=#gate>gate</a> ",
           failed.empty() ? "<b class=better>passed</b>"
                          : "<b class=fails>failed</b> for ",
           absl::StrJoin(failed, ", "), ".</p>\n");
}

void AddResult(const Findings& findings, std::span<const Footprint> footprints,
               const Legend& legend, Html& html) {
  html.StartSection("result", "Result");
  if (findings.baseline != nullptr) PutGateVerdict(findings, html);
  for (const absl::Status& failure : findings.failures)
    html.Put("<p class=verdict><b>Error:</b> ", MessageOf(failure), "</p>\n");
  if (footprints.empty()) {
    html.Put("<p class=verdict>No backend's heap was measured.</p>\n");
  } else {
    PutTotals(footprints, legend, html);
  }
  for (const Row& row : findings.rows) {
    if (row.Has("error"))
      html.Paragraph("<b>", BackendOf(row),
                     "</b> has no figures: ", Escape(row.Get("error").text()));
  }
  html.Paragraph(DescribeWorkload(findings));
  const Settings& settings = findings.settings;
  html.Paragraph(
      "<b>Retained</b> memory is the heap after loading and the lookups, plus "
      "the bytes of the file that stay mapped. Each backend ran in processes "
      "of its own, with ",
      Counted(static_cast<int64_t>(settings.threads), "thread"), " and ",
      Counted(static_cast<int64_t>(settings.lookups), "lookup"),
      ". Every allocation was recorded. ",
      settings.times() ? "Times come from one more run, without recording."
                       : "Nothing was timed.",
      " The allocator was ", Escape(AllocatorName()), ".");
}

// A baseline has only the backend's own account of the purposes. Its figures
// would contradict the page's, so only their changes are shown.
std::string DescribeMoves(const Row& before, const Row& now) {
  std::vector<std::string> moves;
  for (const char* purpose : kPurposes) {
    const std::string key = Cat(purpose, "_bytes");
    if (!now.Has(key) || !before.Get(key).is_integer()) continue;
    const double more = now.Get(key).number() - before.Get(key).number();
    if (std::abs(more) > now.Get("heap_bytes").number() / 1000)
      moves.push_back(Cat(purpose, " ", MoreBytes(more)));
  }
  return absl::StrJoin(moves, ", ");
}

void PutChanges(const Findings& findings, const Row& row, Html& html) {
  const double tolerance = findings.settings.tolerance_percent;
  const bool gated = findings.is_gated(row);
  html.StartRow(BackendOf(row), "total");
  html.Put("<td colspan=3>", !gated ? "not gated"
                             : FailsGate(findings, row)
                                 ? "<span class=fails>failed</span>"
                                 : "<span class=better>passed</span>");
  const auto put_note = [&](std::string_view note) {
    html.Put("\n<tr><td class=note colspan=4>", note);
  };
  const absl::StatusOr<Row> before = findings.baseline->Find(row);
  if (!before.ok() || !row.Has("heap_bytes")) {
    put_note(MessageOf(findings.baseline->Check(row, tolerance)));
    return;
  }
  for (const Change& change : ChangesBetween(*before, row)) {
    html.StartRow(change.what);
    html.Put("<td>", Grouped(change.before), "<td>", Grouped(change.now),
             gated && change.Exceeds(tolerance) ? "<td class=fails>"
             : change.now < change.before       ? "<td class=better>"
                                                : "<td>",
             change.Percent());
  }
  if (const std::string moves = DescribeMoves(*before, row); !moves.empty())
    put_note(Cat("By the backend's own account: ", moves, "."));
}

void AddGate(const Findings& findings, Html& html) {
  html.StartSection("gate", "Since the baseline");
  html.Paragraph("Growth of over ", findings.settings.tolerance_percent,
                 "% since ", FileNameOf(findings.settings.baseline),
                 " fails the gate.");
  html.StartTable("Changes since the baseline", "figure");
  html.Put("<th>before<th>now<th>change");
  for (const Row& row : findings.rows) PutChanges(findings, row, html);
  html.EndTable();
}

void AddBackends(std::span<const Row> rows, Html& html) {
  struct Figure {
    const char* title;
    const char* key;
    std::string (*format)(double);
  };
  static constexpr auto kMeasures =
      std::to_array<Figure>({{"load", "load_seconds", Seconds},
                             {"index", "index_seconds", Seconds},
                             {"lookups", "lookup_seconds", Seconds},
                             {"walk", "walk_seconds", Seconds},
                             {"heap", "heap_bytes", Bytes},
                             {"mapped", "mapped_bytes", Bytes},
                             {"peak heap", "peak_heap_bytes", Bytes},
                             {"peak RSS", "peak_rss_bytes", Bytes},
                             {"allocations", "allocations", [](double count) {
                                return Grouped(static_cast<int64_t>(count));
                              }}});
  std::vector<Figure> figures;
  for (const Figure& figure : kMeasures) {
    if (std::ranges::any_of(
            rows, [&](const Row& row) { return row.Has(figure.key); }))
      figures.push_back(figure);
  }
  html.StartSection("backends", "Backends");
  html.StartTable("Time and memory", "backend");
  for (const Figure& figure : figures) html.Put("<th>", figure.title);
  html.Put("<th>retained / file");
  for (const Row& row : rows) {
    html.StartRow(BackendOf(row));
    for (const Figure& figure : figures) {
      html.Put("<td>", row.Has(figure.key)
                           ? figure.format(row.Get(figure.key).number())
                           : "–");
    }
    const double retained =
        row.Get("heap_bytes").number() + row.Get("mapped_bytes").number();
    html.Put("<td>", row.Has("heap_bytes")
                         ? Times(retained / row.Get("file_bytes").number())
                         : "–");
  }
  html.EndTable();
  html.Put("<ul>");
  for (const Row& row : rows)
    html.Put("<li><b>", BackendOf(row), "</b> ",
             DescribeBackend(row.Get("backend").text()));
  html.Put("</ul>");
}

// Those that this program can build, and that have not failed.
std::vector<Backend> WorkingBackends(const Findings& findings) {
  std::vector<Backend> backends;
  for (const Row& row : findings.rows) {
    const auto kind = std::ranges::find(
        findings.kinds, row.Get("backend").text(), &SubjectKind::name);
    if (kind != findings.kinds.end() && kind->backend && !row.Has("error"))
      backends.push_back(*kind->backend);
  }
  return backends;
}

// By this the page's policy lets its own script run, and no other.
std::string ScriptHash() {
  SHA2_CTX context;
  SHA256Init(&context);
  SHA256Update(&context, reinterpret_cast<const uint8_t*>(kReportScript.data()),
               kReportScript.size());
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256Final(reinterpret_cast<uint8_t*>(digest.data()), &context);
  return absl::Base64Escape(digest);
}

std::string WholePage(const Workload& workload, const Html& html) {
  std::string title = "Memory of " + FileNameOf(workload.paths.front());
  if (workload.paths.size() > 1)
    title += Cat(" and ", workload.paths.size() - 1, " more");
  return Cat(
      "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>"
      "<meta name=viewport content=\"width=device-width,initial-scale=1\">"
      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
      "style-src 'unsafe-inline'; script-src 'sha256-",
      ScriptHash(), "'\">\n<title>", title, "</title>\n<style>", kReportStyle,
      "</style>\n<h1>", title, "</h1>", html.Body(), "\n<script>",
      kReportScript, "</script>\n</html>\n");
}

}  // namespace

absl::Status WriteReport(const Findings& findings, Output& output) {
  const std::vector<Footprint> footprints = FootprintsOf(findings.rows);
  const Legend legend(footprints);
  Html html;
  AddResult(findings, footprints, legend, html);
  if (findings.baseline != nullptr) AddGate(findings, html);
  if (!footprints.empty()) {
    AddSavings(footprints, legend, html);
    AddPurposes(footprints, legend, html);
    AddFlameGraphs(footprints, legend, html);
  }
  AddBackends(findings.rows, html);
  RETURN_IF_ERROR(
      AddAnatomy(findings.workload, WorkingBackends(findings), html));
  RETURN_IF_ERROR(output.Append(WholePage(findings.workload, html)));
  return output.Commit();
}

}  // namespace slimprof::bench
