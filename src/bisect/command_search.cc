#include "bisect/command_search.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/child_process.h"
#include "base/errors.h"
#include "bisect/candidates.h"
#include "bisect/journal.h"
#include "bisect/search_id.h"

namespace slimprof::internal {
namespace {

// `candidate` takes the place of each "{}", or else comes last.
absl::StatusOr<Verdict> RunJudge(std::vector<std::string> command,
                                 const std::string& candidate) {
  constexpr int kSkipStatus = 125;
  constexpr int kNotExecutableStatus = 126;
  constexpr int kNotFoundStatus = 127;
  int placed = 0;
  for (std::string& word : command)
    placed += absl::StrReplaceAll({{"{}", candidate}}, &word);
  if (placed == 0) command.push_back(candidate);
  setenv("SLIMPROF_CANDIDATE", candidate.c_str(), 1);
  ASSIGN_OR_RETURN(const int status, RunChild(command));
  if (!WIFEXITED(status))
    return FailedPrecondition("the command died of signal ", WTERMSIG(status));
  const int code = WEXITSTATUS(status);
  if (code == kNotExecutableStatus || code == kNotFoundStatus) {
    return FailedPrecondition(
        "the command exited with ", code, ", as a shell does for a program ",
        code == kNotFoundStatus ? "that is missing" : "that it cannot run");
  }
  if (code > kSkipStatus)
    return FailedPrecondition("the command exited with ", code);
  if (code == kSkipStatus) return Verdict::kSkip;
  return code == 0 ? Verdict::kGood : Verdict::kBad;
}

std::string DefaultStatePath(const SearchId& id) {
  const std::string stem = "slimprof-bisect-";
  std::error_code error;
  for (const std::string& each : id.resumable) {
    if (std::filesystem::exists(stem + each, error)) return stem + each;
  }
  return stem + id.own();
}

// Passes on one warning of each kind. Those of different candidates differ in
// the numbers and names that they quote.
WarningHandler OncePerKind(WarningHandler warn) {
  return [warn = std::move(warn),
          seen = std::make_shared<std::set<std::string>>()](
             std::string_view text) {
    if (seen->emplace(text.substr(0, text.find_first_of("\"0123456789")))
            .second)
      warn(text);
  };
}

class CommandSearch {
 public:
  explicit CommandSearch(CommandSearchOptions options)
      : options_(std::move(options)),
        journal_(options_.state_path),
        candidates_(options_.state_path, options_.inputs,
                    options_.protected_files) {}

  // Opens the state file, and takes its verdicts if they are of the search
  // `id`.
  absl::Status Resume(const SearchId& id) {
    RETURN_IF_ERROR(journal_.Open());
    RETURN_IF_ERROR(candidates_.CheckPath(journal_.id().has_value()));
    const std::string found = journal_.id().value_or(id.own());
    if (std::ranges::count(id.resumable, found) == 0) {
      if (!id.SharesInputsWith(found)) return journal_.NotOfThisSearch();
      options_.note(
          "The output flags have changed, so the search starts over.");
      return journal_.Start(id.own(), {});
    }
    BisectProgress& progress = outcome_.progress;
    progress.verdicts = journal_.verdicts();
    // Without a limit there is time to confirm anew, which notices an edit.
    if (options_.max_steps) progress.confirmations = journal_.confirmations();
    outcome_.steps = progress.verdicts.size() + progress.confirmations;
    if (outcome_.steps != 0)
      options_.note(Cat("Resuming after ", outcome_.steps, " steps."));
    return journal_.Start(found, progress.verdicts);
  }

