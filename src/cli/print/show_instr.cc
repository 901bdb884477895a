#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "cli/print/show.h"
#include "instr/formats/write.h"
#include "instr/ops/overlap.h"
#include "instr/store/summary.h"

namespace slimprof::internal::cli {
namespace {

using instr::kCallTargets;
using instr::kMemorySizes;
using instr::kVtables;

struct KindTitles {
  size_t kind;
  const char* count;
  const char* results;
  const char* statistics;
};

// In the order in which they are shown.
constexpr std::array<KindTitles, instr::kValueKinds> kKinds = {{
    {kCallTargets, "Indirect Call Site Count", "Indirect Target",
     "indirect call sites"},
    {kVtables, "Number of instrumented vtables", "VTable", "vtable"},
    {kMemorySizes, "Number of Memory Intrinsics Calls", "Memory Intrinsic Size",
     "memory intrinsic calls sizes"},
}};

class InstrPrinter {
 public:
  InstrPrinter(const instr::UnmergedFile& file, const ShowOptions& options)
      : lone_(file), options_(options) {}

  absl::Status Print(Printer& out, const WarningHandler& warn) {
    std::vector<const instr::Record*> records;
    instr::Summariser summariser;
    for (const instr::Record& record : table().records) {
      if (!instr::MatchesCsFilter(record, flags(), options_.cs)) continue;
      records.push_back(&record);
      summariser.Add(table().CountersOf(record));
    }
    const Summary summary =
        summariser.Finish({.cutoffs = options_.cutoffs, .warn = warn});
    uint64_t hot = 0;
    if (options_.hot_list) {
      ASSIGN_OR_RETURN(hot, ThresholdAt(summary, options_.thresholds.hot_cutoff,
                                        options_.thresholds.hot_count));
    }
    if (options_.text && is_ir()) out.Put(":ir\n");
    if (!options_.text && options_.list_below_cutoff) {
      out.Put("The list of functions with the maximum counter less than ",
              options_.value_cutoff, ":\n");
    }
    for (const instr::Record* record : records) PrintRecord(out, *record);
    if (options_.text || options_.covered) return absl::OkStatus();
    PrintTotals(out, summary, summariser.max_internal());
    PrintHottest(out, hot);
    PrintSiteStatistics(out);
    if (options_.detailed_summary) PrintSummaryRows(out, summary);
    PrintProperties(out);
    return absl::OkStatus();
  }

 private:
  const instr::RecordTable& table() const { return lone_.file.table; }
  uint64_t flags() const { return lone_.file.properties.flags; }
  bool is_ir() const { return (flags() & instr::kIr) != 0; }
  bool shows_all() const { return options_.all_functions == true; }
  bool has_selection() const {
    return shows_all() || !options_.function.empty() || options_.lists.given();
  }

  std::string_view NameOf(uint64_t guid) const {
    const NamePool& names = lone_.names.names();
    const std::optional<NameId> id = names.FindHashed(Guid{guid}, Guid{guid});
    return id ? names.Get(*id).text() : "";
  }
  static std::string Shown(const Printer& out, std::string_view name) {
    return out.Shown(std::string(name));
  }

  void PrintRecord(Printer& out, const instr::Record& record) {
    const std::string_view name = lone_.names.NameOf(record);
    std::optional<bool> matches;
    if (shows_all() || !options_.function.empty())
      matches =
          shows_all() || name.find(options_.function) != std::string_view::npos;
    const bool selected =
        has_selection() && options_.lists.Selects(matches, name);
    const std::span<const uint64_t> counters = table().CountersOf(record);
    const uint64_t largest = std::ranges::max(counters);
    if (options_.text && selected) {
      std::string text;
      instr::AppendTextRecord(
          table(), record, name, [this](uint64_t guid) { return NameOf(guid); },
          SIZE_MAX, text);
      return out.escape_names() ? out.PutVisibleLines(text) : out.Put(text);
    }
    if (options_.covered && largest != 0) out.Put(Shown(out, name), "\n");
    if (options_.text || options_.covered) return;
    const bool pseudo = table().IsPseudo(record);
    if (!pseudo && largest < options_.value_cutoff) {
      ++below_cutoff_;
      if (!options_.list_below_cutoff) return;
      return out.Put("  ", Shown(out, name), ": (Max = ", largest, " Sum = ",
                     Saturate(std::accumulate(counters.begin(), counters.end(),
                                              WideSum{0})),
                     ")\n");
    }
    if (!pseudo && options_.list_below_cutoff) return;
    if (!pseudo) ranking_.emplace_back(largest, name);
    if (!selected) return;
    if (shown_++ == 0) out.Put("Counters:\n");
    out.Put("  ", Shown(out, name), ":\n    Hash: 0x",
            absl::Hex(record.hash, absl::kZeroPad16),
            "\n    Counters: ", counters.size());
    if (pseudo) {
      return out.Put(counters[0] == instr::kPseudoHot ? "    <PseudoHot>\n"
                                                      : "    <PseudoWarm>\n");
    }
    out.Put("\n");
    PrintDetails(out, record);
  }

