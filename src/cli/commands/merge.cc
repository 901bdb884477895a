#include <cstdlib>
#include <optional>
#include <utility>

#include "analysis/supplement.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/common_flags.h"
#include "cli/shared/merge_steps.h"
#include "cli/shared/profile_command.h"
#include "instr/formats/versions.h"
#include "instr/formats/write.h"
#include "instr/ops/replacement.h"
#include "io/readers.h"
#include "slimprof/backends/lazy.h"

namespace slimprof::internal::cli {
namespace {

constexpr const char* kVersionVariable = "SLIMPROF_INDEXED_VERSION";

// `Input` is MergeInput or InstrInput.
template <typename Input>
std::vector<Input> ToInputs(const std::vector<WeightedFile>& files) {
  std::vector<Input> inputs;
  inputs.reserve(files.size());
  for (uint32_t rank = 0; const WeightedFile& file : files) {
    inputs.push_back({file.name, file.weight.numerator});
    inputs.back().weight_divisor = file.weight.denominator;
    inputs.back().same_rank = std::exchange(rank, file.rank) == file.rank;
  }
  return inputs;
}

// Whether a merge of either kind, told to write `format`, may have written the
// file that begins with `start`.
bool StartsLikeResult(std::string_view start, Format format) {
  constexpr std::string_view kIndexedMagic = "\xfflprofi\x81";
  if (format != Format::kText)
    return start.starts_with(kIndexedMagic) || FormatOfContent(start) == format;
  return KindOfContent(start) != FileKind::kUnknown && StartsLikeText(start) &&
         start.find('\0') == std::string_view::npos;
}

class Merge final : public ProfileCommand {
  CommandHelp Help() const override {
    return {
        "FILE...", "Add profiles together, and convert between formats",
        "  slimprof merge -o all.prof runs/\n"
        "  slimprof merge -sparse *.profraw -o coverage.profdata\n"
        "  slimprof merge --weighted-input=3,new.prof old.prof -o old.prof\n"
        "  slimprof merge --normalize --weighted-input=0.5,old.prof new.prof "
        "-o old.prof\n"
        "  slimprof merge --text app.prof | less\n"
        "  slimprof merge --gcc --gcov-version=2 app.prof -o app.gcov\n"};
  }

  void DefineForBoth(Flags& flags) override {
    inputs_.Define(flags);
    step_flags_.DefineRenameAndFilter(flags);
    DefineThresholdFlags(flags, step_flags_.steps.thresholds);
  }

  void DefineForSamples(Flags& flags) override {
    step_flags_.DefineForSamples(flags);
    writer_.DefineFormatFlags(flags);
    flags.Add("recompute-summary", &step_flags_.steps.recompute_summary,
              "Summarise only what trimmed inputs still hold");
  }

  void DefineForInstr(Flags& flags) override {
    // The flags for samples define these too, so `writer_` knows the format.
    flags.AddSwitch("text", &instr_write_.common.text, true, "Write text");
    flags.AddSwitch("binary|extbinary|gcc|compbinary",
                    &instr_write_.common.text, false);
    flags.Add("sparse", &instr_write_.common.sparse,
              "Leave out the functions that never ran");
    flags.Add("indexed-version=N", &version_,
              "4 to 14 (default: for the inputs' compiler)");
    flags.Add("write-prev-version", &instr_write_.keep_vtable_sites);
    flags.Add("keep-vtable-symbols", &instr_.keep_vtable_names,
              "Keep the names of vtables from raw files too");
    flags.Add("optimization-only", &instr_.optimization_only,
              "Allow fractions and --normalize on front-end profiles");
    flags.Add("mix-kinds", &instr_.mix_kinds,
              "Add front-end to IR profiles, and one-byte counters to counts");
    flags.Add("temporal-profile-max-trace-length=N", &instr_.max_trace_length,
              "Cut each trace here (10000)");
    flags.Add("temporal-profile-trace-reservoir-size=N", &instr_.max_traces,
              "Keep a sample of N traces (100)");
    flags.Add("keep-first-traces", &instr_.keep_first_traces,
              "Keep the first ones instead");
    flags.Add("supplement-instr-with-sample=FILE", &samples_file_,
              "Raise cold functions that are busy in FILE");
    flags.Add("suppl-min-size-threshold=N", &supplement_.min_counters,
              "Only those with N counters or more (10)");
    flags.Add("zero-counter-threshold=SHARE", &supplement_.most_zeros,
              "With more zeros, only mark them hot or warm (0.7)");
    flags.Add("instr-prof-cold-threshold=N", &supplement_.cold_count,
              "The count up to which they are cold");
    flags.Add("debuginfod", &debuginfod_);
    flags.Add("profiled-binary=X", &memprof_program_);
    flags.Ignore({"memprof-full-schema", "memprof-random-hotness",
                  "memprof-random-hotness-seed=X", "memprof-version=X"});
  }

  absl::Status Run(const Operands& operands) override {
    // Set if the output is a profile in one of the input directories.
    FileKind kind_of_output = FileKind::kUnknown;
    inputs_.TakeOperands(operands);
    InputFlags listing = inputs_.inputs;
    listing.is_own_output = [&](std::string_view start) {
      kind_of_output = KindOfContent(start);
      return StartsLikeResult(start, writer_.format());
    };
    ASSIGN_OR_RETURN(inputs_.files,
                     ListInputs(listing, output_path(), console().warn()));
    if (inputs_.list_only) return inputs_.PrintFiles();
    const Words paths = PathsOf(inputs_.files);
    ASSIGN_OR_RETURN(const FileKind kind,
                     FindKindOfFiles(paths, operands.flags));
    if (kind_of_output != FileKind::kUnknown && kind_of_output != kind)
      return MemberReplacedError(output_path());
    RETURN_IF_ERROR(step_flags_.ReadFiles({listing.list_file, samples_file_}));
    return kind == FileKind::kSample ? MergeSamples(paths) : MergeInstr(paths);
  }

