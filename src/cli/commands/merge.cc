#include "slimprof/merge.h"

#include "base/errors.h"
#include "base/histogram.h"
#include "cli/commands/commands.h"
#include "cli/framework/merge_flags.h"
#include "cli/samples/pattern.h"
#include "cli/samples/sample_command.h"
#include "cli/samples/writing_command.h"
#include "file/lists.h"
#include "file/merge_inputs.h"
#include "io/decimal_guids.h"
#include "ops/scale.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/layout.h"
#include "slimprof/trim.h"

namespace slimprof::internal::cli {
namespace {

class Merge final : public WritingCommand {
 public:
  explicit Merge(const MergeFlags& inputs) : merge_(inputs) {}

 private:
  enum class Layout : uint8_t { kKeep, kNest, kFlat };

  CommandHelp Help() const override {
    return {
        "FILE...", "Add profiles together, and convert between formats",
        "  slimprof merge -o all.prof runs/\n"
        "  slimprof merge -sparse *.profraw -o coverage.profdata\n"
        "  slimprof merge --weighted-input=3,new.prof old.prof -o old.prof\n"
        "  slimprof merge --text app.prof | less\n"
        "  slimprof merge --gcc --gcov-version=2 app.prof -o app.gcov\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("r|remapping-file=FILE", &renames_file_,
              "Rename by lines of OLD NEW");
    flags.Add("function=REGEX", &keep_, "Keep only the functions that match");
    flags.Add("no-function=REGEX", &drop_, "Drop the functions that match");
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
    DefineFormatFlags(flags);
    thresholds_.Define(flags);
    flags.Add("supplement-instr-with-sample=FILE", &supplement_);
  }

  absl::Status Run(const Operands& /*operands*/) override {
    if (supplement_) {
      return InvalidArgument(
          "--supplement-instr-with-sample needs an instrumentation profile as "
          "its input");
    }
    std::vector<MergeInput> inputs;
    inputs.reserve(merge_.files.size());
    for (const WeightedFile& file : merge_.files) {
      inputs.push_back(
          {file.name, file.weight, [this, &file](const ReadOptions& options) {
             return Read(file.name, options);
           }});
    }
    RETURN_IF_ERROR(ProtectFrom(
        "profile", {merge_.inputs.list_file, renames_file_, symbols_file_}));
    RETURN_IF_ERROR(CheckWriteFlags());
    write_options().contextless_summary = thresholds_.contextless;
    ASSIGN_OR_RETURN(Profile profile, AddUp(inputs));
    RETURN_IF_ERROR(CheckPassApplied(profile));
    RETURN_IF_ERROR(Reshape(profile));
    RETURN_IF_ERROR(Filter(profile));
    RETURN_IF_ERROR(SetProperties(profile));
    if (scale_) {
      ASSIGN_OR_RETURN(profile,
                       Scale(profile, *scale_, {threads(), console().warn()}));
    }
    Words paths;
    for (const MergeInput& input : inputs) paths.push_back(input.name);
    return Write(profile, paths);
  }

  absl::StatusOr<Profile> AddUp(const std::vector<MergeInput>& inputs) {
    MergeOptions options{
        .read = read_options(),
        .skip_bad_inputs = merge_.failure_mode != FailureMode::kAny,
        .threads = threads(),
        .warn = console().warn(),
        .progress = console().progress()};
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
    absl::flat_hash_map<Guid, NameRef> by_guid;
    for (const auto& [from, to] : renames_) {
      const std::optional<Guid> digits = ParseGuid(from);
      const std::optional<Guid> new_digits = ParseGuid(to);
      const NameRef name = new_digits ? NameRef(*new_digits) : NameRef(to);
      if (digits) {
        by_guid.insert_or_assign(*digits, name);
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

  absl::Status Reshape(Profile& profile) {
    const LayoutOptions options{.threads = threads(), .warn = console().warn()};
    if (cold_.trim || (cold_.merge && profile.flags().context_sensitive)) {
      ASSIGN_OR_RETURN(
          const Summary summary,
          profile.GetSummary(
              {.contextless = thresholds_.contextless, .threads = threads()}));
      ASSIGN_OR_RETURN(cold_.threshold,
                       ThresholdAt(summary, thresholds_.cold_cutoff,
                                   thresholds_.cold_count));
      ASSIGN_OR_RETURN(profile, ReduceColdContexts(profile, cold_, options));
    }
    if (layout_ == Layout::kFlat) {
      ASSIGN_OR_RETURN(profile, Flatten(profile, options));
    } else if (layout_ == Layout::kNest && profile.flags().context_sensitive) {
      ASSIGN_OR_RETURN(profile, Nest(profile, duplicate_into_base_, options));
    }
    return absl::OkStatus();
  }

  absl::Status Filter(Profile& profile) {
    if (keep_.empty() && drop_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Pattern keep, Pattern::Compile(keep_));
    ASSIGN_OR_RETURN(const Pattern drop, Pattern::Compile(drop_));
    RETURN_IF_ERROR(keep.CheckFits(profile));
    RETURN_IF_ERROR(drop.CheckFits(profile));
    const size_t before = profile.size();
    bool any_kept = keep_.empty();
    bool any_dropped = drop_.empty();
    const auto wanted = [&](const std::string& key) {
      const bool kept = keep_.empty() || keep.Matches(key);
      const bool dropped = !drop_.empty() && drop.Matches(key);
      any_kept |= kept;
      any_dropped |= dropped;
      return kept && !dropped;
    };
    ASSIGN_OR_RETURN(profile, FilterFunctions(profile, wanted, threads()));
    if (!any_kept) console().Warn("--function: no name matches ", Quote(keep_));
    if (!any_dropped)
      console().Warn("--no-function: no name matches ", Quote(drop_));
    console().Note(before - profile.size(), " of ", before,
                   " functions in the original profile are filtered.");
    return absl::OkStatus();
  }

  absl::Status SetProperties(Profile& profile) {
    ProfileFlags flags = profile.flags();
    if (partial_)
      flags.partial = *partial_ && NeedsExtended("--gen-partial-profile");
    RETURN_IF_ERROR(profile.SetFlags(flags));
    if (drop_symbols_) profile.ClearSymbols();
    if (symbols_file_.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto lines,
                     ReadList(symbols_file_, Comments::kNone));
    std::vector<std::string_view> symbols;
    symbols.reserve(lines.size());
    for (const ListLine& line : lines) {
      const auto rule = renames_.find(line.text);
      symbols.emplace_back(rule == renames_.end() ? line.text : rule->second);
    }
    return profile.AddSymbols(symbols);
  }

  const MergeFlags& merge_;
  std::optional<std::string> supplement_;
  std::string renames_file_;
  Renames renames_;
  std::string keep_;
  std::string drop_;
  std::string symbols_file_;
  bool drop_symbols_ = false;
  std::optional<bool> partial_;
  std::optional<Factor> scale_;
  ColdContextRule cold_;
  Layout layout_ = Layout::kKeep;
  bool duplicate_into_base_ = false;
  ThresholdFlags thresholds_;
};

}  // namespace

std::unique_ptr<Command> MakeSampleMerge(const MergeFlags& inputs) {
  return std::make_unique<Merge>(inputs);
}

}  // namespace slimprof::internal::cli
