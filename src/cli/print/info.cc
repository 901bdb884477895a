#include "cli/print/info.h"

#include <array>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/print/reports.h"

namespace slimprof::internal::cli {
namespace {

void PutFact(Printer& out, const char* label, const auto&... value) {
  out.PutRow({{0, label}, {20, Cat(value...)}});
}

// What `info` tells first of a profile of either kind.
struct FileFacts {
  Json ToJson() const {
    return {{"file", path},
            {"format", format},
            {"version", version},
            {"flags", Json::Array(flags)},
            {"size", size}};
  }
  void Print(Printer& out) const {
    PutFact(out, "File", PrintablePath(path));
    PutFact(out, "Format", format,
            version == 0 ? "" : Cat(", version ", version));
    PutFact(out, "Flags", flags.empty() ? "none" : absl::StrJoin(flags, ", "));
    PutFact(out, "Size", size, " bytes");
  }

  std::string path;
  std::string format;
  uint64_t version;
  Words flags;
  uint64_t size;
};

// What it tells last.
struct CountFacts {
  void AddTo(Json& json) const {
    json.Update({{"max_count", largest},
                 {"hot_threshold", hot},
                 {"cold_threshold", cold}});
  }
  void Print(Printer& out) const {
    PutFact(out, "Largest count", largest);
    PutFact(out, "Hot threshold", hot ? Cat(*hot) : "none");
    PutFact(out, "Cold threshold", cold ? Cat(*cold) : "none");
  }

