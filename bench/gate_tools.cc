// The heap gate of merging instrumentation profiles, and of generating
// profiles.

#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "common/command_line.h"
#include "common/random.h"
#include "measure/child.h"
#include "raw_profile/raw_profile.h"
#include "slimprof/backends/arena.h"
#include "slimprof/bench/heap_meter.h"
#include "slimprof/generate.h"
#include "slimprof/instr.h"
#include "traces/random_program.h"

namespace slimprof::bench {
namespace {

using internal::Cat;

struct Settings {
  std::string baseline;
  std::string recorder;
};

// Prints the figures of `work`, and gates them if there is a baseline.
template <typename Work>
absl::Status Gate(const Settings& settings, const HeapScope& scope, Work work) {
  HeapFigures figures;
  {
    const HeapMeter meter;
    const auto result = work();
    RETURN_IF_ERROR(result.status());
    ASSIGN_OR_RETURN(figures, meter.Read());
  }
  ASSIGN_OR_RETURN(const std::string line, BaselineLine(scope, figures));
  absl::PrintF("%s", line);
  return settings.baseline.empty()
             ? absl::OkStatus()
             : CheckHeap(scope, figures, settings.baseline);
}

// Programs share their first 2,000 functions. A tenth of the functions run.
RawProfile MakeRun(uint64_t program, uint64_t run, bool with_values) {
  Random random(run);
  RawProfile raw{.flags = with_values ? uint64_t{1} << 56U : 0,
                 .compress_names = false};
  for (uint64_t i = 0; i < 3000; ++i) {
    const uint64_t id = Mix(i < 2000 ? 0 : program, i);
    RawFunction& function = raw.functions.emplace_back(
        RawFunction{.name = Cat("_ZN", std::string(id % 200, 'n'), id),
                    .hash = id >> 8U,
                    .counters = std::vector<uint64_t>(1 + (id % 7)),
                    .address = 16 * (i + 1)});
    if (with_values && i % 8 == 0) function.sites[0].resize(2);
    if (!random.Chance(10)) continue;
    for (uint64_t& count : function.counters) count = random.Below(1000);
    for (auto& site : function.sites[0])
      site.push_back({16 * (1 + random.Below(40)), 1});
  }
  return raw;
}

absl::Status GateMerge(const Settings& settings, const std::string& kind) {
  HeapScope scope{"instr/" + kind};
  std::vector<InstrInput> inputs;
  for (uint64_t run = 0; run < 40; ++run) {
    const std::string path = Cat("run", run);
    std::ofstream(path) << MakeRun(kind == "suite" || kind == "shards" ? run % 8
                                                                       : 0,
                                   run, kind == "pgo")
                               .Bytes();
    if (kind == "shards") {
      ASSIGN_OR_RETURN(const InstrProfile shard, ReadInstrProfile(path));
      ASSIGN_OR_RETURN(const auto output, OpenOutput(path));
      RETURN_IF_ERROR(WriteInstrProfile(shard, *output, {.sparse = true}));
      RETURN_IF_ERROR(output->Commit());
    }
    scope.inputs.push_back(path);
    inputs.push_back({path});
  }
  return Gate(settings, scope, [&]() -> absl::StatusOr<InstrProfile> {
    ASSIGN_OR_RETURN(InstrProfile sum, MergeInstrProfiles(inputs));
    ASSIGN_OR_RETURN(const auto output, OpenOutput("/dev/null"));
    RETURN_IF_ERROR(WriteInstrProfile(sum, *output));
    return sum;
  });
}

// The trace has other addresses in each run, so only the source identifies it.
absl::Status GateGeneration(const Settings& settings, const std::string& kind) {
  // Without the recorder, nothing ends the program.
  if (settings.recorder.empty())
    return internal::InvalidArgument("generate/", kind, " needs --recorder");
  const bool contexts = kind == "contexts";
  std::ofstream("app.c") << RandomProgram(1, 150);
  RETURN_IF_ERROR(
      OutputOf({"/usr/bin/env", "clang-22", "-O2", "-g",
                "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
                contexts ? "-fpseudo-probe-for-profiling"
                         : "-fdebug-info-for-profiling",
                "app.c", "-o", "app"})
          .status());
  RETURN_IF_ERROR(
      OutputOf({"/usr/bin/env", "TRACE_DATA=trace", "TRACE_SAMPLES=4000",
                Cat("TRACE_STACKS=", contexts),
                "LD_PRELOAD=" + settings.recorder, "./app"})
          .status());
  return Gate(settings, {"generate/" + kind, {"app.c"}}, [] {
    return GenerateProfile("app", {{"trace"}}, ArenaBackend());
  });
}

absl::Status Main(int argc, char** argv) {
  Settings settings;
  internal::cli::Flags flags;
  flags.Add("baseline=FILE", &settings.baseline,
            "fail if a figure has grown past this");
  flags.Add("recorder=FILE", &settings.recorder, "the path of recorder.so");
  absl::Status status;
  for (const std::string& scope : ParseCommandLine(
           argc, argv,
           "Usage: gate_tools [FLAGS] instr/{coverage,pgo,suite,shards} "
           "generate/{lines,contexts}\n"
           "It makes its workloads in the current directory.",
           flags)) {
    const std::string kind = scope.substr(scope.find('/') + 1);
    status.Update(scope.starts_with("instr/") ? GateMerge(settings, kind)
                                              : GateGeneration(settings, kind));
  }
  return status;
}

}  // namespace
}  // namespace slimprof::bench

int main(int argc, char** argv) {
  return slimprof::bench::ExitCode(slimprof::bench::Main(argc, argv));
}
