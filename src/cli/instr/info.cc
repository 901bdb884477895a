#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "cli/framework/json.h"
#include "cli/instr/instr_command.h"
#include "cli/instr/report_commands.h"
#include "instr/store/summary.h"

namespace slimprof::internal::cli {
namespace {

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

Json Describe(const std::string& path, const instr::InstrFile& file) {
  const instr::RecordTable& table = file.table;
  const bool has_cs = (file.properties.flags & instr::kContextSensitive) != 0;
  instr::Summariser summariser;
  WideSum total = 0;
  size_t covered = 0;
  size_t cs_records = 0;
  for (const instr::Record& record : table.records) {
    total += CountOf(table, record);
    covered += std::ranges::max(table.CountersOf(record)) != 0 ? 1 : 0;
    if (has_cs && instr::IsCsHash(record.hash)) {
      ++cs_records;
    } else {
      summariser.Add(table.CountersOf(record));
    }
  }
  const Summary summary = summariser.Finish();
  Words ids;
  for (const std::string& id : file.properties.binary_ids)
    ids.push_back(absl::BytesToHexString(id));
  const std::array<const char*, 4> formats = {"empty", "raw", "indexed",
                                              "text"};
  return {{"file", path},
          {"format",
           Cat(formats[static_cast<size_t>(file.format)], " instrumentation")},
          {"version", file.version},
          {"flags", Json::Array(FlagNames(file.properties.flags))},
          {"size", file.size},
          {"functions", table.records.size()},
          {"covered_functions", covered},
          {"context_sensitive_functions", cs_records},
          {"counters", table.counters.size()},
          {"zero_counters", std::ranges::count(table.counters, 0)},
          {"value_sites", table.sites.size()},
          {"values", table.values.size()},
          {"bitmap_bytes", table.bitmaps.size()},
          {"traces", file.properties.traces.size()},
          {"binary_ids", Json::Array(ids)},
          {"samples", Saturate(total)},
          {"max_count", summary.max_count},
          {"hot_threshold", summary.Threshold(kHotCutoff).value_or(0)},
          {"cold_threshold", summary.Threshold(kColdCutoff).value_or(0)}};
}

void PrintTable(Printer& out, const Json& facts) {
  const auto row = [&out](const char* label, const auto&... value) {
    out.PutRow({{0, label}, {20, Cat(value...)}});
  };
  const auto number = [&facts](const char* key) {
    return static_cast<uint64_t>(facts.Get(key).integer());
  };
  row("File", PrintablePath(facts.Get("file").text()));
  row("Format", facts.Get("format").text(),
      number("version") == 0 ? "" : Cat(", version ", number("version")));
  row("Flags", absl::StrJoin(facts.Get("flags").elements(), ", ",
                             [](std::string* text, const Json& flag) {
                               *text += flag.text();
                             }));
  row("Size", number("size"), " bytes");
  row("Functions", number("functions"), ", of which ",
      number("covered_functions"), " ran");
  if (const uint64_t count = number("context_sensitive_functions"))
    row("Context-sensitive", count);
  row("Counters", number("counters"), ", of which ", number("zero_counters"),
      " are zero");
  row("Value sites", number("value_sites"), ", with ", number("values"),
      " values");
  if (const uint64_t count = number("bitmap_bytes"))
    row("MC/DC bitmaps", count, " bytes");
  if (const uint64_t count = number("traces")) row("Traces", count);
  const std::span<const Json> ids = facts.Get("binary_ids").elements();
  if (!ids.empty())
    row("Build id", ids[0].text(),
        ids.size() > 1 ? Cat(" and ", ids.size() - 1, " more") : "");
  row("Total count", number("samples"));
  row("Largest count", number("max_count"));
  row("Hot threshold", number("hot_threshold"));
  row("Cold threshold", number("cold_threshold"));
}

class Info final : public InstrCommand {
 public:
  Info() : InstrCommand("FILE") {}

 private:
  void Define(Flags& flags) override {
    flags.Add("json", &json_, "Print JSON");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    const std::string& path = operands.words[0];
    instr::LoneFile lone;
    RETURN_IF_ERROR(ReadFile(path, lone));
    const Json facts = Describe(path, lone.file);
    WarnIfSaturated(console().warn(), path,
                    static_cast<uint64_t>(facts.Get("samples").integer()));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    json_ ? out.Put(facts.Dump(), "\n") : PrintTable(out, facts);
    return out.Commit();
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInstrInfo() { return std::make_unique<Info>(); }

}  // namespace slimprof::internal::cli
