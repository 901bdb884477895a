#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/counts.h"
#include "base/errors.h"
#include "cli/framework/json.h"
#include "cli/generate/commands.h"
#include "trace/trace.h"

namespace slimprof::internal::cli {
namespace {

Json ToJson(const std::string& path, const trace::TraceFacts& facts) {
  Json json = {{"file", path},
               {"format", facts.format},
               {"samples", facts.samples},
               {"samples_with_branches", facts.with_branches},
               {"samples_with_stacks", facts.with_stacks},
               {"unmapped_samples", facts.unmapped},
               {"guest_samples", facts.of_guests},
               {"lost_records", facts.lost}};
  Json& events = json.Set("events", Json::Array());
  for (const auto& [name, samples] : facts.events)
    events.Append({{"name", name},
                   {"samples", samples},
                   {"share", Share(samples, facts.samples)}});
  Json& binaries = json.Set("binaries", Json::Array());
  for (const trace::MappedFile& file : facts.files) {
    if (file.samples == 0) break;
    binaries.Append({{"path", file.path},
                     {"build_id", absl::BytesToHexString(file.build_id)},
                     {"samples", file.samples},
                     {"share", Share(file.samples, facts.samples)}});
  }
  return json;
}

void PrintTable(Printer& out, const std::string& path,
                const trace::TraceFacts& facts) {
  const auto row = [&out](const char* label, const auto&... value) {
    out.PutRow({{0, label}, {20, Cat(value...)}});
  };
  const auto share = [&](uint64_t samples, const std::string& name) {
    out.Put(absl::StrFormat("  %9d %7s  %s\n", samples,
                            Percent(Share(samples, facts.samples)),
                            Visible(name)));
  };
  row("File", PrintablePath(path));
  row("Format", facts.format);
  row("Samples", facts.samples);
  row("With branches", facts.with_branches);
  row("With call stacks", facts.with_stacks);
  if (facts.lost != 0) row("Lost records", facts.lost);
  if (!facts.events.empty()) out.Put("Events\n");
  for (const auto& [name, samples] : facts.events) share(samples, name);
  out.Put("Binaries\n");
  constexpr size_t kMostListed = 20;
  uint64_t others = 0;
  for (size_t listed = 0; const trace::MappedFile& file : facts.files) {
    if (file.samples == 0) break;
    listed++ < kMostListed ? share(file.samples, file.path)
                           : void(others += file.samples);
  }
  if (others != 0) share(others, "(others, which --json lists)");
  if (facts.of_guests != 0) share(facts.of_guests, "(virtual machines)");
  if (facts.unmapped != 0) share(facts.unmapped, "(no mapping)");
}

class TraceInfo final : public Command {
  CommandHelp Help() const override { return {.operands = "FILE"}; }
  void Define(Flags& flags) override {
    flags.Add("json", &json_, "Print JSON");
  }
  void DefineShared(Flags& /*flags*/) override {}
  absl::Status CheckShared() const override { return absl::OkStatus(); }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    const std::string& path = operands.words[0];
    ASSIGN_OR_RETURN(trace::TraceStream stream,
                     trace::TraceStream::Open(path, KeptInput(path)));
    const std::vector<trace::SampleSink*> workers(std::min(threads(), 4));
    ASSIGN_OR_RETURN(const trace::TraceFacts facts,
                     trace::ReadTrace(stream, workers,
                                      {.warn = console().warn(),
                                       .progress = console().progress()}));
    ASSIGN_OR_RETURN(Printer out, OpenReport(operands.words));
    json_ ? out.Put(ToJson(path, facts).Dump(), "\n")
          : PrintTable(out, path, facts);
    return out.Commit();
  }

  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeTraceInfo() {
  return std::make_unique<TraceInfo>();
}

bool IsTraceDirectory(const std::string& path) {
  return trace::IsPerfDirectory(path);
}

bool StartsLikeTrace(std::string_view start) {
  return trace::StartsLikeTrace(start);
}

}  // namespace slimprof::internal::cli
