#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "analysis/function_filter.h"
#include "cli/framework/summary_report.h"
#include "cli/instr/commands.h"
#include "cli/instr/instr_command.h"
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

class Show final : public InstrCommand {
 public:
  Show() : InstrCommand("FILE") {}

 private:
  void Define(Flags& flags) override {
    flags.Add("function=TEXT", &function_,
              "Print the functions whose name holds TEXT");
    lists_.Define(flags);
    flags.Add("all-functions", &all_functions_, "Print every function");
    flags.Add("counts", &counts_, "With their counters");
    flags.Add("ic-targets", &values_[kCallTargets], "With their call targets");
    flags.Add("memop-sizes", &values_[kMemorySizes],
              "With the sizes that they copy");
    flags.Add("show-vtables", &values_[kVtables], "With their vtables");
    flags.Add("text", &text_, "Print only them, in the text format");
    flags.Add("showcs", &cs_, "Take the context-sensitive records");
    flags.Add("covered", &covered_, "List only the names that ran");
    flags.Add("value-cutoff=N", &cutoff_,
              "Leave out functions with no count of N");
    flags.Add("list-below-cutoff", &list_below_, "List only those");
    flags.Add("topn=N", &top_, "List the N hottest");
    flags.Add("hot-func-list", &hot_list_, "List the hot functions");
    summary_.Define(flags);
    thresholds_.Define(flags);
    flags.Add("binary-ids", &ids_, "Print the programs' build ids");
    flags.Add("profile-version", &version_, "Print the format's version");
    flags.Add("temporal-profile-traces", &traces_, "Print the traces");
    flags.Add("json", &json_);
    flags.AddChoice("show-format=text|json", &json_, {false, true});
    flags.Add("profiled-binary=X", &program_);
  }

  absl::Status CheckShared() const override {
    if (json_) {
      return InvalidArgument(
          "JSON output is not supported for instr profiles; see slimprof info "
          "--json and top --json");
    }
    if (program_.empty()) return absl::OkStatus();
    return InvalidArgument(
        "--profiled-binary is for MemProf, which is not supported; use "
        "llvm-profdata");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    RETURN_IF_ERROR(lists_.Read());
    if (all_functions_ && !function_.empty())
      console().Warn("-function argument ignored: showing all functions");
    RETURN_IF_ERROR(ReadFile(operands.words[0], lone_));
    std::vector<const instr::Record*> records;
    instr::Summariser summariser;
    for (const instr::Record& record : table().records) {
      if (!instr::IsOfClass(record, flags(), cs_)) continue;
      records.push_back(&record);
      summariser.Add(table().CountersOf(record));
    }
    // Whatever can fail or warn comes before the first byte of output.
    const Summary summary = summariser.Finish(
        {.cutoffs = summary_.cutoffs, .warn = console().warn()});
    uint64_t hot = 0;
    if (hot_list_) {
      ASSIGN_OR_RETURN(hot, ThresholdAt(summary, thresholds_.hot_cutoff,
                                        thresholds_.hot_count));
    }
    ASSIGN_OR_RETURN(Printer out,
                     OpenReport(operands.words, result_is_terminal()));
    if (text_ && is_ir()) out.Put(":ir\n");
    if (!text_ && list_below_) {
      out.Put("The list of functions with the maximum counter less than ",
              cutoff_, ":\n");
    }
    for (const instr::Record* record : records) PrintRecord(out, *record);
    if (text_ || covered_) return out.Commit();
    PrintTotals(out, summary, summariser.max_internal());
    PrintHottest(out, hot);
    PrintSiteStatistics(out);
    if (summary_.wanted) PrintSummaryRows(out, summary);
    PrintProperties(out);
    return out.Commit();
  }

