#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "cli/commands/by_content.h"
#include "cli/commands/commands.h"
#include "cli/generate/commands.h"
#include "cli/instr/report_commands.h"
#include "cli/samples/census_json.h"
#include "cli/samples/sample_command.h"
#include "slimprof/inspect.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {
namespace {

struct Facts {
  std::string path;
  FileInfo file;
  Words flags;
  Census census;
  size_t symbols = 0;
  Summary summary;
};

// Only extended binary stores this flag. A reader sets it for the other
// formats, since their names may have such suffixes.
bool HasUniqueSuffixes(const Profile& profile, Format format) {
  if (format == Format::kExtendedBinary) return profile.flags().unique_suffixes;
  const SourcePtr source = DataOf(profile).functions;
  for (const auto [id, name] : NameReader(source->names())) {
    if (name.text().find(kUniqueSuffix) != std::string_view::npos) return true;
  }
  return false;
}

Words FlagNames(const Profile& profile, Format format) {
  const ProfileFlags& flags = profile.flags();
  Words names;
  for (const auto& [name, on] :
       {std::pair("context-sensitive", flags.context_sensitive),
        {"probe-based", flags.probe_based},
        {"preinlined", flags.preinlined},
        {"flow-sensitive", flags.flow_sensitive},
        {"partial", flags.partial},
        {"md5", flags.md5_names},
        {"unique-suffixes", HasUniqueSuffixes(profile, format)}}) {
    if (on) names.emplace_back(name);
  }
  return names;
}

void PrintTable(Printer& out, const Facts& facts) {
  const auto row = [&out](const char* label, const auto&... value) {
    out.PutRow({{0, label}, {20, Cat(value...)}});
  };
  const auto threshold = [&facts](uint32_t cutoff) {
    const std::optional<uint64_t> count = facts.summary.Threshold(cutoff);
    return count ? Cat(*count) : "none";
  };
  const Census& census = facts.census;
  row("File", PrintablePath(facts.path));
  row("Format", std::string(FormatName(facts.file.format)),
      facts.file.version == 0 ? "" : Cat(", version ", facts.file.version));
  row("Flags", facts.flags.empty() ? "none" : absl::StrJoin(facts.flags, ", "));
  row("Size", facts.file.size, " bytes");
  for (const SectionInfo& section : facts.file.sections) {
    out.Put(absl::StrFormat(
        "  %-25s %10d %7s%s%s\n", section.name, section.size,
        Percent(Share(section.size, facts.file.size), 1),
        section.flags.empty() ? "" : "  ", absl::StrJoin(section.flags, ", ")));
  }
  row("Functions", census.functions);
  row("Inlinees", census.inlinees, ", up to ", census.max_inline_depth,
      " deep");
  row("Records", census.records, ", of which ", census.zero_records,
      " are zero");
  row("Call targets", census.call_targets);
  if (census.vtable_counts != 0) row("Vtable counts", census.vtable_counts);
  row("Symbols", facts.symbols);
  row("Samples", census.samples);
  row("Largest count", facts.summary.max_count);
  row("Hot threshold", threshold(kHotCutoff));
  row("Cold threshold", threshold(kColdCutoff));
}

Json ToJson(const Facts& facts) {
  Json json = {{"file", facts.path},
               {"format", FormatName(facts.file.format)},
               {"version", facts.file.version},
               {"flags", Json::Array(facts.flags)},
               {"size", facts.file.size}};
  Json& sections = json.Set("sections", Json::Array());
  for (const SectionInfo& section : facts.file.sections) {
    sections.Append({{"name", section.name},
                     {"offset", section.offset},
                     {"size", section.size},
                     {"flags", Json::Array(section.flags)}});
  }
  json.Update(cli::ToJson(facts.census));
  json.Set("symbols", facts.symbols);
  json.Set("max_count", facts.summary.max_count);
  for (const auto& [key, cutoff] : {std::pair("hot_threshold", kHotCutoff),
                                    {"cold_threshold", kColdCutoff}}) {
    json.Set(key, facts.summary.Threshold(cutoff));
  }
  return json;
}

class Info final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "Describe a profile or a trace on one screen",
            "  slimprof info app.prof\n"
            "  slimprof info --json app.prof | jq .hot_threshold\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("json", &json_, "Print JSON");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    Facts facts{.path = operands.words[0]};
    ASSIGN_OR_RETURN(const Profile profile, Open(facts.path, &facts.file));
    facts.flags = FlagNames(profile, facts.file.format);
    facts.symbols = profile.symbol_count();
    ASSIGN_OR_RETURN(facts.census, TakeCensus(profile, threads()));
    WarnIfSaturated(console().warn(), facts.path, facts.census.samples);
    ASSIGN_OR_RETURN(facts.summary, profile.GetSummary({.threads = threads()}));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    json_ ? out.Put(ToJson(facts).Dump(), "\n") : PrintTable(out, facts);
    return out.Commit();
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInfo() {
  return ByContent({.sample = std::make_unique<Info>(),
                    .instr = MakeInstrInfo(),
                    .trace = MakeTraceInfo()});
}

}  // namespace slimprof::internal::cli
