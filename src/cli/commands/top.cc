#include <algorithm>

#include "analysis/binary/binary_reader.h"
#include "analysis/kinds.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/report_command.h"

namespace slimprof::internal::cli {
namespace {

class Top final : public ReportCommand {
  CommandHelp Help() const override {
    return {"FILE", "List the hottest functions",
            "  slimprof top app.prof\n"
            "  slimprof top -n 50 --by=own --inlined app.prof\n"
            "  slimprof top --focus=Parser:: --ignore=^std:: app.prof\n"
            "  slimprof top --folded app.prof | flamegraph.pl > app.svg\n"};
  }

  void DefineForBoth(Flags& flags) override {
    DefineLimit(flags, 20, "How many to list");
    flags.Add("focus=REGEX", &focus_,
              "Keep only the stacks that have such a function");
    flags.Add("ignore=REGEX", &ignore_,
              "Drop the stacks that have such a function");
    flags.Add("folded", &folded_, "Print all inline stacks, for flame graphs");
    flags.Add("json", &style_.json, "Print JSON");
    DefineBinary(flags);
    style_.names.Define(flags);
  }
  void DefineForSamples(Flags& flags) override {
    flags.AddChoice("by=total|own", &rank_.own_samples, {false, true},
                    "With inlinees (default), or own lines only");
    flags.Add("inlined", &rank_.count_inlined,
              "Count a function's inlined copies too");
  }
  void DefineForInstr(Flags& flags) override { DefineCs(flags); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands));
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (folded_ && style_.json)
      return InvalidArgument("give --folded or --json, not both");
    if (result_is_terminal()) style_.names.FitTerminal();
    RETURN_IF_ERROR(OpenBinary());
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(const AnyProfile profile, kind == FileKind::kInstr
                                                   ? OpenUnmerged(path)
                                                   : OpenProfile(kind, path));
    if (kind == FileKind::kInstr) rank_ = {};  // Its flags are ignored.
    WarnIfOnlyCs(path, profile);
    ASSIGN_OR_RETURN(Printer out, OpenReport(WithBinaryFiles({path})));
    const NameTable& names = analysis::NamesOf(profile);
    ASSIGN_OR_RETURN(rank_.filter.focus, Match("--focus", focus_, names));
    ASSIGN_OR_RETURN(rank_.filter.ignore, Match("--ignore", ignore_, names));
    RETURN_IF_ERROR(folded_ ? PrintStacks(out, path, profile)
                            : PrintFunctions(out, path, profile));
    return out.Commit();
  }

  // A ranking adds up records by name and looks none up, so it can take them as
  // the file has them, which is quicker than a merge.
  absl::StatusOr<AnyProfile> OpenUnmerged(const std::string& path) {
    const auto lone = std::make_shared<instr::UnmergedFile>();
    RETURN_IF_ERROR(ReadFile(path, *lone));
    lone->names.table() = std::move(lone->file.table);
    lone->names.properties() = std::move(lone->file.properties);
    return Keep(std::shared_ptr<const instr::Sum>(lone, &lone->names));
  }

  // Tells whether any of `patterns` matches a name. Empty if there are none.
  absl::StatusOr<std::function<bool(const Name&)>> Match(
      const char* flag, const Words& patterns, const NameTable& names) {
    if (patterns.empty()) return nullptr;
    const bool has_bare_guids =
        names.guid_only_count() != 0 && !has_binary_flag();
    std::vector<bool> matched(names.size());
    for (const std::string& text : patterns) {
      const auto pattern =
          analysis::NamePattern::Compile(text, style_.names.demangles());
      if (!pattern.ok()) return WithPrefix(flag, pattern.status());
      if (has_bare_guids && pattern->NeedsTextOfGuids(names))
        return InvalidArgument(flag, ": the pattern ", Quote(text),
                               " cannot be matched against MD5 names: give "
                               "--binary, or a whole mangled name");
      if (pattern->Mark(names, binary(), matched)) continue;
      console().Warn(
          flag, ": no name matches ", Quote(text),
          has_bare_guids
              ? "; with MD5 names, give --binary or a whole mangled name"
          : pattern->tries_stored_names()
              ? ""
              : "; --demangle=false matches names as they are stored");
    }
    return [matched = std::move(matched)](const Name& name) -> bool {
      return matched[Index(name.id())];
    };
  }

  std::string Spell(const Name& name) const {
    std::string scratch;
    return analysis::Spell(binary(), name.Ref(scratch));
  }

  absl::Status PrintFunctions(Printer& out, const std::string& path,
                              AnyProfile profile) {
    rank_.limit = style_.limit;
    rank_.threads = threads();
    ASSIGN_OR_RETURN(const Ranking ranking, RankFunctions(profile, rank_));
    const size_t size = ranking.rows.size();
    WarnIfSaturated(
        console().warn(), path,
        std::max(ranking.samples, size == 0 ? 0 : ranking.rows[0].samples));
    // Damage in the program is found before any output.
    std::vector<Place> starts(has_binary_flag() ? size : 0);
    for (size_t i = 0; i < starts.size(); ++i) {
      if (const auto start =
              analysis::Locate(binary(), Spell(ranking.rows[i].name)))
        starts[i] = {.file = start->file, .line = start->line};
    }
    RETURN_IF_ERROR(FinishBinary());
    const auto row = [&](size_t i) -> RankedName {
      return {Spell(ranking.rows[i].name), ranking.rows[i].samples,
              ranking.shares[i], starts.empty() ? Place() : starts[i]};
    };
    if (style_.json) {
      const auto row_to_json = [&](size_t i) { return ToJson(row(i)); };
      Json({{"by", rank_.own_samples ? "own" : "total"},
            {"inlined", rank_.count_inlined},
            {"samples", ranking.samples},
            {"functions", Json::Streamed(size, row_to_json)}})
          .Print(out);
    } else {
      const char* const title = profile.instr() != nullptr ? "Count"
                                : rank_.own_samples        ? "Own"
                                                           : "Total";
      PrintRanking(out, style_.names, title, {size, size, row});
    }
    return absl::OkStatus();
  }

  absl::Status PrintStacks(Printer& out, const std::string& path,
                           AnyProfile profile) {
    // Damage and saturation are found before any output.
    ASSIGN_OR_RETURN(const uint64_t total,
                     analysis::TotalCount(profile, threads()));
    WarnIfSaturated(console().warn(), path, total);
    if (has_binary_flag() && analysis::NamesOf(profile).guid_only_count() != 0)
      binary().reader()->ReadAll();
    // Only a sample profile may need the program for its names.
    if (profile.samples() != nullptr) RETURN_IF_ERROR(FinishBinary());
    std::string line;
    return ForEachStack(
        profile,
        [this](const Name& name) { return style_.names.Frame(Spell(name)); },
        [&](std::span<const std::string_view> stack, uint64_t samples) {
          line.clear();
          for (const std::string_view frame : stack)
            line.append(frame).push_back(';');
          line.back() = ' ';
          out.Put(line, samples, "\n");
          return out.status();
        },
        rank_.filter);
  }

  Words focus_;
  Words ignore_;
  bool folded_ = false;
  RankOptions rank_;
};

}  // namespace

std::unique_ptr<Command> MakeTop() { return std::make_unique<Top>(); }

}  // namespace slimprof::internal::cli
