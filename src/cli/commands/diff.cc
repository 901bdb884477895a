#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/framework/json.h"
#include "cli/framework/name_column.h"
#include "cli/samples/sample_command.h"
#include "slimprof/compare.h"

namespace slimprof::internal::cli {
namespace {

struct Group {
  const char* key;
  const char* title;
  std::vector<FunctionOverlap> ProfileDiff::* functions;
};
constexpr std::array<Group, 4> kGroups = {
    {{"hotter", "Hotter", &ProfileDiff::hotter},
     {"colder", "Colder", &ProfileDiff::colder},
     {"appeared", "Appeared", &ProfileDiff::appeared},
     {"vanished", "Vanished", &ProfileDiff::vanished}}};

class Diff final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "OLD NEW",
        "List the functions that got hotter or colder, appeared or vanished",
        "  slimprof diff last-week.prof today.prof\n"
        "  slimprof diff --json -n 0 last-week.prof today.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("n|top=N", &rows_,
              "How many of each kind to list; 0 for all (10)");
    flags.Add("json", &json_, "Print JSON");
    names_.Define(flags);
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 2));
    ASSIGN_OR_RETURN(const Profile before, Open(operands.words[0]));
    ASSIGN_OR_RETURN(const Profile after, Open(operands.words[1]));
    ASSIGN_OR_RETURN(const ProfileDiff diff,
                     DiffProfiles(before, after, threads()));
    WarnIfSaturated(console().warn(), operands.words[0],
                    diff.overlap.samples.base);
    WarnIfSaturated(console().warn(), operands.words[1],
                    diff.overlap.samples.test);
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    if (result_is_terminal()) names_.FitTerminal();
    json_ ? PrintJson(out, diff) : PrintTables(out, diff);
    return out.Commit();
  }

  std::span<const FunctionOverlap> Listed(
      const std::vector<FunctionOverlap>& functions) const {
    return {functions.data(),
            rows_ == 0 ? functions.size() : std::min(rows_, functions.size())};
  }

  void PrintTables(Printer& out, const ProfileDiff& diff) const {
    const Overlap& overlap = diff.overlap;
    out.Put("Similarity  ", Percent(overlap.samples.similarity, 3), "\n");
    out.Put("Functions   ", overlap.functions.base, " -> ",
            overlap.functions.test, "\n");
    out.Put("Samples     ", overlap.samples.base, " -> ", overlap.samples.test,
            "\n");
    for (const Group& group : kGroups) {
      const std::vector<FunctionOverlap>& functions = diff.*group.functions;
      out.Put("\n", group.title, ": ", functions.size(), "\n");
      if (!functions.empty())
        out.Put("      Old      New   Change  Function\n");
      for (const FunctionOverlap& function : Listed(functions)) {
        const std::string numbers = absl::StrFormat(
            " %8s %8s %+8.3f  ", Percent(function.base_share, 3),
            Percent(function.test_share, 3),
            100 * (function.test_share - function.base_share));
        out.Put(numbers, names_.Cell(function.name, numbers.size()), "\n");
      }
    }
  }

  void PrintJson(Printer& out, const ProfileDiff& diff) const {
    const Overlap& overlap = diff.overlap;
    Json json = {{"similarity", overlap.samples.similarity},
                 {"old_functions", overlap.functions.base},
                 {"new_functions", overlap.functions.test},
                 {"old_samples", overlap.samples.base},
                 {"new_samples", overlap.samples.test}};
    for (const Group& group : kGroups) {
      json[Cat(group.key, "_count")] = (diff.*group.functions).size();
      Json& list = json[group.key] = Json::array();
      for (const FunctionOverlap& function : Listed(diff.*group.functions)) {
        list.push_back({{"name", function.name},
                        {"demangled", Demangle(function.name)},
                        {"old_samples", function.samples.base},
                        {"new_samples", function.samples.test},
                        {"old_share", function.base_share},
                        {"new_share", function.test_share}});
      }
    }
    out.Put(Dump(json), "\n");
  }

  size_t rows_ = 10;
  bool json_ = false;
  NameColumn names_;
};

}  // namespace

std::unique_ptr<Command> MakeDiff() { return std::make_unique<Diff>(); }

}  // namespace slimprof::internal::cli
