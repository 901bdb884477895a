#include "cli/commands/command_table.h"

#include "cli/commands/commands.h"
#include "cli/generate/commands.h"
#include "cli/instr/commands.h"

namespace slimprof::internal::cli {

Commands MakeCommands() {
  Commands commands;
  const auto add = [&](const char* name, Variants variants) {
    commands.emplace_back(name, ByContent(std::move(variants)));
  };
  auto inputs = std::make_unique<MergeFlags>();
  add("merge",
      {MakeSampleMerge(*inputs), MakeInstrMerge(*inputs), std::move(inputs)});
  commands.emplace_back("generate", MakeGenerate());
  add("show", {MakeSampleShow(), MakeInstrShow()});
  add("overlap", {MakeSampleOverlap(), MakeInstrOverlap()});
  commands.emplace_back("info", MakeInfo());
  commands.emplace_back("top", MakeTop());
  commands.emplace_back("peek", MakePeek());
  commands.emplace_back("check", MakeCheck());
  commands.emplace_back("trim", MakeTrim());
  commands.emplace_back("extract", MakeExtract());
  commands.emplace_back("diff", MakeDiff());
  commands.emplace_back("bisect", MakeBisect());
  return commands;
}

}  // namespace slimprof::internal::cli
