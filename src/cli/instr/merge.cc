#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/errors.h"
#include "analysis/function_filter.h"
#include "cli/instr/commands.h"
#include "cli/instr/instr_command.h"
#include "analysis/supplement.h"
#include "instr/formats/versions.h"
#include "instr/formats/write.h"
#include "instr/ops/replacement.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/read.h"

namespace slimprof::internal::cli {
namespace {

constexpr const char* kVersionVariable = "SLIMPROF_INDEXED_VERSION";

class Merge final : public InstrCommand {
 public:
  explicit Merge(const MergeFlags& inputs)
      : InstrCommand("FILE..."), inputs_(inputs) {}

 private:
  enum class Format : uint8_t { kIndexed, kText, kOther };

  void Define(Flags& flags) override {
    flags.Add("r|remapping-file=FILE", &renames_file_,
              "Rename by lines of OLD NEW");
    filter_.Define(flags);
    flags.AddSwitch("text", &format_, Format::kText, "Write text");
    flags.AddSwitch("binary|extbinary", &format_, Format::kIndexed);
    flags.AddSwitch("gcc|compbinary", &format_, Format::kOther);
    flags.Add("sparse", &write_.common.sparse,
              "Leave out the functions that never ran");
    flags.Add("indexed-version=N", &version_,
              "4 to 14 (default: for the inputs' compiler)");
    flags.Add("write-prev-version", &write_.keep_vtable_sites);
    flags.Add("keep-vtable-symbols", &keep_vtable_names_,
              "Keep the names of vtables from raw files too");
    flags.Add("optimization-only", &optimization_only_,
              "Allow fractions and --normalize on front-end profiles");
    flags.Add("mix-kinds", &mix_kinds_,
              "Add front-end to IR profiles, and one-byte counters to counts");
    flags.Add("temporal-profile-max-trace-length=N", &max_trace_length_,
              "Cut each trace here (10000)");
    flags.Add("temporal-profile-trace-reservoir-size=N", &max_traces_,
              "Keep a sample of N traces (100)");
    flags.Add("keep-first-traces", &keep_first_traces_,
              "Keep the first ones instead");
    flags.Add("supplement-instr-with-sample=FILE", &samples_file_,
              "Raise cold functions that are busy in FILE");
    flags.Add("suppl-min-size-threshold=N", &rule_.min_counters,
              "Only those with N counters or more (10)");
    flags.Add("zero-counter-threshold=SHARE", &rule_.most_zeros,
              "With more zeros, only mark them hot or warm (0.7)");
    flags.Add("instr-prof-cold-threshold=N", &rule_.cold_count,
              "The count up to which they are cold");
    rule_.thresholds.Define(flags);
    flags.Add("debuginfod", &debuginfod_);
    flags.Add("profiled-binary=X", &memprof_program_);
    flags.Ignore({"memprof-full-schema", "memprof-random-hotness",
                  "memprof-random-hotness-seed=X", "memprof-version=X"});
  }

  absl::Status CheckShared() const override {
    if (format_ == Format::kOther) {
      return InvalidArgument(
          "unknown format is specified: an instrumentation profile is written "
          "indexed, or with --text");
    }
    if (debuginfod_) {
      return InvalidArgument(
          "--debuginfod is not supported; give --debug-file-directory, or use "
          "llvm-profdata");
    }
    if (memprof_program_.empty()) return absl::OkStatus();
    return InvalidArgument(
        "--profiled-binary is for MemProf, which is not supported; use "
        "llvm-profdata");
  }

