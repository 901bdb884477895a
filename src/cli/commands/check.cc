#include "base/errors.h"
#include "analysis/samples/changes.h"
#include "analysis/samples/fit.h"
#include "cli/commands/by_content.h"
#include "cli/commands/commands.h"
#include "cli/instr/report_commands.h"
#include "cli/print/check_result.h"
#include "cli/samples/census_json.h"
#include "cli/samples/sample_command.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

class Check final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "FILE", "Say whether a profile is sound, and whether it still fits",
        "  slimprof check --strict --min-functions=1000 app.prof\n"
        "  slimprof check --binary=app --min-match=90% app.prof\n"
        "  slimprof check --binary=app --write-remapping=new.map app.prof\n"
        "  slimprof check --baseline=old.prof --min-similarity=70% new.prof\n"};
  }

  void Define(Flags& flags) override { gates_.Define(flags); }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    const std::string& path = operands.words[0];
    RETURN_IF_ERROR(
        gates_.CheckFlags(path, output_path(), result_is_terminal()));
    ASSIGN_OR_RETURN(Printer out, OpenReport(gates_.WithFiles({path})));
    absl::Status status = Examine(path);
    for (const Suspicion& suspicion : suspicions_) {
      console().Warn(suspicion.code == kReader
                         ? suspicion.message
                         : PrintablePath(path) + ": " + suspicion.message,
                     " [", suspicion.code, "]");
    }
    status.Update(console().CheckStrict());
    console().EndStrict();  // The verdict is the output.
    if (!gates_.json() && !gates_.has_report() && !status.ok()) return status;
    if (gates_.json()) {
      Verdict(path, status).Print(out);
    } else {
      gates_.Print(out);
      if (status.ok()) {
        out.Put(PrintablePath(path), ": ok, ", census_->functions,
                " functions, ", census_->samples, " samples, ",
                suspicions_.size(),
                suspicions_.size() == 1 ? " warning\n" : " warnings\n");
      }
    }
    status.Update(out.Commit());
    return status;
  }

  void Suspect(const std::string& code, std::string_view message) {
    if (!gates_.Ignores(code))
      suspicions_.push_back({code, std::string(message)});
  }

  absl::Status Examine(const std::string& path) {
    FileInfo file;
    ReadOptions options = read_options();
    options.file_info = &file;
    options.warn = [this](std::string_view message) {
      Suspect(kReader, message);
    };
    ASSIGN_OR_RETURN(const Profile profile, Read(path, options));
    ASSIGN_OR_RETURN(const CheckReport report,
                     CheckProfile(profile, file.format, threads()));
    census_ = report.census;
    for (const auto& [code, message] : report.suspicions)
      Suspect(code, message);
    absl::Status status =
        gates_.CheckSize(path, census_->functions, census_->samples);
    ASSIGN_OR_RETURN(Binary* const binary, gates_.OpenBinary());
    if (binary != nullptr) {
      ASSIGN_OR_RETURN(Fit fit, MeasureFit(profile, *binary, threads()));
      for (const auto& [code, message] : fit.causes) Suspect(code, message);
      status.Update(gates_.CheckFit(path, std::move(fit), console()));
    }
    if (gates_.baseline()) {
      options.file_info = nullptr;
      ASSIGN_OR_RETURN(const Profile baseline,
                       Read(*gates_.baseline(), options));
      // By own lines, since what is inlined, and in which contexts, varies.
      ASSIGN_OR_RETURN(
          const ShareChanges changes,
          ChangesBetween(baseline, profile, /*inlined=*/true, threads()));
      status.Update(gates_.CheckDrift(path, changes));
    }
    return status;
  }

  Json Verdict(const std::string& path, const absl::Status& status) const {
    Json json = {
        {"file", path},
        {"ok", status.ok()},
        {"error", status.ok() ? Json() : Json(std::string(status.message()))}};
    Json& warnings = json.Set("warnings", Json::Array());
    for (const auto& [code, message] : suspicions_)
      warnings.Append({{"code", code}, {"message", message}});
    if (census_) json.Update(ToJson(*census_));
    gates_.AddTo(json);
    return json;
  }

  static constexpr const char* kReader = "reader";

  Gates gates_;
  std::optional<Census> census_;
  std::vector<Suspicion> suspicions_;
};

}  // namespace

std::unique_ptr<Command> MakeCheck() {
  return ByContent(
      {.sample = std::make_unique<Check>(), .instr = MakeInstrCheck()});
}

}  // namespace slimprof::internal::cli
