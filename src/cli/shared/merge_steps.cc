#include "cli/shared/merge_steps.h"

#include <utility>

#include "analysis/pattern.h"
#include "base/errors.h"
#include "base/histogram.h"
#include "file/lists.h"
#include "io/decimal_guids.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/trim.h"

namespace slimprof::internal::cli {

void MergingCommand::DefineMergeSteps(Flags& flags) {
  flags.Add("r|remapping-file=FILE", &renames_file_,
            "Rename by lines of OLD NEW");
  filter_.Define(flags);
  flags.Add("prof-sym-list=FILE", &symbols_file_,
            "Add to the symbol list, a name a line");
  flags.Add("drop-profile-symbol-list", &drop_symbols_,
            "Drop the inputs' symbol lists");
  flags.Add("gen-partial-profile", &partial_,
            "Mark as partial (default: if all inputs are)");
  flags.Add("sample-trim-cold-context", &cold_.trim,
            "Drop cold contexts or functions");
  flags.Add("sample-merge-cold-context", &cold_.merge,
            "Shorten cold contexts and add them up");
  flags.Add("sample-frame-depth-for-cold-context=N", &cold_.frames,
            "Frames that a cold context keeps (1)");
  flags.AddChoice("convert-sample-profile-layout=nest|flat", &layout_,
                  {Layout::kNest, Layout::kFlat},
                  "Turn contexts into inlinees, or flatten");
  flags.Add("generate-merged-base-profiles", &duplicate_into_base_,
            "With nest, add inlinees to their functions too");
  flags.Add(
      "scale=FACTOR",
      [this](std::string_view text) {
        ASSIGN_OR_RETURN(scale_, Factor::Parse(text));
        return absl::OkStatus();
      },
      "Multiply every count, as by 0.05; none becomes 0");
  thresholds_.Define(flags);
}

absl::Status MergingCommand::CheckMergeFlags(Words lists) {
  lists.insert(lists.end(), {renames_file_, symbols_file_});
  RETURN_IF_ERROR(ProtectFrom("profile", lists));
  RETURN_IF_ERROR(ProtectFrom("profile", filter_.files()));
  RETURN_IF_ERROR(filter_.ReadLists());
  write_options().contextless_summary = thresholds_.contextless;
  return CheckWriteFlags();
}

absl::Status MergingCommand::ReshapeAndWrite(Profile profile,
                                             const Words& inputs) {
  RETURN_IF_ERROR(CheckPassApplied(profile));
  RETURN_IF_ERROR(Reshape(profile));
  RETURN_IF_ERROR(Filter(profile));
  RETURN_IF_ERROR(SetProperties(profile));
  if (scale_) {
    ASSIGN_OR_RETURN(profile,
                     Scale(profile, *scale_, {threads(), console().warn()}));
  }
  return Write(profile, inputs);
}

absl::StatusOr<Profile> MergingCommand::AddUp(
    const std::vector<MergeInput>& inputs, const MergeFlags& flags) {
  MergeOptions options{
      .read = read_options(),
      .skip_bad_inputs = flags.failure_mode != FailureMode::kAny,
      .threads = threads(),
      .warn = console().warn(),
      .progress = console().progress(),
      .normalize = flags.normalize,
      .first_always_wins = flags.inputs.llvm_order};
  if (!renames_file_.empty()) {
    ASSIGN_OR_RETURN(renames_, ReadRenames(renames_file_, console().warn()));
  }
  const bool hashed = write_options().use_md5 == true ||
                      write_options().format == Format::kCompactBinary;
  const auto spelling = [hashed](std::string_view name) -> NameRef {
    const std::optional<Guid> guid = ParseGuid(name);
    return guid && hashed ? NameRef(*guid) : NameRef(name);
  };
  if (hashed || !renames_.empty()) {
    options.rename = [&](std::string_view name) -> std::optional<NameRef> {
      const auto rule = renames_.find(ToAbsl(name));
      if (rule != renames_.end()) return spelling(rule->second);
      return spelling(name).has_text() ? std::nullopt
                                       : std::optional(spelling(name));
    };
  }
  // A rule finds a GUID by the name that it stands for, or by its digits.
  HashMap<Guid, NameRef> by_guid;
  for (const auto& [from, to] : renames_) {
    const std::optional<Guid> digits = ParseGuid(from);
    const std::optional<Guid> new_digits = ParseGuid(to);
    const NameRef name = new_digits ? NameRef(*new_digits) : NameRef(to);
    if (digits) {
      by_guid.try_emplace(*digits, name).first->second = name;
    } else {
      by_guid.try_emplace(GuidOf(from), name);
    }
  }
  options.rename_guid = [&](Guid guid) {
    const auto rule = by_guid.find(guid);
    return rule == by_guid.end() ? std::nullopt : std::optional(rule->second);
  };
  if (!options.rename) options.rename_guid = nullptr;
  return MergeProfiles(inputs, LazyBackend(), options);
}

absl::Status MergingCommand::Reshape(Profile& profile) {
  const LayoutOptions options{.threads = threads(), .warn = console().warn()};
  if (cold_.trim || (cold_.merge && profile.flags().context_sensitive)) {
    ASSIGN_OR_RETURN(const Summary summary,
                     profile.GetSummary({.contextless = thresholds_.contextless,
                                         .threads = threads()}));
    ASSIGN_OR_RETURN(
        cold_.threshold,
        ThresholdAt(summary, thresholds_.cold_cutoff, thresholds_.cold_count));
    ASSIGN_OR_RETURN(profile, ReduceColdContexts(profile, cold_, options));
  }
  if (layout_ == Layout::kFlat) {
    ASSIGN_OR_RETURN(profile, Flatten(profile, options));
  } else if (layout_ == Layout::kNest && profile.flags().context_sensitive) {
    ASSIGN_OR_RETURN(profile, Nest(profile, duplicate_into_base_, options));
  }
  return absl::OkStatus();
}

absl::Status MergingCommand::Filter(Profile& profile) {
  if (!filter_.given()) return absl::OkStatus();
  RETURN_IF_ERROR(filter_.CompilePatterns(
      [&](const std::string& text) -> absl::StatusOr<FilterFlags::Matcher> {
        ASSIGN_OR_RETURN(const Pattern pattern, Pattern::Compile(text));
        RETURN_IF_ERROR(pattern.CheckFits(profile));
        return FilterFlags::Matcher([pattern](std::string_view key) {
          return pattern.Matches(std::string(key));
        });
      }));
  const auto wanted = [this](const std::string& key) {
    return filter_.Count(key, FunctionOfContext(key));
  };
  ASSIGN_OR_RETURN(profile, FilterFunctions(profile, wanted, threads()));
  filter_.Report(console());
  return absl::OkStatus();
}

absl::Status MergingCommand::SetProperties(Profile& profile) {
  ProfileFlags flags = profile.flags();
  if (partial_)
    flags.partial = *partial_ && NeedsExtended("--gen-partial-profile");
  RETURN_IF_ERROR(profile.SetFlags(flags));
  if (drop_symbols_) profile.ClearSymbols();
  if (symbols_file_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto lines, ReadList(symbols_file_, Comments::kNone));
  std::vector<std::string_view> symbols;
  symbols.reserve(lines.size());
  for (const ListLine& line : lines) {
    const auto rule = renames_.find(line.text);
    symbols.emplace_back(rule == renames_.end() ? line.text : rule->second);
  }
  return profile.AddSymbols(symbols);
}

}  // namespace slimprof::internal::cli