  const instr::RecordTable& table() const { return lone_.file.table; }
  uint64_t flags() const { return lone_.file.properties.flags; }
  bool is_ir() const { return (flags() & instr::kIr) != 0; }
  bool has_selection() const {
    return all_functions_ || !function_.empty() || lists_.given();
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
    if (all_functions_ || !function_.empty())
      matches =
          all_functions_ || name.find(function_) != std::string_view::npos;
    const bool selected = has_selection() && lists_.Selects(matches, name);
    const std::span<const uint64_t> counters = table().CountersOf(record);
    const uint64_t largest = std::ranges::max(counters);
    if (text_ && selected) {
      std::string text;
      instr::AppendTextRecord(
          table(), record, name, [this](uint64_t guid) { return NameOf(guid); },
          SIZE_MAX, text);
      return out.escape_names() ? out.PutVisibleLines(text) : out.Put(text);
    }
    if (covered_ && largest != 0) out.Put(Shown(out, name), "\n");
    if (text_ || covered_) return;
    const bool pseudo = table().IsPseudo(record);
    if (!pseudo && largest < cutoff_) {
      ++below_cutoff_;
      if (!list_below_) return;
      return out.Put("  ", Shown(out, name), ": (Max = ", largest,
                     " Sum = ", Saturate(CountOf(table(), record)), ")\n");
    }
    if (!pseudo && list_below_) return;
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
      return values_[kind] &&
             (kind != kMemorySizes || !table().SitesOf(record, kind).empty());
    };
    for (const KindTitles& titles : kKinds) {
      if (!is_shown(titles.kind)) continue;
      out.Put("    ", titles.count, ": ",
              table().SitesOf(record, titles.kind).size(), "\n");
    }
    if (counts_) {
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
    if (cutoff_ == 0) return;
    out.Put("Number of functions with maximum count (< ", cutoff_,
            "): ", below_cutoff_,
            "\nNumber of functions with maximum count (>= ", cutoff_,
            "): ", summary.num_functions - below_cutoff_, "\n");
  }

  void PrintHottest(Printer& out, uint64_t hot) {
    if (top_ == 0 && !hot_list_) return;
    std::ranges::stable_sort(ranking_, std::greater(),
                             [](const auto& row) { return row.first; });
    if (top_ != 0) {
      out.Put("Top ", top_,
              " functions with the largest internal block counts: \n");
    }
    for (const auto& [largest, name] :
         std::span(ranking_).first(std::min<size_t>(top_, ranking_.size())))
      out.Put("  ", Shown(out, name), ", max count = ", largest, "\n");
    if (!hot_list_) return;
    out.Put("# Hot count threshold: ", hot, "\n");
    for (const auto& [largest, name] : ranking_) {
      if (largest >= hot) out.Put(Shown(out, name), "\n");
    }
  }

  void PrintSiteStatistics(Printer& out) const {
    for (const KindTitles& titles : kKinds) {
      if (shown_ == 0 || !values_[titles.kind]) continue;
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
    if (ids_ && (file.format == instr::FileFormat::kIndexed ||
                 !properties.binary_ids.empty())) {
      out.Put("Binary IDs: \n");
      for (const std::string& id : properties.binary_ids)
        out.Put(absl::BytesToHexString(id), "\n");
    }
    if (version_) {
      out.Put(
          "Profile version: ",
          file.version | (file.format == instr::FileFormat::kRaw ? flags() : 0),
          "\n");
    }
    if (!traces_) return;
    out.Put("Temporal Profile Traces (samples=", properties.traces.size(),
            " seen=", properties.traces_seen, "):\n");
    for (size_t i = 0; const auto& [weight, functions] : properties.traces) {
      out.Put("  Temporal Profile Trace ", i++, " (weight=", weight,
              " count=", functions.size(), "):\n");
      for (const Guid guid : functions)
        out.Put("    ", Shown(out, NameOf(static_cast<uint64_t>(guid))), "\n");
    }
  }

  std::string function_;
  FunctionLists lists_;
  bool all_functions_ = false;
  bool counts_ = false;
  std::array<bool, instr::kValueKinds> values_ = {};
  bool text_ = false;
  bool cs_ = false;
  bool covered_ = false;
  uint64_t cutoff_ = 0;
  bool list_below_ = false;
  uint32_t top_ = 0;
  bool hot_list_ = false;
  DetailedSummaryFlags summary_;
  ThresholdFlags thresholds_;
  bool ids_ = false;
  bool version_ = false;
  bool traces_ = false;
  bool json_ = false;
  std::string program_;

  instr::LoneFile lone_;
  size_t shown_ = 0;
  size_t below_cutoff_ = 0;
  std::vector<std::pair<uint64_t, std::string_view>> ranking_;
  std::array<std::map<size_t, uint64_t>, instr::kValueKinds> sites_by_size_;
};

}  // namespace

std::unique_ptr<Command> MakeInstrShow() { return std::make_unique<Show>(); }

}  // namespace slimprof::internal::cli
