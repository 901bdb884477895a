#include "slimprof/bisect.h"

#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "cli/bisect_journal.h"
#include "cli/bisect_runner.h"
#include "cli/printer.h"
#include "cli/writing_command.h"

namespace slimprof::cli {
namespace {

class BisectCommand final : public WritingCommand {
  CommandHelp Help() const override {
    return {"GOOD BAD -- COMMAND [ARGUMENT...]",
            "Find the functions whose profile makes a command fail",
            "  slimprof bisect old.prof new.prof -- ./build-and-test.sh\n"
            "  slimprof bisect old.prof new.prof -- make check PROFILE={}\n"
            "\nThe candidate's path replaces {}, or else comes last. COMMAND "
            "exits with 0 for\n"
            "good, 125 to skip, 128 or more to stop, and anything else for "
            "bad. The same\n"
            "command line resumes an interrupted search.\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("state=FILE", &state_path_,
              "Where verdicts are kept (default: slimprof-bisect-ID)");
    DefineFormatFlags(flags);
  }

  absl::Status Run(const Operands& operands) override {
    if (operands.before_dashes != 2 || operands.words.size() < 3) {
      return absl::InvalidArgumentError(
          "expected GOOD BAD -- COMMAND; see slimprof bisect --help");
    }
    const Words paths(operands.words.begin(), operands.words.begin() + 2);
    command_.assign(operands.words.begin() + 2, operands.words.end());
    RETURN_IF_ERROR(ExpectOperands(paths, 2));
    CheckFormatFlags();
    ASSIGN_OR_RETURN(const Profile good, Open(paths[0]));
    ASSIGN_OR_RETURN(const Profile bad, Open(paths[1]));
    ASSIGN_OR_RETURN(auto output, OpenReport(paths));
    ASSIGN_OR_RETURN(const std::string search, Identify(good, bad));
    if (state_path_.empty()) state_path_ = "slimprof-bisect-" + search;
    ASSIGN_OR_RETURN(journal_, BisectJournal::Open(state_path_, search));
    if (journal_.size() != 0)
      console().Note(
          absl::StrCat("Resuming after ", journal_.size(), " steps."));

    const absl::StatusOr<Bisection> result =
        Bisect(good, bad, [this](const Profile& candidate, size_t from_bad) {
          return Step(candidate, from_bad);
        });
    if (stopped_ && journal_.size() != 0) {
      console().Note("The same command line resumes from " +
                     internal::PrintablePath(state_path_) + ".");
    } else if (!result.ok()) {
      journal_.Remove();  // Verdicts on a wrong setup must not be repeated.
    }
    RETURN_IF_ERROR(result.status());
    Printer out(std::move(output), true);
    Print(out, *result);
    RETURN_IF_ERROR(out.Commit());
    journal_.Remove();
    return absl::OkStatus();
  }

  // Changes if the command, the candidates' format or either profile does.
  absl::StatusOr<std::string> Identify(const Profile& good,
                                       const Profile& bad) {
    std::string parts = absl::StrCat(static_cast<int>(write_options().format));
    for (const Profile* profile : {&good, &bad}) {
      ASSIGN_OR_RETURN(const std::string bytes,
                       SerializeProfile(*profile, {.threads = threads()}));
      absl::StrAppend(&parts, " ", static_cast<uint64_t>(GuidOf(bytes)));
    }
    for (const std::string& word : command_)
      absl::StrAppend(&parts, " ", word.size(), ":", word);
    return absl::StrFormat("%016x", static_cast<uint64_t>(GuidOf(parts)));
  }

  absl::StatusOr<Verdict> Step(const Profile& candidate, size_t from_bad) {
    if (steps_++ < journal_.size()) return journal_[steps_ - 1];
    stopped_ = true;
    std::error_code error;
    const std::string path =
        std::filesystem::absolute(state_path_ + ".prof", error);
    const absl::Cleanup remove = [&] { std::filesystem::remove(path, error); };
    RETURN_IF_ERROR(WriteProfile(candidate, path, write_options()));
    RETURN_IF_ERROR(console().CheckStrict());
    console().HideProgress();
    ASSIGN_OR_RETURN(const Verdict verdict, RunJudge(command_, path));
    RETURN_IF_ERROR(journal_.Append(verdict));
    console().Note(absl::StrCat(
        "Step ", steps_, ", with ", from_bad,
        " functions from the bad profile: ", BisectJournal::Word(verdict)));
    stopped_ = false;
    return verdict;
  }

  void Print(Printer& out, const Bisection& result) const {
    out.Put(result.differing_functions, " functions differ; ", steps_,
            " steps.\n");
    for (const Culprits& cause : result.causes) {
      out.Put(!cause.minimal ? "Some of these fail (skips hide which):\n"
              : cause.functions.size() == 1
                  ? "This function fails alone:\n"
                  : "These functions fail together:\n");
      for (const std::string& function : cause.functions)
        out.Put("  ", Visible(function), "\n");
    }
    if (!result.complete)
      out.Put("There may be more: the last test was skipped.\n");
  }

  Words command_;
  std::string state_path_;
  BisectJournal journal_;
  size_t steps_ = 0;
  bool stopped_ = false;  // By an error in a step.
};

}  // namespace

std::unique_ptr<Command> MakeBisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace slimprof::cli
