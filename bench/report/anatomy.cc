#include "report/anatomy.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "read/passes.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/demangle.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"
#include "storage/profile/view.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

constexpr size_t kListed = 15;

// The fewest entries in each class of containers. A DenseMap holds 47 before it
// grows.
constexpr std::array<size_t, 9> kSizeClasses = {0, 1, 2, 3, 4, 5, 9, 17, 48};

// How many containers of one role there are in each class.
class SizeHistogram {
 public:
  void Add(size_t entries) {
    ++counts_[std::ranges::upper_bound(kSizeClasses, entries) -
              kSizeClasses.begin() - 1];
  }
  Row ToRow(const char* entry, const char* owner) const {
    return {
        {"entry", entry}, {"owner", owner}, {"counts", Row::Array(counts_)}};
  }

 private:
  std::array<uint64_t, kSizeClasses.size()> counts_ = {};
};

class ContainerCensus {
 public:
  void Add(const internal::FunctionTree& tree, const internal::Node& node) {
    records_.Add(node.records.size());
    std::span<const internal::NamedCount> targets = tree.TargetsOf(node);
    for (const internal::Record& record : tree.RecordsOf(node))
      targets_.Add(TakeAt(targets, record.where).size());
    // The inlinees of one call site are neighbours.
    size_t sites = 0;
    size_t callees = 0;
    LineLocation site;
    for (const internal::Node& inlinee : internal::Inlinees(node)) {
      if (callees != 0 && inlinee.call_site != site)
        callees_.Add(std::exchange(callees, 0));
      if (callees++ == 0) ++sites;
      site = inlinee.call_site;
    }
    if (callees != 0) callees_.Add(callees);
    sites_.Add(sites);
  }

  Row ToRow() const {
    return Row::Array(std::array{records_.ToRow("records", "node"),
                                 sites_.ToRow("call sites", "node"),
                                 callees_.ToRow("callees", "call site"),
                                 targets_.ToRow("call targets", "record")});
  }

 private:
  SizeHistogram records_;
  SizeHistogram sites_;
  SizeHistogram callees_;
  SizeHistogram targets_;
};

absl::StatusOr<Row> MeasureFunction(const internal::FunctionSource& source,
                                    uint32_t function,
                                    std::span<const Backend> backends) {
  internal::FunctionTree tree;
  RETURN_IF_ERROR(source.Decode(function, tree));
  const std::string name = source.KeyToString(source.key(function));
  // Escaped here, since JSON would lose the bytes that are not UTF-8.
  Row row = {{"is_context", source.contexts() != nullptr},
             {"short_html", Escape(ShortName(name))},
             {"whole_html", Escape(Demangle(name))},
             {"nodes", tree.nodes.size()},
             {"records", tree.records.size()}};
  Row& bytes = row.Set("bytes", Row::Array());
  ASSIGN_OR_RETURN(const internal::SourcePtr alone,
                   CopySubset(source, {&function, 1}));
  for (const Backend backend : backends) {
    const HeapMeter meter;
    const absl::StatusOr<Profile> profile = internal::MakeProfile(
        {alone, {{.context_sensitive = source.contexts() != nullptr}}}, backend,
        {.eager = true});
    ASSIGN_OR_RETURN(const HeapFigures figures, meter.Read());
    RETURN_IF_ERROR(profile.status());
    bytes.Append(figures.heap_bytes);
  }
  return row;
}

absl::Status MeasureAnatomy(const Workload& workload,
                            std::span<const Backend> backends, Row& row) {
  ASSIGN_OR_RETURN(const Profile profile,
                   LoadWorkload(workload, LazyBackend()));
  const internal::SourcePtr source = internal::DataOf(profile).functions;
  ContainerCensus census;
  std::vector<size_t> entries(source->size());
  RETURN_IF_ERROR(ScanFunctions(
      *source, {}, [&](size_t function, const internal::FunctionTree& tree) {
        entries[function] = tree.EntryCount();
        for (const internal::Node& node : tree.nodes) census.Add(tree, node);
      }));
  row.Set("containers", census.ToRow());
  std::vector<uint32_t> order = KeyOrder(*source);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t function) {
    return entries[function];
  });
  order.resize(std::min(order.size(), kListed));
  Row& costliest = row.Set("costliest", Row::Array());
  for (const uint32_t function : order) {
    ASSIGN_OR_RETURN(Row measured,
                     MeasureFunction(*source, function, backends));
    costliest.Append(std::move(measured));
  }
  return absl::OkStatus();
}

