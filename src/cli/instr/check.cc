#include <algorithm>
#include <functional>
#include <map>

#include "base/errors.h"
#include "base/parallel.h"
#include "cli/framework/json.h"
#include "analysis/instr/changes.h"
#include "cli/instr/instr_command.h"
#include "analysis/instr/fit.h"
#include "cli/instr/report_commands.h"
#include "cli/print/check_result.h"

namespace slimprof::internal::cli {
namespace {

struct Verdict {
  std::string path;
  // "ok", "empty", "cut", "damaged", "unsupported", "unreadable" or "small".
  std::string state = "ok";
  absl::Status status = {};
  std::vector<CodedWarning> warnings = {};
  uint64_t functions = 0;
  uint64_t count = 0;

  void Fail(const char* new_state, absl::Status failure) {
    state = new_state;
    status = std::move(failure);
  }

  Json ToJson() const {
    Json list = Json::Array();
    for (const auto& [code, message] : warnings)
      list.Append({{"code", code}, {"message", message}});
    return {
        {"file", path},
        {"ok", status.ok()},
        {"state", state},
        {"error", status.ok() ? Json() : Json(std::string(status.message()))},
        {"warnings", std::move(list)},
        {"functions", functions},
        {"samples", count}};
  }
};

class Check final : public InstrCommand {
 public:
  Check() : InstrCommand("FILE...") {}

 private:
  void Define(Flags& flags) override { gates_.Define(flags); }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(
        const auto files,
        ListInputs({operands.words}, output_path(), console().warn()));
    const bool alone = files.size() == 1 && operands.words[0] == files[0].name;
    RETURN_IF_ERROR(
        gates_.CheckFlags(files[0].name, output_path(), result_is_terminal()));
    if (gates_.compares() && !alone)
      return InvalidArgument(
          "--binary and --baseline take one profile; merge these first");
    // It is then read twice, and may be a pipe.
    if (gates_.compares()) OpenAndKeep(files[0].name).IgnoreError();
    ASSIGN_OR_RETURN(Printer out, OpenReport(gates_.WithFiles(operands.words)));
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

    if (gates_.compares() &&
        (verdicts[0].status.ok() || verdicts[0].state == "small"))
      verdicts[0].status.Update(Compare(verdicts[0]));

    size_t failed = 0;
    for (Verdict& verdict : verdicts) {
      std::erase_if(verdict.warnings, [this](const CodedWarning& warning) {
        return gates_.Ignores(warning.code);
      });
      for (const auto& [code, message] : verdict.warnings)
        console().Warn(message, " [", code, "]");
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
      if (!gates_.json() && !gates_.has_report() && !status.ok()) return status;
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
      verdict.warnings.push_back({"reader", std::move(warning)});
    if (const absl::Status status =
            instr::CheckCounters(path, file, collector.names(), nullptr);
        !status.ok())
      return verdict.Fail("damaged", status);
    for (std::string& warning : file.warnings)
      verdict.warnings.push_back({"wild-counter", std::move(warning)});

    WideSum count = 0;
    for (const instr::Record& record : file.table.records)
      count += CountOf(file.table, record);
    verdict.count = Saturate(count);
    verdict.functions = file.record_count;
    if (std::ranges::all_of(file.table.counters, std::logical_not()))
      verdict.warnings.push_back(
          {"no-counts", path + ": every counter is zero"});
    if (const absl::Status size =
            gates_.CheckSize(verdict.path, verdict.functions, verdict.count);
        !size.ok())
      verdict.Fail("small", size);
  }

  absl::Status Compare(Verdict& verdict) {
    ASSIGN_OR_RETURN(instr::MergeSettings settings, merge_settings());
    settings.common.warn = {};  // Examine() has heard them.
    ASSIGN_OR_RETURN(const auto sum, instr::LoadSum(verdict.path, settings));
    ASSIGN_OR_RETURN(Binary* const binary, gates_.OpenBinary());
    absl::Status status;
    if (binary != nullptr) {
      ASSIGN_OR_RETURN(Fit fit, MeasureFit(*sum, *binary));
      for (const auto& [code, message] : fit.causes)
        verdict.warnings.push_back(
            {code, Cat(PrintablePath(verdict.path), ": ", message)});
      status = gates_.CheckFit(verdict.path, std::move(fit), console());
    }
    if (gates_.baseline()) {
      settings.common.warn = [&verdict](std::string_view message) {
        verdict.warnings.push_back({"reader", std::string(message)});
      };
      ASSIGN_OR_RETURN(const auto baseline,
                       instr::LoadSum(*gates_.baseline(), settings));
      status.Update(CheckDrift(verdict.path, *baseline, *sum));
    }
    return status;
  }

  // Each round of context-sensitive PGO that the baseline has must pass.
  absl::Status CheckDrift(const std::string& path, const instr::Sum& baseline,
                          const instr::Sum& sum) {
    const ShareChanges plain = ChangesBetween(baseline, sum, /*cs=*/false);
    if ((baseline.properties().flags & instr::kContextSensitive) != 0) {
      const ShareChanges cs = ChangesBetween(baseline, sum, /*cs=*/true);
      if (cs.old_total != 0) {
        absl::Status status = gates_.CheckDrift(path, cs);
        if (!status.ok())
          return FailedPrecondition(status.message(),
                                    ", in the context-sensitive records");
        if (plain.old_total == 0) return status;
      }
    }
    return gates_.CheckDrift(path, plain);
  }

  void PrintOne(Printer& out, const Verdict& verdict) const {
    if (gates_.json()) {
      Json json = verdict.ToJson();
      gates_.AddTo(json);
      return json.Print(out);
    }
    gates_.Print(out);
    if (!verdict.status.ok()) return;
    out.Put(PrintablePath(verdict.path), ": ok, ", verdict.functions,
            " functions, ", verdict.count, " counts, ", verdict.warnings.size(),
            verdict.warnings.size() == 1 ? " warning\n" : " warnings\n");
  }

  void PrintMany(Printer& out, const std::vector<Verdict>& verdicts,
                 bool ok) const {
    if (gates_.json()) {
      const auto file = [&](size_t i) { return verdicts[i].ToJson(); };
      return Json(
                 {{"ok", ok}, {"files", Json::Streamed(verdicts.size(), file)}})
          .Print(out);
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

  Gates gates_;
  const instr::Correlation* program_ = nullptr;
  instr::Sum names_;
  instr::Catalog catalog_{names_};
};

}  // namespace

std::unique_ptr<Command> MakeInstrCheck() { return std::make_unique<Check>(); }

}  // namespace slimprof::internal::cli
