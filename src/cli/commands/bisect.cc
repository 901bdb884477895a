#include "slimprof/bisect.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "analysis/search/pattern.h"
#include "base/errors.h"
#include "bisect/command_search.h"
#include "cli/commands/commands.h"
#include "cli/shared/sample_writer.h"
#include "slimprof/backends/arena.h"

namespace slimprof::internal::cli {
namespace {

void PrintFunctionNames(Printer& out, std::span<const std::string> names) {
  for (const std::string& name : names) out.Put("  ", Visible(name), "\n");
}

void PrintOutcome(Printer& out, const SearchOutcome& outcome) {
  constexpr size_t kMostSuspects = 20;
  const Bisection& confirmed = outcome.progress.confirmed;
  out.Put(confirmed.differing_functions, " functions differ; ",
          outcome.paused ? "paused after " : "", outcome.steps, " steps.\n");
  for (const Culprits& cause : confirmed.causes) {
    out.Put(!cause.minimal ? "Some of these fail (skips hide which):\n"
            : cause.functions.size() == 1 ? "This function fails alone:\n"
                                          : "These functions fail together:\n");
    PrintFunctionNames(out, cause.functions);
  }
  if (!confirmed.complete)
    out.Put("There may be more: the last test was skipped.\n");
  if (const Words& found = outcome.progress.found; !found.empty()) {
    out.Put("Found, but not yet confirmed:\n");
    PrintFunctionNames(out, found);
  }
  if (const Words& suspects = outcome.progress.suspects; !suspects.empty()) {
    const size_t shown = std::min(suspects.size(), kMostSuspects);
    out.Put("The next culprit is one of these ", suspects.size(),
            " functions:\n");
    PrintFunctionNames(out, std::span(suspects).first(shown));
    if (shown < suspects.size())
      out.Put("  and ", suspects.size() - shown, " more\n");
  }
  if (outcome.paused) out.Put("The search is not finished.\n");
}

class BisectCommand final : public SampleCommand {
  CommandHelp Help() const override {
    return {"GOOD BAD -- COMMAND [ARGUMENT...]",
            "Find the functions whose profile makes a command fail",
            "  slimprof bisect old.prof new.prof -- ./build-and-test.sh\n"
            "  slimprof bisect old.prof new.prof -- make check PROFILE={}\n"
            "\nThe candidate's path replaces {}, or else comes last. COMMAND "
            "exits with 0 for\n"
            "good, 125 to skip, 126 or more to stop, and anything else for "
            "bad. The same\n"
            "command line resumes an interrupted search.\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("state=FILE", &search_.state_path,
              "Where verdicts are kept (default: slimprof-bisect-ID)");
    flags.Add("max-steps=N", &search_.max_steps,
              "Pause after N runs, say what is known, and exit with 1");
    writer_.DefineFormatFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    if (operands.before_dashes != 2 || operands.words.size() < 3) {
      return InvalidArgument(
          "expected GOOD BAD -- COMMAND; see slimprof bisect --help");
    }
    const Words paths(operands.words.begin(), operands.words.begin() + 2);
    search_.inputs = paths;
    search_.command.assign(operands.words.begin() + 2, operands.words.end());
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    if (search_.state_path == "-")
      return InvalidArgument("--state needs a file, not \"-\"");
    FileInfo info;
    ASSIGN_OR_RETURN(const Profile good, Load(paths[0], &info));
    ASSIGN_OR_RETURN(const Profile bad, Load(paths[1], nullptr));
    // A compiler finds GUIDs only in these two formats.
    const bool hashed = HasGuidNames(good) || HasGuidNames(bad);
    if (!hashed || info.format == Format::kExtendedBinary ||
        info.format == Format::kCompactBinary)
      writer_.KeepFormatOf(info);
    writer_.CheckFormatFlags();
    search_.write = writer_.options();
    if (info.format == Format::kGcov && search_.write.gcov_version == 0)
      search_.write.gcov_version = info.version;
    search_.good_format = info.format;
    search_.note = [this](std::string_view line) { console().Note(line); };
    search_.before_step = [this] {
      console().HideProgress();
      return console().DeferredFailure();
    };

    Words& files = search_.protected_files;
    files = FilesOfCommand(search_.command);
    files.insert(files.end(), paths.begin(), paths.end());
    ASSIGN_OR_RETURN(Printer out, OpenReport(files));
    files.insert(files.end(), {output_path(), "/dev/stdout", "/dev/stderr"});
    return BisectWithCommand(good, bad, search_,
                             [&](const SearchOutcome& outcome) {
                               PrintOutcome(out, outcome);
                               return out.Commit();
                             });
  }

  // Keeps nothing of the file, which the command may well overwrite.
  absl::StatusOr<Profile> Load(const std::string& path, FileInfo* info) {
    ASSIGN_OR_RETURN(const Profile profile, Open(path, info));
    return profile.ConvertTo(ArenaBackend(), threads());
  }

  SampleWriter writer_{*this};
  CommandSearchOptions search_;
};

}  // namespace

std::unique_ptr<Command> MakeBisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace slimprof::internal::cli
