#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/samples/census_json.h"
#include "cli/samples/sample_command.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

class Check final : public SampleCommand {
  CommandHelp Help() const override {
    return {"FILE", "Decode all of a profile, and warn of what is suspect",
            "  slimprof check app.prof\n"
            "  slimprof check --strict --min-functions=1000 "
            "--min-samples=1000000 app.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("min-functions=N", &min_functions_, "Fail with fewer functions");
    flags.Add("min-samples=N", &min_samples_, "Fail with fewer samples");
    flags.Add("json", &json_, "Print JSON, also on failure");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    absl::Status status = Examine(path);
    for (const Suspicion& suspicion : suspicions_) {
      console().Warn(suspicion.code == kReader
                         ? suspicion.message
                         : PrintablePath(path) + ": " + suspicion.message);
    }
    status.Update(console().CheckStrict());
    console().EndStrict();  // The verdict is the output.
    if (!json_ && !status.ok()) return status;
    if (json_) {
      out.Put(Dump(Verdict(path, status)), "\n");
    } else {
      out.Put(PrintablePath(path), ": ok, ", census_->functions, " functions, ",
              census_->samples, " samples, ", suspicions_.size(),
              suspicions_.size() == 1 ? " warning\n" : " warnings\n");
    }
    status.Update(out.Commit());
    return status;
  }

  absl::Status Examine(const std::string& path) {
    FileInfo file;
    ReadOptions options = read_options();
    options.file_info = &file;
    options.warn = [this](std::string_view message) {
      suspicions_.push_back({kReader, std::string(message)});
    };
    ASSIGN_OR_RETURN(const Profile profile, Read(path, options));
    ASSIGN_OR_RETURN(const CheckReport report,
                     CheckProfile(profile, file.format, threads()));
    census_ = report.census;
    suspicions_.insert(suspicions_.end(), report.suspicions.begin(),
                       report.suspicions.end());
    for (const auto& [what, found, wanted] :
         {std::tuple("functions", report.census.functions, min_functions_),
          {"samples", report.census.samples, min_samples_}}) {
      if (found >= wanted) continue;
      return FailedPrecondition(PrintablePath(path), ": ", found, " ", what,
                                ", but --min-", what, " is ", wanted);
    }
    return absl::OkStatus();
  }

  Json Verdict(const std::string& path, const absl::Status& status) const {
    Json json = {
        {"file", path},
        {"ok", status.ok()},
        {"error", status.ok() ? Json() : Json(std::string(status.message()))},
        {"warnings", Json::array()}};
    for (const auto& [code, message] : suspicions_)
      json["warnings"].push_back({{"code", code}, {"message", message}});
    if (census_) json.update(ToJson(*census_));
    return json;
  }

  static constexpr const char* kReader = "reader";

  uint64_t min_functions_ = 0;
  uint64_t min_samples_ = 0;
  bool json_ = false;
  std::optional<Census> census_;
  std::vector<Suspicion> suspicions_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleCheck() { return std::make_unique<Check>(); }

}  // namespace slimprof::internal::cli
