#include <algorithm>
#include <functional>
#include <map>

#include "base/errors.h"
#include "base/parallel.h"
#include "cli/framework/json.h"
#include "cli/instr/commands.h"
#include "cli/instr/instr_command.h"

namespace slimprof::internal::cli {
namespace {

struct Verdict {
  std::string path;
  // "ok", "empty", "cut", "damaged", "unsupported", "unreadable" or "small".
  std::string state = "ok";
  absl::Status status = {};
  std::vector<std::pair<const char*, std::string>> warnings = {};
  uint64_t functions = 0;
  uint64_t count = 0;

  void Fail(const char* new_state, absl::Status failure) {
    state = new_state;
    status = std::move(failure);
  }

  Json ToJson() const {
    Json json = {
        {"file", path},
        {"ok", status.ok()},
        {"state", state},
        {"error", status.ok() ? Json() : Json(std::string(status.message()))},
        {"warnings", Json::array()},
        {"functions", functions},
        {"samples", count}};
    for (const auto& [code, message] : warnings)
      json["warnings"].push_back({{"code", code}, {"message", message}});
    return json;
  }
};

class Check final : public InstrCommand {
 public:
  Check() : InstrCommand("FILE...") {}

 private:
  void Define(Flags& flags) override {
    flags.Add("min-functions=N", &min_functions_, "Fail with fewer functions");
    flags.Add("min-samples=N", &min_count_, "Fail with fewer samples");
    flags.Add("json", &json_, "Print JSON, also on failure");
  }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(
        const auto files,
        ListInputs({operands.words}, output_path(), console().warn()));
    const bool alone = files.size() == 1 && operands.words[0] == files[0].name;
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    ASSIGN_OR_RETURN(program_, correlation());
    std::vector<Verdict> verdicts;
    verdicts.reserve(files.size());
    for (const WeightedFile& file : files) verdicts.push_back({file.name});
    const Work work{verdicts.size(), threads(), uint64_t{4} << 20U};
    PerWorker<instr::InstrFile> scratch(work);
    const ProgressHandler handler = console().progress();
    Progress progress(handler, "checking", verdicts.size());
    RETURN_IF_ERROR(RunTasks(work, [&](size_t worker, size_t i) {
      Examine(scratch[worker], verdicts[i]);
      progress.Advance(1);
      return absl::OkStatus();
    }));

    size_t failed = 0;
    for (const Verdict& verdict : verdicts) {
      for (const auto& [code, message] : verdict.warnings)
        console().Warn(message);
      failed += verdict.status.ok() ? 0 : 1;
    }
    absl::Status status = verdicts[0].status;
    if (!alone && failed != 0)
      status =
          DataLoss(failed, " of ", verdicts.size(), " files failed the check");
    status.Update(console().CheckStrict());
    console().EndStrict();  // The verdict is the output.
    if (alone) {
      verdicts[0].status = status;
      if (!json_ && !status.ok()) return status;
      PrintOne(out, verdicts[0]);
    } else {
      PrintMany(out, verdicts, status.ok());
    }
    status.Update(out.Commit());
    return status;
  }

  void Examine(instr::InstrFile& file, Verdict& verdict) {
    const std::string path = PrintablePath(verdict.path);
    const absl::StatusOr<InputPtr> input = OpenInput(verdict.path);
    if (!input.ok()) return verdict.Fail("unreadable", input.status());
    instr::Collector collector(**input, catalog_, /*for_sum=*/false, file);
    if (const absl::Status status = instr::ReadInstrFile(collector, program_);
        !status.ok()) {
      const bool sound =
          absl::IsUnimplemented(status) || absl::IsFailedPrecondition(status);
      return verdict.Fail(absl::IsOutOfRange(status) ? "cut"
                          : sound                    ? "unsupported"
                                                     : "damaged",
                          status);
    }
    if (file.format == instr::FileFormat::kEmpty)
      return verdict.Fail("empty", DataLoss(path, ": empty raw profile file"));
    for (std::string& warning : std::exchange(file.warnings, {}))
      verdict.warnings.emplace_back("reader", std::move(warning));
    if (const absl::Status status =
            instr::CheckCounters(path, file, collector.names(), nullptr);
        !status.ok())
      return verdict.Fail("damaged", status);
    for (std::string& warning : file.warnings)
      verdict.warnings.emplace_back("wild-counter", std::move(warning));

    WideSum count = 0;
    for (const instr::Record& record : file.table.records)
      count += CountOf(file.table, record);
    verdict.count = Saturate(count);
    verdict.functions = file.record_count;
    if (std::ranges::all_of(file.table.counters, std::logical_not()))
      verdict.warnings.emplace_back("no-counts",
                                    path + ": every counter is zero");
    for (const auto& [what, found, wanted] :
         {std::tuple("functions", verdict.functions, min_functions_),
          {"samples", verdict.count, min_count_}}) {
      if (found >= wanted) continue;
      return verdict.Fail(
          "small", FailedPrecondition(path, ": ", found, " ", what,
                                      ", but --min-", what, " is ", wanted));
    }
  }

  void PrintOne(Printer& out, const Verdict& verdict) const {
    if (json_) return out.Put(Dump(verdict.ToJson()), "\n");
    out.Put(PrintablePath(verdict.path), ": ok, ", verdict.functions,
            " functions, ", verdict.count, " counts, ", verdict.warnings.size(),
            verdict.warnings.size() == 1 ? " warning\n" : " warnings\n");
  }

  void PrintMany(Printer& out, const std::vector<Verdict>& verdicts,
                 bool ok) const {
    if (json_) {
      Json files = Json::array();
      for (const Verdict& verdict : verdicts) files.push_back(verdict.ToJson());
      return out.Put(Dump({{"ok", ok}, {"files", std::move(files)}}), "\n");
    }
    std::map<std::string, size_t> states;
    for (const Verdict& verdict : verdicts) {
      ++states[verdict.state];
      if (!verdict.status.ok())
        out.PutRow(
            {{0, verdict.state}, {12, std::string(verdict.status.message())}});
    }
    out.Put(verdicts.size(), " files: ", states["ok"], " ok");
    states.erase("ok");
    for (const auto& [state, count] : states) out.Put(", ", count, " ", state);
    out.Put("\n");
  }

  uint64_t min_functions_ = 0;
  uint64_t min_count_ = 0;
  bool json_ = false;
  const instr::Correlation* program_ = nullptr;
  instr::Sum names_;
  instr::Catalog catalog_{names_};
};

}  // namespace

std::unique_ptr<Command> MakeInstrCheck() { return std::make_unique<Check>(); }

}  // namespace slimprof::internal::cli
