#include "report/report.h"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/framework/printer.h"
#include "heap/allocation_hooks.h"
#include "read/passes.h"
#include "read/table.h"
#include "report/anatomy.h"
#include "report/html.h"

namespace slimprof::bench {
namespace {

using internal::Cat;
using internal::cli::Percent;

std::string BackendCell(const Row& row) {
  return Escape(row.Get("backend").text());
}

double Retained(const Row& row) {
  return row.Get("heap_bytes").number() + row.Get("mapped_bytes").number();
}

class Page {
 public:
  explicit Page(std::span<const Row> rows) : rows_(rows) {}

  void AddHead(const Workload& workload) {
    std::string title =
        std::filesystem::path(workload.paths.front()).filename();
    if (workload.paths.size() > 1)
      title += Cat(" and ", workload.paths.size() - 1, " more");
    Put("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta "
        "name=viewport content=\"width=device-width\">"
        "<meta http-equiv=Content-Security-Policy content=\"default-src "
        "'none'; style-src 'unsafe-inline'\">\n<title>",
        Escape(title), "</title><style>", kStyle, "</style>\n<h1>Memory of ",
        Escape(title), "</h1><p>", DescribeProfile(rows_),
        ". Allocator: ", Escape(AllocatorName()), ".</p>");
  }

  void AddBackends() {
    Section("Backends",
            "Retained memory is the heap after loading and the lookups, plus "
            "the file bytes that stay mapped.");
    Put("<table><tr><th>backend<th>retained<th>× file");
    for (const Column& column : kColumns) Put("<th>", column.title);
    for (const Row& row : rows_) {
      Put("\n<tr><td>", BackendCell(row));
      if (row.Has("error")) {
        Put("<td class=\"text worse\" colspan=10>",
            Escape(row.Get("error").text()));
        continue;
      }
      Put("<td>",
          row.Has("heap_bytes")
              ? Cat("<b>", Bytes(Retained(row)), "</b><td>",
                    absl::StrFormat(
                        "%.2f", Retained(row) / row.Get("file_bytes").number()))
              : "-<td>-");
      for (const Column& column : kColumns) Put("<td>", column.Of(row));
    }
    Put("</table>");
  }

  void AddChanges(const Baseline& baseline, double tolerance_percent) {
    Section("Since the baseline", Cat("Growth of over ", tolerance_percent,
                                      "% fails the gate, and is red."));
    Put("<table><tr><th>backend<th>figure<th>before<th>now<th>change");
    for (const Row& row : rows_) {
      if (!row.Has("heap_bytes")) continue;
      const absl::StatusOr<Row> before = baseline.Find(row);
      if (!before.ok()) {
        Put("\n<tr><td>", BackendCell(row), "<td class=worse colspan=4>",
            Escape(internal::ToStd(before.status().message())));
        continue;
      }
      for (const Change& change : ChangesBetween(*before, row))
        AddChange(row, change, change.Exceeds(tolerance_percent));
      for (const char* purpose : kPurposes) {
        const std::string key = Cat(purpose, "_bytes");
        if (!row.Has(key) || !before->Get(key).is_integer()) continue;
        const std::string what = Cat("bytes of ", purpose);
        const Change change{what.c_str(), before->Get(key).integer(),
                            row.Get(key).integer()};
        if (static_cast<double>(std::abs(change.now - change.before)) >
            Retained(row) / 1000)
          AddChange(row, change, false);
      }
    }
    Put("</table>");
  }

  void AddPurposes() {
    Section(
        "Bytes by purpose",
        "<b>Nodes</b> are functions and inlinees. <b>Index</b> is what finds "
        "them. <b>Slack</b> is allocated and unused. <b>Other</b> is what the "
        "allocator holds beyond the backend's own account, such as the links "
        "and spare slots of a map that has no <code>AllocatedBytes()</code>.");
    std::vector<std::string> purposes(kPurposes.begin(), kPurposes.end());
    purposes.emplace_back("mapped");
    Put("<table><tr><th>backend<th class=text>shares of retained memory");
    for (const std::string& purpose : purposes)
      Put("<th><span class=\"key ", purpose, "\">", purpose, "</span>");
    for (const Row& row : rows_) {
      if (!row.Has("names_bytes")) continue;
      Put("\n<tr><td>", BackendCell(row), "<td class=wide><div class=bar>");
      for (const std::string& purpose : purposes) {
        const double share =
            row.Get(purpose + "_bytes").number() / Retained(row);
        Put("<div class=", purpose, Width(share), " title=\"", purpose, " ",
            Percent(share, 1), "\"></div>");
      }
      Put("</div>");
      for (const std::string& purpose : purposes)
        Put("<td>", Bytes(row.Get(purpose + "_bytes").number()));
    }
    Put("</table>");
  }

