#include "cli/print/info.h"

#include <algorithm>

#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/profile_command.h"

namespace slimprof::internal::cli {
namespace {

class Info final : public ProfileCommand {
  CommandHelp Help() const override {
    return {"FILE", "Describe a profile or a trace on one screen",
            "  slimprof info app.prof\n"
            "  slimprof info --json app.prof | jq .hot_threshold\n"};
  }

  void DefineForBoth(Flags& flags) override {
    flags.Add("json", &json_, "Print JSON");
  }

  absl::Status Run(const Operands& operands) override {
    ASSIGN_OR_RETURN(const FileKind kind, FindKind(operands, {.traces = true}));
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    const std::string& path = operands.words[0];
    if (kind == FileKind::kTrace) return DescribeTrace(path);
    return kind == FileKind::kInstr ? DescribeInstr(path)
                                    : DescribeSamples(path);
  }

  absl::Status DescribeSamples(const std::string& path) {
    SampleInfo info;
    ASSIGN_OR_RETURN(const Profile profile, Open(path, &info.file));
    info.flags = profile.flags();
    info.flags.unique_suffixes =
        analysis::HasUniqueSuffixes(profile, info.file.format);
    info.symbols = profile.symbol_count();
    ASSIGN_OR_RETURN(info.census, TakeCensus(profile, threads()));
    WarnIfSaturated(console().warn(), path, info.census.samples);
    ASSIGN_OR_RETURN(info.summary, profile.GetSummary({.threads = threads()}));
    return Print(path, info);
  }

  absl::Status DescribeInstr(const std::string& path) {
    instr::UnmergedFile lone;
    RETURN_IF_ERROR(ReadFile(path, lone));
    const analysis::InstrCensus census = analysis::TakeInstrCensus(lone.file);
    WarnIfSaturated(console().warn(), path, census.total);
    return Print(path, lone.file, census);
  }

  absl::Status DescribeTrace(const std::string& path) {
    ASSIGN_OR_RETURN(trace::TraceStream stream,
                     trace::TraceStream::Open(path, KeptInput(path)));
    const std::vector<trace::SampleSink*> workers(std::min(threads(), 4));
    ASSIGN_OR_RETURN(const trace::TraceStats stats,
                     trace::ReadTrace(stream, workers,
                                      {.warn = console().warn(),
                                       .progress = console().progress()}));
    return Print(path, stats);
  }

  absl::Status Print(const std::string& path, const auto&... facts) {
    ASSIGN_OR_RETURN(Printer out, OpenReport({path}));
    PrintInfo(out, json_, path, facts...);
    return out.Commit();
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeInfo() { return std::make_unique<Info>(); }

}  // namespace slimprof::internal::cli
