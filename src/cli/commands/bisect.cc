#include "slimprof/bisect.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "bisect/resumable_bisect.h"
#include "cli/commands/commands.h"
#include "bisect/journal.h"
#include "bisect/candidates.h"
#include "analysis/pattern.h"
#include "cli/samples/writing_command.h"
#include "slimprof/backends/arena.h"

namespace slimprof::internal::cli {
namespace {

class BisectCommand final : public WritingCommand {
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
    flags.Add("state=FILE", &state_path_,
              "Where verdicts are kept (default: slimprof-bisect-ID)");
    flags.Add("max-steps=N", &runs_left_,
              "Pause after N runs, say what is known, and exit with 1");
    DefineFormatFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    if (operands.before_dashes != 2 || operands.words.size() < 3) {
      return InvalidArgument(
          "expected GOOD BAD -- COMMAND; see slimprof bisect --help");
    }
    const Words paths(operands.words.begin(), operands.words.begin() + 2);
    command_.assign(operands.words.begin() + 2, operands.words.end());
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    if (state_path_ == "-")
      return InvalidArgument("--state needs a file, not \"-\"");
    FileInfo info;
    ASSIGN_OR_RETURN(const Profile good, Load(paths[0], &info));
    ASSIGN_OR_RETURN(const Profile bad, Load(paths[1], nullptr));
    // A compiler finds GUIDs only in these two formats.
    const bool hashed = HasGuidNames(good) || HasGuidNames(bad);
    if (!hashed || info.format == Format::kExtendedBinary ||
        info.format == Format::kCompactBinary)
      KeepFormatOf(info);
    CheckFormatFlags();
    write_options().warn = [this](std::string_view text) { WarnOnce(text); };
    if (info.format == Format::kGcov && write_options().gcov_version == 0)
      write_options().gcov_version = info.version;

    Words taken = FilesOfJudge(command_);
    taken.insert(taken.end(), paths.begin(), paths.end());
    ASSIGN_OR_RETURN(Printer out, OpenReport(taken));
    taken.insert(taken.end(), {output_path(), "/dev/stdout", "/dev/stderr"});
    ASSIGN_OR_RETURN(
        const SearchId id,
        IdentifySearch(good, bad, command_, write_options(), info.format));
    if (state_path_.empty()) state_path_ = DefaultStatePath(id);
    if (IsAmong(state_path_, taken)) {
      return InvalidArgument(
          PrintablePath(state_path_),
          ": the state would replace this file; give another --state");
    }
    BisectJournal journal(state_path_);
    const CandidateFiles candidates(state_path_, paths, std::move(taken));
    RETURN_IF_ERROR(journal.Open());
    RETURN_IF_ERROR(candidates.CheckPath(journal.id().has_value()));
    RETURN_IF_ERROR(Resume(id, journal));

    const absl::StatusOr<Bisection> result =
        Search(good, bad, candidates, journal);
    if (paused_) {
      RETURN_IF_ERROR(
          journal.Save(journal.verdicts(), progress_.confirmations));
      PrintProgress(out);
      RETURN_IF_ERROR(out.Commit());
      // Or a script would take the suspects for the causes.
      return result.status();
    }
    RETURN_IF_ERROR(result.status());
    Print(out, *result);
    RETURN_IF_ERROR(out.Commit());
    journal.Discard();
    return absl::OkStatus();
  }

  // Keeps nothing of the file, which the command may well overwrite.
  absl::StatusOr<Profile> Load(const std::string& path, FileInfo* info) {
    ASSIGN_OR_RETURN(const Profile profile, Open(path, info));
    return profile.ConvertTo(ArenaBackend(), threads());
  }

  static std::string DefaultStatePath(const SearchId& id) {
    const std::string stem = "slimprof-bisect-";
    std::error_code error;
    for (const std::string& each : id.resumable) {
      if (std::filesystem::exists(stem + each, error)) return stem + each;
    }
    return stem + id.own();
  }

  absl::Status Resume(const SearchId& id, BisectJournal& journal) {
    const std::string found = journal.id().value_or(id.own());
    if (std::ranges::count(id.resumable, found) != 0) {
      // Without a limit there is time to confirm anew, which notices an edit.
      if (runs_left_) progress_.confirmations = journal.confirmations();
      steps_ = journal.verdicts().size() + progress_.confirmations;
      if (steps_ != 0) console().Note("Resuming after ", steps_, " steps.");
      return journal.Start(found, journal.verdicts());
    }
    if (!id.SharesInputsWith(found)) return journal.NotOfThisSearch();
    console().Note("The output flags have changed, so the search starts over.");
    return journal.Start(id.own(), {});
  }