  absl::Status Run(
      const Profile& good, const Profile& bad,
      absl::FunctionRef<absl::Status(const SearchOutcome&)> report) {
    bool stopped = false;  // By an error that says nothing of the verdicts.
    const auto judge = [&](const Profile& candidate, size_t from_bad) {
      absl::StatusOr<Verdict> verdict = Step(candidate, from_bad);
      stopped = !verdict.ok();
      return verdict;
    };
    absl::Status status = Bisect(good, bad, judge, &outcome_.progress).status();
    if (!stopped && absl::IsFailedPrecondition(status)) {
      journal_.Discard();  // Verdicts on a wrong setup must not be repeated.
    } else if (!stopped) {
      status.Update(SaveVerdicts());
    }
    if (!status.ok() && !journal_.verdicts().empty()) {
      options_.note(Cat("The same command line resumes from ",
                        PrintablePath(options_.state_path), "."));
    }
    if (outcome_.paused) {
      // Without the confirmations, a search with a low limit would spend every
      // call on repeating them.
      RETURN_IF_ERROR(journal_.Save(outcome_.progress.verdicts,
                                    outcome_.progress.confirmations));
    }
    if (status.ok() || outcome_.paused) RETURN_IF_ERROR(report(outcome_));
    if (status.ok()) journal_.Discard();
    return status;
  }

 private:
  absl::Status SaveVerdicts() {
    const std::vector<Verdict>& verdicts = outcome_.progress.verdicts;
    if (verdicts == journal_.verdicts()) return absl::OkStatus();
    if (verdicts.empty()) {
      options_.note(
          "That contradicts earlier verdicts, so the search starts over.");
    }
    return journal_.Save(verdicts);
  }

  absl::StatusOr<Verdict> Step(const Profile& candidate, size_t from_bad) {
    RETURN_IF_ERROR(SaveVerdicts());
    outcome_.paused = options_.max_steps == runs_++;
    if (outcome_.paused) {
      return absl::CancelledError(
          "--max-steps is reached before the search has finished");
    }
    ASSIGN_OR_RETURN(const std::string path, WriteCandidate(candidate));
    const absl::Cleanup remove = [&path] { std::remove(path.c_str()); };
    RETURN_IF_ERROR(options_.before_step());
    ASSIGN_OR_RETURN(const Verdict verdict, RunJudge(options_.command, path));
    options_.note(
        Cat("Step ", ++outcome_.steps, ", with ", from_bad,
            " functions from the bad profile: ", BisectJournal::Word(verdict)));
    return verdict;
  }

  // Apart from Step(), so that the bytes are freed before the command runs.
  absl::StatusOr<std::string> WriteCandidate(const Profile& candidate) const {
    ASSIGN_OR_RETURN(const std::string bytes,
                     SerializeProfile(candidate, options_.write));
    return candidates_.Write(bytes);
  }

  CommandSearchOptions options_;
  BisectJournal journal_;
  CandidateFiles candidates_;
  SearchOutcome outcome_;
  size_t runs_ = 0;
};

}  // namespace

absl::Status BisectWithCommand(
    const Profile& good, const Profile& bad, CommandSearchOptions options,
    absl::FunctionRef<absl::Status(const SearchOutcome&)> report) {
  ASSIGN_OR_RETURN(const SearchId id,
                   IdentifySearch(good, bad, options.command, options.write,
                                  options.good_format));
  if (options.state_path.empty()) options.state_path = DefaultStatePath(id);
  if (IsAmong(options.state_path, options.protected_files)) {
    return InvalidArgument(
        PrintablePath(options.state_path),
        ": the state would replace this file; give another --state");
  }
  if (options.write.warn) options.write.warn = OncePerKind(options.write.warn);
  CommandSearch search(std::move(options));
  RETURN_IF_ERROR(search.Resume(id));
  return search.Run(good, bad, report);
}

std::vector<std::string> FilesOfCommand(
    const std::vector<std::string>& command) {
  std::vector<std::string> files = command;
  const char* folders = std::getenv("PATH");
  if (folders != nullptr && command[0].find('/') == std::string::npos) {
    for (const absl::string_view folder : absl::StrSplit(folders, ':'))
      files.push_back(Cat(folder, "/", command[0]));
  }
  std::erase_if(files, [](const std::string& file) {
    std::error_code error;
    return !std::filesystem::is_regular_file(file, error);
  });
  return files;
}

}  // namespace slimprof::internal