std::string SizeClassLabel(size_t index) {
  const size_t least = kSizeClasses[index];
  if (index + 1 == kSizeClasses.size()) return Cat(least, " or more");
  const size_t most = kSizeClasses[index + 1] - 1;
  return most == least ? Cat(least) : Cat(least, " to ", most);
}

void PutHistogram(const Row& histogram, Html& html) {
  const std::span<const Row> counts = histogram.Get("counts").elements();
  const std::string& entry = histogram.Get("entry").text();
  const std::string& owner = histogram.Get("owner").text();
  int64_t all = 0;
  for (const Row& count : counts) all += count.integer();
  if (all == 0) return;
  const auto share = [&](int64_t count) { return internal::Share(count, all); };
  html.Put("<div><h3>The ", entry, " of a ", owner, "</h3>");
  html.Paragraph("Of ", Counted(all, owner), ", ",
                 Percentage(share(counts[0].integer() + counts[1].integer())),
                 " have at most one.");
  html.StartTable(entry, entry);
  html.Put("<th>", owner, "s<th>share<td>");
  for (size_t i = 0; i < counts.size(); ++i) {
    const int64_t count = counts[i].integer();
    if (count == 0) continue;
    html.StartRow(SizeClassLabel(i));
    html.Put("<td>", Grouped(count), "<td>", Percentage(share(count)),
             "<td class=wide><span class=bar>",
             Segment("plain", share(count), Percentage(share(count))),
             "</span>");
  }
  html.EndTable();
  html.Put("</div>");
}

void AddContainers(const Row& histograms, Html& html) {
  html.StartSection("containers", "Entries per container");
  html.Paragraph(
      "A <b>node</b> is a function or an inlinee. Where most containers are "
      "empty or have one entry, what counts is the size of an empty one and "
      "of its first allocation.");
  html.Put("<div class=histograms>");
  for (const Row& histogram : histograms.elements())
    PutHistogram(histogram, html);
  html.Put("</div>");
}

// The short name, which opens to the whole one. Of a context it is the last
// frame, and the whole has a line for each frame.
std::string NameCell(const Row& function) {
  const auto frames_of = [&](const char* key) -> std::vector<std::string> {
    if (function.Get("is_context") == false) return {function.Get(key).text()};
    return absl::StrSplit(function.Get(key).text(),
                          internal::ToAbsl(internal::kFrameSeparator));
  };
  if (function.Get("short_html") == function.Get("whole_html") &&
      frames_of("whole_html").size() == 1)
    return function.Get("whole_html").text();
  const std::vector<std::string> frames = frames_of("short_html");
  std::string cell = Cat("<details><summary>", frames.back());
  if (frames.size() > 1)
    cell += Cat(" <span class=faint>under ",
                Counted(std::ssize(frames) - 1, "caller"), "</span>");
  cell += "</summary>";
  for (const std::string& frame : frames_of("whole_html"))
    cell += Cat("<code>", frame, "</code>");
  return cell + "</details>";
}

void AddCostliest(const Row& functions, std::span<const Backend> backends,
                  Html& html) {
  html.StartSection("functions", "Costliest functions");
  html.Paragraph(
      "Those with the most inlinees and records. The bytes are the heap that "
      "each takes, with its names, when it is loaded alone. A short name opens "
      "to the whole one.");
  html.StartTable("Costliest functions", "function");
  html.Put("<th>nodes<th>records");
  for (const Backend backend : backends)
    html.Put("<th>", Escape(backend.name()));
  for (const Row& function : functions.elements()) {
    html.StartRow(NameCell(function), "long");
    html.Put("<td>", Grouped(function.Get("nodes").integer()), "<td>",
             Grouped(function.Get("records").integer()));
    for (const Row& bytes : function.Get("bytes").elements())
      html.Put("<td>", Bytes(bytes.number()));
  }
  html.EndTable();
}

}  // namespace

absl::Status AddAnatomy(const Workload& workload,
                        std::span<const Backend> backends, Html& html) {
  Row anatomy;
  RETURN_IF_ERROR(RunPass(anatomy, [&](Row& row) {
    return MeasureAnatomy(workload, backends, row);
  }));
  if (anatomy.Get("costliest").elements().empty()) return absl::OkStatus();
  AddContainers(anatomy.Get("containers"), html);
  AddCostliest(anatomy.Get("costliest"), backends, html);
  return absl::OkStatus();
}

}  // namespace slimprof::bench