  absl::StatusOr<Bisection> Search(const Profile& good, const Profile& bad,
                                   const CandidateFiles& candidates,
                                   BisectJournal& journal) {
    bool stopped = false;  // By an error that says nothing of the verdicts.
    const auto judge = [&](const Profile& candidate, size_t from_bad) {
      absl::StatusOr<Verdict> verdict = Step(candidates, candidate, from_bad);
      stopped = !verdict.ok();
      return verdict;
    };
    const auto save = [&](std::span<const Verdict> verdicts) {
      if (verdicts.empty()) {
        console().Note(
            "That contradicts earlier verdicts, so the search starts over.");
      }
      absl::Status status = journal.Save(verdicts);
      stopped = !status.ok();
      return status;
    };
    absl::StatusOr<Bisection> result =
        ResumeBisect(good, bad, judge, journal.verdicts(), save, progress_);
    if (!stopped && absl::IsFailedPrecondition(result.status())) {
      journal.Discard();  // Verdicts on a wrong setup must not be repeated.
    }
    if (!result.ok() && !journal.verdicts().empty()) {
      console().Note("The same command line resumes from ",
                     PrintablePath(state_path_), ".");
    }
    return result;
  }

  absl::StatusOr<Verdict> Step(const CandidateFiles& candidates,
                               const Profile& candidate, size_t from_bad) {
    paused_ = runs_left_ == 0U;
    if (paused_)
      return absl::CancelledError(
          "--max-steps is reached before the search has finished");
    if (runs_left_) --*runs_left_;
    ASSIGN_OR_RETURN(const std::string path, Put(candidates, candidate));
    const absl::Cleanup remove = [&path] { std::remove(path.c_str()); };
    RETURN_IF_ERROR(console().CheckStrict());
    console().HideProgress();
    ASSIGN_OR_RETURN(const Verdict verdict, RunJudge(command_, path));
    console().Note(
        "Step ", ++steps_, ", with ", from_bad,
        " functions from the bad profile: ", BisectJournal::Word(verdict));
    return verdict;
  }

  // The bytes are freed before the command runs.
  absl::StatusOr<std::string> Put(const CandidateFiles& candidates,
                                  const Profile& candidate) {
    ASSIGN_OR_RETURN(const std::string bytes,
                     SerializeProfile(candidate, write_options()));
    return candidates.Write(bytes);
  }

  // Candidates differ in the numbers and names that a warning quotes.
  void WarnOnce(std::string_view text) {
    const std::string_view kind =
        text.substr(0, text.find_first_of("\"0123456789"));
    if (warned_.emplace(kind).second) console().Warn(text);
  }

  void Print(Printer& out, const Bisection& result) const {
    out.Put(result.differing_functions, " functions differ; ", steps_,
            " steps.\n");
    PrintCauses(out, result);
    if (!result.complete)
      out.Put("There may be more: the last test was skipped.\n");
  }

  void PrintProgress(Printer& out) const {
    constexpr size_t kMostSuspects = 20;
    const auto& [confirmations, confirmed, found, suspects] = progress_;
    out.Put(confirmed.differing_functions, " functions differ; paused after ",
            steps_, " steps.\n");
    PrintCauses(out, confirmed);
    if (!found.empty()) out.Put("Found, but not yet confirmed:\n");
    PrintNames(out, found);
    if (!suspects.empty()) {
      const size_t shown = std::min(suspects.size(), kMostSuspects);
      out.Put("The next culprit is one of these ", suspects.size(),
              " functions:\n");
      PrintNames(out, std::span(suspects).first(shown));
      if (shown < suspects.size())
        out.Put("  and ", suspects.size() - shown, " more\n");
    }
    out.Put("The search is not finished.\n");
  }

  static void PrintCauses(Printer& out, const Bisection& result) {
    for (const Culprits& cause : result.causes) {
      out.Put(!cause.minimal ? "Some of these fail (skips hide which):\n"
              : cause.functions.size() == 1
                  ? "This function fails alone:\n"
                  : "These functions fail together:\n");
      PrintNames(out, cause.functions);
    }
  }

  static void PrintNames(Printer& out, std::span<const std::string> names) {
    for (const std::string& name : names) out.Put("  ", Visible(name), "\n");
  }

  Words command_;
  std::string state_path_;
  size_t steps_ = 0;
  std::optional<size_t> runs_left_;
  bool paused_ = false;
  SearchProgress progress_;
  std::set<std::string> warned_;
};

}  // namespace

std::unique_ptr<Command> MakeBisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace slimprof::internal::cli