  absl::Status Run(const Operands& /*operands*/) override {
    RETURN_IF_ERROR(ProtectFrom(
        "profile", {inputs_.inputs.list_file, renames_file_, samples_file_}));
    RETURN_IF_ERROR(ProtectFrom("profile", filter_.files()));
    RETURN_IF_ERROR(ChooseFormat());
    ASSIGN_OR_RETURN(instr::MergeSettings settings, MakeSettings());
    const bool replaces_input = std::ranges::any_of(
        inputs_.files,
        [this](const WeightedFile& file) { return IsOutput(file.name); });
    instr::ReplacedInput replaced{output_path()};
    settings.on_input = [&](const WeightedFile& input,
                            const instr::InstrFile* file) {
      if (replaces_input && IsOutput(input.name)) replaced.Note(file);
    };
    settings.edit = [this](instr::Sum& sum) -> absl::Status {
      if (samples_file_.empty()) return absl::OkStatus();
      ASSIGN_OR_RETURN(
          const Profile samples,
          ReadProfile(samples_file_, LazyBackend(),
                      {.threads = threads(), .warn = console().warn()}));
      return Supplement(sum, samples, rule_, console().warn());
    };
    std::vector<InstrInput> inputs;
    for (uint32_t rank = 0; const WeightedFile& file : inputs_.files) {
      inputs.push_back({file.name, file.weight.numerator,
                        file.weight.denominator,
                        std::exchange(rank, file.rank) == file.rank});
    }
    InstrMergeOptions options = settings.common;
    options.first_always_wins = inputs_.inputs.llvm_order;
    options.settings = &settings;
    ASSIGN_OR_RETURN(const InstrProfile merged,
                     MergeInstrProfiles(inputs, options));
    const instr::Sum* const sum = &merged.sum();
    if (filter_.given()) ReportFilters(*sum);
    if (replaces_input)
      RETURN_IF_ERROR(
          instr::CheckInstrReplacement(replaced, *sum, settings, write_));
    ASSIGN_OR_RETURN(std::unique_ptr<Output> output,
                     OpenResult({.may_copy_in_place = !replaces_input}));
    if (!result_is_terminal()) {
      RETURN_IF_ERROR(instr::Write(*sum, *output, write_));
      return output->Commit();
    }
    StringOutput text;
    RETURN_IF_ERROR(instr::Write(*sum, text, write_));
    Printer printer(std::move(output), true);
    printer.PutVisibleLines(text.bytes());
    return printer.Commit();
  }

  absl::Status ChooseFormat() {
    InstrWriteOptions& options = write_.common;
    options.text = format_ == Format::kText;
    options.warn = console().warn();
    if (!options.text && result_is_terminal()) {
      return InvalidArgument(
          "a binary profile would go to the terminal; use -o FILE");
    }
    const char* source = "--indexed-version";
    const char* const variable = std::getenv(kVersionVariable);
    if (!version_ && write_.keep_vtable_sites)
      version_ = instr::kBitmapsVersion;
    if (!version_ && variable != nullptr && *variable != '\0') {
      source = kVersionVariable;
      RETURN_IF_ERROR(WithPrefix(source, ParseValue(variable, version_)));
    }
    options.indexed_version = version_.value_or(0);
    return version_ ? WithPrefix(source, instr::CheckIndexedVersion(*version_))
                    : absl::OkStatus();
  }

  absl::StatusOr<instr::MergeSettings> MakeSettings() {
    if (!samples_file_.empty() &&
        (inputs_.files.size() != 1 || !inputs_.files[0].weight.is_one())) {
      return InvalidArgument(
          "--supplement-instr-with-sample takes one input, without a weight");
    }
    ASSIGN_OR_RETURN(instr::MergeSettings settings, merge_settings());
    settings.common.failure_mode = inputs_.failure_mode;
    settings.common.normalize = inputs_.normalize;
    settings.optimization_only = optimization_only_;
    settings.mix_kinds = mix_kinds_;
    if (const std::optional<int> release = llvm_release())
      settings.default_version = instr::IndexedVersionOfLlvm(*release);
    settings.keep_first_traces = keep_first_traces_;
    settings.keep_vtable_names = keep_vtable_names_;
    settings.max_trace_length = max_trace_length_;
    settings.max_traces = max_traces_;
    if (!renames_file_.empty()) {
      ASSIGN_OR_RETURN(settings.renames,
                       ReadRenames(renames_file_, console().warn()));
    }
    if (filter_.given()) {
      RETURN_IF_ERROR(filter_.ReadLists());
      RETURN_IF_ERROR(filter_.CompilePatterns());
      write_.is_dropped = [this](std::string_view name) {
        return !filter_.Keeps(name);
      };
      settings.is_dropped = write_.is_dropped;
    }
    return settings;
  }

  void ReportFilters(const instr::Sum& sum) {
    std::vector<bool> seen(sum.names().size());
    for (const instr::Record& record : sum.table().records) {
      if (!seen[Index(record.name)]) filter_.Count(sum.NameOf(record));
      seen[Index(record.name)] = true;
    }
    filter_.Report(console());
  }

  const MergeFlags& inputs_;
  std::string renames_file_;
  FilterFlags filter_;
  Format format_ = Format::kIndexed;
  std::optional<uint32_t> version_;
  instr::WriteSettings write_;
  bool optimization_only_ = false;
  bool mix_kinds_ = false;
  std::optional<bool> keep_vtable_names_;
  bool keep_first_traces_ = false;
  std::optional<uint64_t> max_trace_length_;
  std::optional<uint64_t> max_traces_;

  std::string samples_file_;
  SupplementRule rule_;
  // These are refused.
  bool debuginfod_ = false;
  std::string memprof_program_;
};

}  // namespace

std::unique_ptr<Command> MakeInstrMerge(const MergeFlags& inputs) {
  return std::make_unique<Merge>(inputs);
}

}  // namespace slimprof::internal::cli
