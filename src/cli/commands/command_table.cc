#include "cli/commands/command_table.h"

#include "cli/commands/commands.h"
#include "cli/generate/commands.h"
#include "cli/instr/commands.h"

namespace slimprof::internal::cli {

Commands MakeCommands(std::optional<ProfileKind> default_kind) {
  Commands commands;
  const auto add = [&](const char* name, Variants variants) {
    commands.emplace_back(name, ByContent(std::move(variants), default_kind));
  };
  auto inputs = std::make_unique<MergeFlags>();
  add("merge",
      {MakeSampleMerge(*inputs), MakeInstrMerge(*inputs), std::move(inputs)});
  commands.emplace_back("generate", MakeGenerate());
  add("show", {MakeSampleShow(), MakeInstrShow()});
  add("overlap", {MakeSampleOverlap(), MakeInstrOverlap()});
  add("info", {MakeSampleInfo(), MakeInstrInfo(), nullptr, MakeTraceInfo()});
  add("top", {MakeSampleTop(), MakeInstrTop()});
  add("peek",
      {.sample = MakeSamplePeek(), .instr = MakeInstrPeek(), .most_files = 1});
  add("check", {MakeSampleCheck(), MakeInstrCheck()});
  commands.emplace_back("trim", MakeTrim());
  commands.emplace_back("extract", MakeExtract());
  add("diff", {MakeSampleDiff(), MakeInstrDiff()});
  commands.emplace_back("bisect", MakeBisect());
  return commands;
}

}  // namespace slimprof::internal::cli