  void AddRecordsPerNode(const Row& counts) {
    std::vector<uint64_t> nodes;
    for (const Row& count : counts.elements()) nodes.push_back(count.integer());
    const uint64_t all =
        std::accumulate(nodes.begin(), nodes.end(), uint64_t{0});
    Section(
        "Records per node",
        Cat("Of the ", all, " functions and inlinees, ",
            Percent(internal::Share(nodes[0] + nodes[1] + nodes[2], all), 0),
            " have at most two records. Each pays what its map takes when it "
            "is nearly empty. A DenseMap takes 64 buckets at its first "
            "insertion, and only a node of 48 records would outgrow them."));
    Put("<table><tr><th>records<th>nodes<th>share<th>");
    for (size_t i = 0; i < nodes.size(); ++i) {
      const size_t least = kRecordClasses[i];
      const std::string label =
          i + 1 == nodes.size() ? Cat(least, " or more")
          : kRecordClasses[i + 1] == least + 1
              ? Cat(least)
              : Cat(least, " to ", kRecordClasses[i + 1] - 1);
      Put("\n<tr><td>", label, "<td>", nodes[i], "<td>",
          Percent(internal::Share(nodes[i], all), 1),
          "<td style=\"width:70%\"><div class=bar><div class=records",
          Width(internal::Share(nodes[i], std::ranges::max(nodes))),
          "></div></div>");
    }
    Put("</table>");
  }

  void AddSites() {
    Section("Allocation sites",
            "In a flame graph each box is a function, below its caller, and as "
            "wide as the memory that was allocated within it. The colours are "
            "those of the purposes. Point at a box for its figures.");
    for (const Row& row : rows_) {
      if (!row.Has("stacks")) continue;
      Put("\n<details open><summary>", BackendCell(row), ": retained</summary>",
          FlameGraph(row.Get("stacks"), 1),
          "<table><tr><th>function<th>purpose");
      for (const Column& column : kSiteColumns) Put("<th>", column.title);
      for (const Row& site : row.Get("sites").elements()) {
        const std::string& purpose = site.Get("purpose").text();
        Put("\n<tr>", LongCell(site.Get("function").text()),
            "<td><span class=\"key ", ClassOf(purpose), "\">", purpose,
            "</span>");
        for (const Column& column : kSiteColumns) Put("<td>", column.Of(site));
      }
      Put("</table></details>\n<details><summary>", BackendCell(row),
          ": at the peak</summary>", FlameGraph(row.Get("stacks"), 2),
          "</details>");
    }
  }

  void AddCostliest(const Row& functions, std::span<const Backend> backends) {
    Section("Costliest functions",
            "Those with the most inlinees and records. The bytes are the heap "
            "that each takes, with its names, when it is loaded alone.");
    Put("<table><tr><th>function<th>nodes<th>records");
    for (const Backend backend : backends) Put("<th>", Escape(backend.name()));
    for (const Row& function : functions.elements()) {
      Put("\n<tr>", LongCell(function.Get("name").text()), "<td>",
          function.Get("nodes").integer(), "<td>",
          function.Get("records").integer());
      for (const Row& bytes : function.Get("bytes").elements())
        Put("<td>", Bytes(bytes.number()));
    }
    Put("</table>");
  }

  std::string Finish() { return std::move(html_) + "\n</html>\n"; }

 private:
  void Put(const auto&... pieces) { html_ += Cat(pieces...); }
  void Section(const char* title, const std::string& html) {
    Put("\n<h2>", title, "</h2><p>", html, "</p>\n");
  }
  static std::string LongCell(const std::string& text) {
    return Cat("<td class=long title=\"", Escape(text), "\">", Escape(text));
  }

  void AddChange(const Row& row, const Change& change, bool fails) {
    Put("\n<tr><td>", BackendCell(row), "<td>", change.what, "<td>",
        change.before, "<td>", change.now,
        fails                        ? "<td class=worse>"
        : change.now < change.before ? "<td class=better>"
                                     : "<td>",
        change.Percent());
  }

  std::span<const Row> rows_;
  std::string html_;
};

}  // namespace

absl::Status WriteReport(std::span<const Row> rows,
                         std::span<const SubjectKind> kinds,
                         const Workload& workload, const Settings& settings,
                         const Baseline* baseline, Output& output) {
  std::vector<Backend> backends;
  for (const Row& row : rows) {
    const auto kind =
        std::ranges::find(kinds, row.Get("backend").text(), &SubjectKind::name);
    if (kind != kinds.end() && kind->backend && !row.Has("error"))
      backends.push_back(*kind->backend);
  }
  Row anatomy;
  RETURN_IF_ERROR(RunPass(
      anatomy, [&](Row& row) { return AddAnatomy(workload, backends, row); }));
  Page page(rows);
  page.AddHead(workload);
  page.AddBackends();
  if (baseline != nullptr)
    page.AddChanges(*baseline, settings.tolerance_percent);
  page.AddPurposes();
  page.AddRecordsPerNode(anatomy.Get("nodes_by_records"));
  page.AddCostliest(anatomy.Get("costliest"), backends);
  page.AddSites();
  RETURN_IF_ERROR(output.Append(page.Finish()));
  return output.Commit();
}

}  // namespace slimprof::bench
