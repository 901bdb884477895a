#include "slimprof/trim.h"

#include "absl/strings/str_format.h"
#include "analysis/search/pattern.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/framework/printer.h"
#include "cli/shared/sample_writer.h"
#include "cli/shared/share_flag.h"
#include "ops/trim.h"
#include "slimprof/layout.h"

namespace slimprof::internal::cli {
namespace {

class Trim final : public SampleCommand {
  CommandHelp Help() const override {
    return {
        "FILE", "Make a profile smaller",
        "  slimprof trim --top=20000 app.prof -o small.prof\n"
        "  slimprof trim --share=99.9% --max-targets=3 app.prof -o small.prof\n"
        "  slimprof trim --remove='^__asan_' --drop-identical=100 app.prof -o "
        "app.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("top=N", &trim_.top, "Keep the N hottest functions");
    AddShareFlag(flags, "share=P%", &trim_.share,
                 "Keep the hottest that hold P% of the samples");
    flags.Add("max-targets=N", &trim_.max_call_targets,
              "Keep N call targets on a line");
    flags.Add("drop-targets", &drop_targets_, "Keep none");
    flags.Add("max-inlinees=N", &trim_.max_inlinees,
              "Keep N inlinees on a line");
    flags.Add("max-inline-depth=N", &trim_.max_inline_depth,
              "Drop the inlinees below depth N");
    flags.Add(
        "remove=REGEX",
        [this](std::string_view text) { return AddPattern(text); },
        "Remove these names everywhere; may repeat");
    flags.Add("drop-identical=N", &trim_.identical_bodies,
              "Drop groups of N or more identical bodies");
    flags.Add("collapse-recursion=N", &max_cycle_,
              "Collapse cycles of up to N frames in contexts");
    flags.Add("max-context-depth=N", &max_frames_,
              "Keep the last N frames of each context");
    writer_.DefineFormatFlags(flags);
  }

  absl::Status AddPattern(std::string_view text) {
    if (text.empty())
      return InvalidArgument("an empty pattern would remove everything");
    ASSIGN_OR_RETURN(Pattern pattern, Pattern::Compile(std::string(text)));
    removals_.push_back({std::string(text), std::move(pattern)});
    trim_.remove = [this](const std::string& name) {
      bool removed = false;
      for (Removal& removal : removals_) {
        if (removal.pattern.Matches(name)) removed = removal.matched = true;
      }
      return removed;
    };
    return absl::OkStatus();
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(ExpectOperands(operands.words, 1));
    FileInfo file;
    ASSIGN_OR_RETURN(Profile profile, Open(operands.words[0], &file));
    writer_.KeepFormatOf(file);
    RETURN_IF_ERROR(writer_.CheckWriteFlags());
    for (const Removal& removal : removals_) {
      RETURN_IF_ERROR(removal.pattern.CheckCanMatch(profile));
    }
    const size_t contexts = profile.size();
    RETURN_IF_ERROR(ShortenContexts(profile));
    if (drop_targets_) trim_.max_call_targets = 0;
    trim_.threads = threads();
    ASSIGN_OR_RETURN(Trimmed trimmed, TrimProfile(profile, trim_));
    for (const Removal& removal : removals_) {
      if (removal.matched) continue;
      console().Warn("--remove: no name matches ", Quote(removal.text));
    }
    if (writer_.options().size_limit != 0)
      RETURN_IF_ERROR(TrimToSizeLimit(trimmed, writer_.options()));
    RETURN_IF_ERROR(writer_.Write(trimmed.profile, operands.words));
    if (profile.size() != contexts) {
      console().Note("Shortening joined ", contexts, " contexts into ",
                     profile.size(), ".");
    }
    Report(trimmed);
    return absl::OkStatus();
  }

  absl::Status ShortenContexts(Profile& profile) {
    const LayoutOptions options{.threads = threads(), .warn = console().warn()};
    if ((max_cycle_ || max_frames_) && !profile.flags().context_sensitive) {
      console().Warn(
          "the flags for contexts are ignored: the profile has none");
      return absl::OkStatus();
    }
    if (max_cycle_) {
      ASSIGN_OR_RETURN(profile,
                       CollapseRecursion(profile, *max_cycle_, options));
    }
    if (max_frames_) {
      ASSIGN_OR_RETURN(profile,
                       LimitContextDepth(profile, *max_frames_, options));
    }
    return absl::OkStatus();
  }

  void Report(const Trimmed& trimmed) {
    console().Note(absl::StrFormat("%-13s %14s %14s %14s", "", "Before",
                                   "After", "Removed"));
    for (const auto& [label, field] :
         {std::pair("Functions", &Census::functions),
          {"Inlinees", &Census::inlinees},
          {"Call targets", &Census::call_targets},
          {"Samples", &Census::samples}}) {
      const uint64_t before = trimmed.before.*field;
      const uint64_t after = trimmed.after.*field;
      console().Note(absl::StrFormat("%-13s %14d %14d %14d %8s", label, before,
                                     after, before - after,
                                     Percent(Share(before - after, before))));
    }
    console().Note("Functions removed: ", trimmed.identical_functions,
                   " identical, ", trimmed.named_functions, " by name, ",
                   trimmed.cold_functions, " cold.");
  }

  struct Removal {
    std::string text;
    Pattern pattern;
    bool matched = false;
  };

  SampleWriter writer_{*this};
  TrimOptions trim_;
  bool drop_targets_ = false;
  std::vector<Removal> removals_;
  std::optional<uint64_t> max_cycle_;
  std::optional<uint64_t> max_frames_;
};

}  // namespace

std::unique_ptr<Command> MakeTrim() { return std::make_unique<Trim>(); }

}  // namespace slimprof::internal::cli