  absl::Status MergeSamples(const Words& paths) {
    if (!samples_file_.empty()) {
      return InvalidArgument(
          "--supplement-instr-with-sample needs an instrumentation profile as "
          "its input");
    }
    RETURN_IF_ERROR(writer_.CheckWriteFlags());
    std::vector<MergeInput> inputs = ToInputs<MergeInput>(inputs_.files);
    for (MergeInput& input : inputs) {
      input.open = [this, &input](const ReadOptions& options) {
        return Read(input.name, options);
      };
    }
    ASSIGN_OR_RETURN(
        Profile sum,
        step_flags_.AddUp(
            inputs,
            {.skip_bad_inputs = inputs_.failure_mode != FailureMode::kAny,
             .normalize = inputs_.normalize,
             .first_always_wins = inputs_.inputs.llvm_order}));
    return step_flags_.FinishAndWrite(std::move(sum), paths);
  }

  absl::Status MergeInstr(const Words& paths) {
    RETURN_IF_ERROR(CheckInstrFlags());
    RETURN_IF_ERROR(ChooseIndexedVersion());
    RETURN_IF_ERROR(CompleteInstrSettings());
    const bool replaces_input = OutputIsAmong(paths);
    instr::ReplacedInput replaced{output_path()};
    instr::MergeSettings settings = std::move(instr_);
    settings.on_input = [&](const WeightedFile& input,
                            const instr::InstrFile* file) {
      if (replaces_input && IsOutput(input.name)) replaced.Note(file);
    };
    ASSIGN_OR_RETURN(
        const InstrProfile merged,
        MergeInstrProfiles(ToInputs<InstrInput>(inputs_.files),
                           {.failure_mode = inputs_.failure_mode,
                            .threads = threads(),
                            .warn = console().warn(),
                            .progress = console().progress(),
                            .normalize = inputs_.normalize,
                            .first_always_wins = inputs_.inputs.llvm_order,
                            .settings = &settings}));
    const instr::Sum& sum = merged.sum();
    if (step_flags_.filter.given()) {
      step_flags_.filter.Count(sum);
      step_flags_.ReportFilter();
    }
    if (replaces_input)
      RETURN_IF_ERROR(
          instr::CheckInstrReplacement(replaced, sum, settings, instr_write_));
    instr_write_.common.warn = console().warn();
    return WriteResult(replaces_input, [&](Output& output) {
      return instr::Write(sum, output, instr_write_);
    });
  }

  absl::Status CheckInstrFlags() const {
    if (writer_.format() == Format::kGcov ||
        writer_.format() == Format::kCompactBinary) {
      return InvalidArgument(
          "unknown format is specified: an instrumentation profile is written "
          "indexed, or with --text");
    }
    if (debuginfod_) {
      return InvalidArgument(
          "--debuginfod is not supported; give --debug-file-directory, or use "
          "llvm-profdata");
    }
    if (!memprof_program_.empty()) return MemProfProgramError();
    if (!samples_file_.empty() &&
        (inputs_.files.size() != 1 || !inputs_.files[0].weight.is_one())) {
      return InvalidArgument(
          "--supplement-instr-with-sample takes one input, without a weight");
    }
    return instr_write_.common.text ? absl::OkStatus() : RefuseTerminal();
  }

  absl::Status ChooseIndexedVersion() {
    const char* source = "--indexed-version";
    const char* const variable = std::getenv(kVersionVariable);
    if (!version_ && instr_write_.keep_vtable_sites)
      version_ = instr::kBitmapsVersion;
    if (!version_ && variable != nullptr && *variable != '\0') {
      source = kVersionVariable;
      RETURN_IF_ERROR(WithPrefix(source, ParseValue(variable, version_)));
    }
    instr_write_.common.indexed_version = version_.value_or(0);
    return version_ ? WithPrefix(source, instr::CheckIndexedVersion(*version_))
                    : absl::OkStatus();
  }

  absl::Status CompleteInstrSettings() {
    ASSIGN_OR_RETURN(instr_.correlation, correlation());
    instr_.open = [this](const std::string& path) { return OpenInput(path); };
    instr_.renames = std::move(step_flags_.steps.renames);
    if (const std::optional<int> release = llvm_release())
      instr_.default_version = instr::IndexedVersionOfLlvm(*release);
    if (!samples_file_.empty()) {
      instr_.edit = [this](instr::Sum& sum) -> absl::Status {
        ASSIGN_OR_RETURN(
            const Profile samples,
            ReadProfile(samples_file_, LazyBackend(),
                        {.threads = threads(), .warn = console().warn()}));
        return Supplement(sum, samples, supplement_,
                          step_flags_.steps.thresholds, console().warn());
      };
    }
    if (!step_flags_.filter.given()) return absl::OkStatus();
    instr_.is_dropped =
        instr_write_.is_dropped = [this](std::string_view name) {
          return !step_flags_.filter.Keeps(name);
        };
    return step_flags_.filter.Compile();
  }

  InputListFlags inputs_;
  SampleWriter writer_{*this};
  MergeStepFlags step_flags_{*this, writer_};

  instr::MergeSettings instr_;
  instr::WriteSettings instr_write_;
  std::optional<uint32_t> version_;
  std::string samples_file_;
  SupplementRule supplement_;
  // These two flags are refused.
  bool debuginfod_ = false;
  std::string memprof_program_;
};

}  // namespace

std::unique_ptr<Command> MakeMerge() { return std::make_unique<Merge>(); }

}  // namespace slimprof::internal::cli
