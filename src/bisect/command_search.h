// Bisect() with an external command as the judge, and with a state file from
// which an interrupted search resumes. docs/bisect.md has the rules.
#ifndef SLIMPROF_BISECT_COMMAND_SEARCH_H_
#define SLIMPROF_BISECT_COMMAND_SEARCH_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "slimprof/bisect.h"
#include "slimprof/write.h"

namespace slimprof::internal {

struct CommandSearchOptions {
  std::vector<std::string> command;
  std::string state_path;           // Empty for the default.
  std::optional<size_t> max_steps;  // Of this call.
  WriteOptions write;               // For the candidates.
  Format good_format = {};
  // The paths of the two profiles. A candidate is no more readable than they.
  std::vector<std::string> inputs;
  // The files that neither the state nor a candidate may replace.
  std::vector<std::string> protected_files;
  // Hears of each step, and of a search that resumes or starts over.
  std::function<void(std::string_view line)> note;
  // Called before each run of the command. An error ends the search.
  std::function<absl::Status()> before_step;
};

struct SearchOutcome {
  BisectProgress progress;
  size_t steps = 0;  // Those of earlier calls too.
  bool paused = false;
};

// Calls `report` once the search has finished or paused. The state file stays
// until a finished search has been reported. A pause is then an error, so that
// a script does not take it for the end.
absl::Status BisectWithCommand(
    const Profile& good, const Profile& bad, CommandSearchOptions options,
    absl::FunctionRef<absl::Status(const SearchOutcome&)> report);

// The existing files that `command` names: its program, and any arguments.
std::vector<std::string> FilesOfCommand(
    const std::vector<std::string>& command);

}  // namespace slimprof::internal

#endif  // SLIMPROF_BISECT_COMMAND_SEARCH_H_