  void PrintDetails(Printer& out, const instr::Record& record) {
    const std::span<const uint64_t> counters = table().CountersOf(record);
    if (!is_ir()) out.Put("    Function count: ", counters[0], "\n");
    const auto is_shown = [&](size_t kind) {
      return options_.values[kind] &&
             (kind != kMemorySizes || !table().SitesOf(record, kind).empty());
    };
    for (const KindTitles& titles : kKinds) {
      if (!is_shown(titles.kind)) continue;
      out.Put("    ", titles.count, ": ",
              table().SitesOf(record, titles.kind).size(), "\n");
    }
    if (options_.counts) {
      out.Put("    Block counts: [",
              absl::StrJoin(counters.subspan(is_ir() ? 0 : 1), ", "), "]\n");
    }
    for (const KindTitles& titles : kKinds) {
      if (!is_shown(titles.kind)) continue;
      out.Put("    ", titles.results, " Results:\n");
      size_t index = 0;
      for (const instr::Site& site : table().SitesOf(record, titles.kind))
        PrintSite(out, titles.kind, index++, table().ValuesOf(site));
    }
  }

  void PrintSite(Printer& out, size_t kind, size_t index,
                 std::span<const ValueCount> values) {
    ++sites_by_size_[kind][values.size()];
    WideSum sum = 0;
    for (const ValueCount entry : values) sum += entry.count;
    for (const auto [value, count] : values) {
      out.Put(
          absl::StrFormat("\t[ %2d, %s, %10d ] (%.2f%%)\n", index,
                          kind == kMemorySizes ? absl::StrFormat("%4d", value)
                                               : Shown(out, NameOf(value)),
                          static_cast<int64_t>(count),
                          static_cast<double>(count) * 100 /
                              static_cast<double>(std::max<WideSum>(sum, 1))));
    }
  }

  void PrintTotals(Printer& out, const Summary& summary,
                   uint64_t max_internal) const {
    const auto bit = [this](uint64_t flag) {
      return (flags() & flag) != 0 ? 1 : 0;
    };
    out.Put("Instrumentation level: ",
            is_ir()
                ? Cat("IR  entry_first = ", bit(instr::kEntryFirst),
                      "  instrument_loop_entries = ", bit(instr::kLoopEntries))
                : "Front-end",
            "\n");
    if (has_selection()) out.Put("Functions shown: ", shown_, "\n");
    PrintSummaryTotals(out, summary, max_internal);
    if (options_.value_cutoff == 0) return;
    out.Put(
        "Number of functions with maximum count (< ", options_.value_cutoff,
        "): ", below_cutoff_,
        "\nNumber of functions with maximum count (>= ", options_.value_cutoff,
        "): ", summary.num_functions - below_cutoff_, "\n");
  }

  void PrintHottest(Printer& out, uint64_t hot) {
    if (options_.top == 0 && !options_.hot_list) return;
    std::ranges::stable_sort(ranking_, std::greater(),
                             [](const auto& row) { return row.first; });
    if (options_.top != 0) {
      out.Put("Top ", options_.top,
              " functions with the largest internal block counts: \n");
    }
    for (const auto& [largest, name] : std::span(ranking_).first(
             std::min<size_t>(options_.top, ranking_.size())))
      out.Put("  ", Shown(out, name), ", max count = ", largest, "\n");
    if (!options_.hot_list) return;
    out.Put("# Hot count threshold: ", hot, "\n");
    for (const auto& [largest, name] : ranking_) {
      if (largest >= hot) out.Put(Shown(out, name), "\n");
    }
  }

  void PrintSiteStatistics(Printer& out) const {
    for (const KindTitles& titles : kKinds) {
      if (shown_ == 0 || !options_.values[titles.kind]) continue;
      uint64_t sites = 0;
      uint64_t filled = 0;
      uint64_t values = 0;
      std::string histogram;
      for (const auto& [size, count] : sites_by_size_[titles.kind]) {
        sites += count;
        if (size == 0) continue;
        filled += count;
        values += size * count;
        absl::StrAppend(&histogram, "\t", size, ", ", count, "\n");
      }
      out.Put("Statistics for ", titles.statistics,
              " profile:\n  Total number of sites: ", sites,
              "\n  Total number of sites with values: ", filled,
              "\n  Total number of profiled values: ", values,
              "\n  Value sites histogram:\n\tNumTargets, SiteCount\n",
              histogram);
    }
  }

  void PrintProperties(Printer& out) const {
    const instr::InstrFile& file = lone_.file;
    const instr::Properties& properties = file.properties;
    if (options_.binary_ids && (file.format == instr::FileFormat::kIndexed ||
                                !properties.binary_ids.empty())) {
      out.Put("Binary IDs: \n");
      for (const std::string& id : properties.binary_ids)
        out.Put(absl::BytesToHexString(id), "\n");
    }
    if (options_.version) {
      out.Put(
          "Profile version: ",
          file.version | (file.format == instr::FileFormat::kRaw ? flags() : 0),
          "\n");
    }
    if (!options_.traces) return;
    out.Put("Temporal Profile Traces (samples=", properties.traces.size(),
            " seen=", properties.traces_seen, "):\n");
    for (size_t i = 0; const auto& [weight, functions] : properties.traces) {
      out.Put("  Temporal Profile Trace ", i++, " (weight=", weight,
              " count=", functions.size(), "):\n");
      for (const Guid guid : functions)
        out.Put("    ", Shown(out, NameOf(static_cast<uint64_t>(guid))), "\n");
    }
  }

  const instr::UnmergedFile& lone_;
  const ShowOptions& options_;
  size_t shown_ = 0;
  size_t below_cutoff_ = 0;
  std::vector<std::pair<uint64_t, std::string_view>> ranking_;
  std::array<std::map<size_t, uint64_t>, instr::kValueKinds> sites_by_size_;
};

}  // namespace

absl::Status PrintInstrFile(Printer& out, const instr::UnmergedFile& file,
                            const ShowOptions& options,
                            const WarningHandler& warn) {
  return InstrPrinter(file, options).Print(out, warn);
}

}  // namespace slimprof::internal::cli
