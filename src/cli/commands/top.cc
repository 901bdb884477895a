#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/framework/json.h"
#include "cli/framework/name_column.h"
#include "cli/samples/sample_command.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

class Top final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "List the hottest functions",
            "  slimprof top app.prof\n"
            "  slimprof top -n 50 --by=own --inlined app.prof\n"
            "  slimprof top --folded app.prof | flamegraph.pl > app.svg\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("n|top=N", &rows_, "How many to list; 0 for all (20)");
    flags.AddChoice("by=total|own", &rank_.own_samples, {false, true},
                    "With inlinees (default), or own lines only");
    flags.Add("inlined", &rank_.count_inlined,
              "Count a function's inlined copies too");
    flags.Add("folded", &folded_, "Print all inline stacks, for flame graphs");
    flags.Add("json", &json_, "Print JSON");
    names_.Define(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    if (folded_ && json_)
      return InvalidArgument("give --folded or --json, not both");
    ASSIGN_OR_RETURN(const Profile profile, Open(operands.words[0]));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    if (folded_) {
      RETURN_IF_ERROR(PrintStacks(out, operands.words[0], profile));
      return out.Commit();
    }
    if (rows_ != 0) rank_.limit = rows_;
    rank_.threads = threads();
    ASSIGN_OR_RETURN(const Ranking ranking, RankFunctions(profile, rank_));
    WarnIfSaturated(
        console().warn(), operands.words[0],
        std::max(ranking.samples,
                 ranking.rows.empty() ? 0 : ranking.rows[0].samples));
    if (result_is_terminal()) names_.FitTerminal();
    json_ ? PrintJson(out, ranking) : PrintTable(out, ranking);
    return out.Commit();
  }

  void PrintTable(Printer& out, const Ranking& ranking) const {
    const size_t digits =
        ranking.rows.empty() ? 0 : Cat(ranking.rows[0].samples).size();
    const int width = static_cast<int>(std::max<size_t>(digits, 7));
    out.Put(absl::StrFormat("%*s %7s  Function\n", width,
                            rank_.own_samples ? "Own" : "Total", "Share"));
    for (size_t row = 0; const auto& [name, samples] : ranking.rows) {
      const std::string numbers = absl::StrFormat(
          "%*d %7s  ", width, samples, Percent(ranking.shares[row++]));
      out.Put(numbers, names_.Cell(name.ToString(), numbers.size()), "\n");
    }
  }

  void PrintJson(Printer& out, const Ranking& ranking) const {
    Json functions = Json::array();
    for (size_t row = 0; const auto& [name, samples] : ranking.rows) {
      functions.push_back({{"name", name.ToString()},
                           {"demangled", Demangle(name.ToString())},
                           {"samples", samples},
                           {"share", ranking.shares[row++]}});
    }
    out.Put(Dump({{"by", rank_.own_samples ? "own" : "total"},
                  {"inlined", rank_.count_inlined},
                  {"samples", ranking.samples},
                  {"functions", std::move(functions)}}),
            "\n");
  }

  absl::Status PrintStacks(Printer& out, const std::string& path,
                           const Profile& profile) {
    // Damage and saturation are found before any output.
    ASSIGN_OR_RETURN(const Census census, TakeCensus(profile, threads()));
    WarnIfSaturated(console().warn(), path, census.samples);
    std::string line;
    return ForEachStack(
        profile,
        [this](const Name& name) {
          std::string frame = Visible(names_.Readable(name.ToString()));
          std::ranges::replace(frame, ';', ':');
          return frame;
        },
        [&](std::span<const std::string_view> stack, uint64_t samples) {
          line.clear();
          for (const std::string_view frame : stack)
            line.append(frame).push_back(';');
          line.back() = ' ';
          out.Put(line, samples, "\n");
          return out.status();
        });
  }

  size_t rows_ = 20;
  RankOptions rank_;
  bool folded_ = false;
  bool json_ = false;
  NameColumn names_;
};

}  // namespace

std::unique_ptr<Command> MakeTop() { return std::make_unique<Top>(); }

}  // namespace slimprof::internal::cli