  uint64_t largest;
  std::optional<uint64_t> hot;
  std::optional<uint64_t> cold;
};

Words FlagNames(const ProfileFlags& flags) {
  Words names;
  for (const auto& [name, on] :
       {std::pair("context-sensitive", flags.context_sensitive),
        {"probe-based", flags.probe_based},
        {"preinlined", flags.preinlined},
        {"flow-sensitive", flags.flow_sensitive},
        {"partial", flags.partial},
        {"md5", flags.md5_names},
        {"unique-suffixes", flags.unique_suffixes}}) {
    if (on) names.emplace_back(name);
  }
  return names;
}

Words FlagNames(uint64_t flags) {
  Words names = {(flags & instr::kIr) != 0 ? "ir" : "front-end"};
  for (const auto& [name, bit] :
       {std::pair("context-sensitive", instr::kContextSensitive),
        {"entry-first", instr::kEntryFirst},
        {"loop-entries", instr::kLoopEntries},
        {"one-byte-counters", instr::kByteCounters},
        {"entry-only", instr::kEntryOnly},
        {"temporal", instr::kTemporal}}) {
    if ((flags & bit) != 0) names.emplace_back(name);
  }
  return names;
}

Json TraceToJson(const std::string& path, const trace::TraceStats& stats) {
  Json json = {{"file", path},
               {"format", stats.format},
               {"samples", stats.samples},
               {"samples_with_branches", stats.with_branches},
               {"samples_with_stacks", stats.with_stacks},
               {"unmapped_samples", stats.unmapped},
               {"guest_samples", stats.of_guests},
               {"lost_records", stats.lost}};
  Json& events = json.Set("events", Json::Array());
  for (const auto& [name, samples] : stats.events)
    events.Append({{"name", name},
                   {"samples", samples},
                   {"share", Share(samples, stats.samples)}});
  Json& binaries = json.Set("binaries", Json::Array());
  for (const trace::MappedFile& file : stats.files) {
    if (file.samples == 0) break;
    binaries.Append({{"path", file.path},
                     {"build_id", absl::BytesToHexString(file.build_id)},
                     {"samples", file.samples},
                     {"share", Share(file.samples, stats.samples)}});
  }
  return json;
}

}  // namespace

void PrintInfo(Printer& out, bool json, const std::string& path,
               const SampleInfo& info) {
  const auto& [file, flags, census, symbols, summary] = info;
  const FileFacts head{path, std::string(FormatName(file.format)), file.version,
                       FlagNames(flags), file.size};
  const CountFacts tail{summary.max_count, summary.Threshold(kHotCutoff),
                        summary.Threshold(kColdCutoff)};
  if (json) {
    Json all = head.ToJson();
    Json& sections = all.Set("sections", Json::Array());
    for (const SectionInfo& section : file.sections) {
      sections.Append({{"name", section.name},
                       {"offset", section.offset},
                       {"size", section.size},
                       {"flags", Json::Array(section.flags)}});
    }
    all.Update(ToJson(census));
    all.Set("symbols", symbols);
    tail.AddTo(all);
    return all.Print(out);
  }
  head.Print(out);
  for (const SectionInfo& section : file.sections) {
    out.Put(absl::StrFormat(
        "  %-25s %10d %7s%s%s\n", section.name, section.size,
        Percent(Share(section.size, file.size), 1),
        section.flags.empty() ? "" : "  ", absl::StrJoin(section.flags, ", ")));
  }
  PutFact(out, "Functions", census.functions);
  PutFact(out, "Inlinees", census.inlinees, ", up to ", census.max_inline_depth,
          " deep");
  PutFact(out, "Records", census.records, ", of which ", census.zero_records,
          " are zero");
  PutFact(out, "Call targets", census.call_targets);
  if (census.vtable_counts != 0)
    PutFact(out, "Vtable counts", census.vtable_counts);
  PutFact(out, "Symbols", symbols);
  PutFact(out, "Samples", census.samples);
  tail.Print(out);
}

void PrintInfo(Printer& out, bool json, const std::string& path,
               const instr::InstrFile& file,
               const analysis::InstrCensus& census) {
  constexpr std::array kFormats = {"empty", "raw", "indexed", "text"};
  const FileFacts head{
      path, Cat(kFormats[static_cast<size_t>(file.format)], " instrumentation"),
      file.version, FlagNames(file.properties.flags), file.size};
  const CountFacts tail{census.summary.max_count,
                        census.summary.Threshold(kHotCutoff).value_or(0),
                        census.summary.Threshold(kColdCutoff).value_or(0)};
  const instr::RecordTable& table = file.table;
  const size_t traces = file.properties.traces.size();
  Words ids;
  for (const std::string& id : file.properties.binary_ids)
    ids.push_back(absl::BytesToHexString(id));
  if (json) {
    Json all = head.ToJson();
    all.Update(
        {{"functions", table.records.size()},
         {"covered_functions", census.covered_functions},
         {"context_sensitive_functions", census.context_sensitive_functions},
         {"counters", table.counters.size()},
         {"zero_counters", census.zero_counters},
         {"value_sites", table.sites.size()},
         {"values", table.values.size()},
         {"bitmap_bytes", table.bitmaps.size()},
         {"traces", traces},
         {"binary_ids", Json::Array(ids)},
         {"samples", census.total}});
    tail.AddTo(all);
    return all.Print(out);
  }
  head.Print(out);
  PutFact(out, "Functions", table.records.size(), ", of which ",
          census.covered_functions, " ran");
  if (census.context_sensitive_functions != 0)
    PutFact(out, "Context-sensitive", census.context_sensitive_functions);
  PutFact(out, "Counters", table.counters.size(), ", of which ",
          census.zero_counters, " are zero");
  PutFact(out, "Value sites", table.sites.size(), ", with ",
          table.values.size(), " values");
  if (!table.bitmaps.empty())
    PutFact(out, "MC/DC bitmaps", table.bitmaps.size(), " bytes");
  if (traces != 0) PutFact(out, "Traces", traces);
  if (!ids.empty())
    PutFact(out, "Build id", ids[0],
            ids.size() > 1 ? Cat(" and ", ids.size() - 1, " more") : "");
  PutFact(out, "Total count", census.total);
  tail.Print(out);
}

void PrintInfo(Printer& out, bool json, const std::string& path,
               const trace::TraceStats& stats) {
  if (json) return TraceToJson(path, stats).Print(out);
  const auto share = [&](uint64_t samples, const std::string& name) {
    out.Put(absl::StrFormat("  %9d %7s  %s\n", samples,
                            Percent(Share(samples, stats.samples)),
                            Visible(name)));
  };
  PutFact(out, "File", PrintablePath(path));
  PutFact(out, "Format", stats.format);
  PutFact(out, "Samples", stats.samples);
  PutFact(out, "With branches", stats.with_branches);
  PutFact(out, "With call stacks", stats.with_stacks);
  if (stats.lost != 0) PutFact(out, "Lost records", stats.lost);
  if (!stats.events.empty()) out.Put("Events\n");
  for (const auto& [name, samples] : stats.events) share(samples, name);
  out.Put("Binaries\n");
  constexpr size_t kMostListed = 20;
  uint64_t others = 0;
  for (size_t listed = 0; const trace::MappedFile& file : stats.files) {
    if (file.samples == 0) break;
    listed++ < kMostListed ? share(file.samples, file.path)
                           : void(others += file.samples);
  }
  if (others != 0) share(others, "(others, which --json lists)");
  if (stats.of_guests != 0) share(stats.of_guests, "(virtual machines)");
  if (stats.unmapped != 0) share(stats.unmapped, "(no mapping)");
}

}  // namespace slimprof::internal::cli
