#include "cli/shared/merge_steps.h"

#include <utility>

#include "analysis/search/pattern.h"
#include "base/errors.h"
#include "cli/shared/common_flags.h"
#include "ops/merge/rename.h"
#include "slimprof/backends/lazy.h"

namespace slimprof::internal::cli {

void MergeStepFlags::DefineRenameAndFilter(Flags& flags) {
  flags.Add("r|remapping-file=FILE", &renames_file,
            "Rename by lines of OLD NEW");
  flags.Add("function=REGEX", &filter.keep,
            "Keep only the functions that match");
  flags.Add("no-function=REGEX", &filter.drop, "Drop the functions that match");
  DefineFunctionLists(flags, filter.lists);
}

void MergeStepFlags::DefineForSamples(Flags& flags) {
  using Layout = MergeSteps::Layout;
  flags.Add("prof-sym-list=FILE", &steps.symbols_file,
            "Add to the symbol list, a name a line");
  flags.Add("drop-profile-symbol-list", &steps.drop_symbols,
            "Drop the inputs' symbol lists");
  flags.Add("gen-partial-profile", &steps.partial,
            "Mark as partial (default: if all inputs are)");
  flags.Add("sample-trim-cold-context", &steps.cold.trim,
            "Drop cold contexts or functions");
  flags.Add("sample-merge-cold-context", &steps.cold.merge,
            "Shorten cold contexts and add them up");
  flags.Add("sample-frame-depth-for-cold-context=N", &steps.cold.frames,
            "Frames that a cold context keeps (1)");
  flags.AddChoice("convert-sample-profile-layout=nest|flat", &steps.layout,
                  {Layout::kNest, Layout::kFlat},
                  "Turn contexts into inlinees, or flatten");
  flags.Add("generate-merged-base-profiles", &steps.duplicate_into_base,
            "With nest, add inlinees to their functions too");
  flags.Add(
      "scale=FACTOR",
      [this](std::string_view text) {
        ASSIGN_OR_RETURN(steps.scale, Factor::Parse(text));
        return absl::OkStatus();
      },
      "Multiply every count, as by 0.05; none becomes 0");
}

absl::Status MergeStepFlags::ReadFiles(Words other_files) {
  other_files.insert(other_files.end(), {renames_file, steps.symbols_file});
  RETURN_IF_ERROR(command_.ProtectFrom("profile", other_files));
  RETURN_IF_ERROR(command_.ProtectFrom("profile", filter.lists.keep.files));
  RETURN_IF_ERROR(command_.ProtectFrom("profile", filter.lists.drop.files));
  RETURN_IF_ERROR(filter.lists.Read());
  if (renames_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(steps.renames,
                   ReadRenames(renames_file, command_.console().warn()));
  return absl::OkStatus();
}

// There is no warning for --no-function-list, which may well name only
// functions that never ran.
void MergeStepFlags::ReportFilter() {
  Console& console = command_.console();
  const MergeFilter::Report& report = filter.report();
  if (!filter.keep.empty() && !report.keep_matched)
    console.Warn("--function: no name matches ", Quote(filter.keep));
  if (!filter.drop.empty() && !report.drop_matched)
    console.Warn("--no-function: no name matches ", Quote(filter.drop));
  if (filter.lists.keep.given() && !report.keep_list_matched)
    console.Warn("--function-list: the profile has none of these functions");
  console.Note(report.filtered, " of ", report.functions,
               " functions in the original profile are filtered.");
}

absl::StatusOr<Profile> MergeStepFlags::AddUp(
    const std::vector<MergeInput>& inputs, MergeOptions options) {
  options.read = command_.read_options();
  options.threads = command_.threads();
  options.warn = command_.console().warn();
  options.progress = command_.console().progress();
  const WriteOptions& write = writer_.options();
  const bool hashed =
      write.use_md5 == true || write.format == Format::kCompactBinary;
  RenameByRules(steps.renames, hashed, options);
  return MergeProfiles(inputs, LazyBackend(), options);
}

absl::Status MergeStepFlags::FinishAndWrite(Profile profile,
                                            const Words& inputs) {
  RETURN_IF_ERROR(command_.CheckPassApplied(profile));
  writer_.options().contextless_summary = steps.thresholds.contextless;
  if (steps.partial == true)
    steps.partial = writer_.NeedsExtended("--gen-partial-profile");
  if (filter.given()) {
    steps.filter = [this](const Profile& all) {
      absl::StatusOr<Profile> kept = filter.Apply(all, command_.threads());
      if (kept.ok()) ReportFilter();
      return kept;
    };
  }
  ASSIGN_OR_RETURN(
      const Profile result,
      ApplyMergeSteps(std::move(profile), steps,
                      {command_.threads(), command_.console().warn()}));
  return writer_.Write(result, inputs);
}

}  // namespace slimprof::internal::cli
