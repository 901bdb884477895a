#include <filesystem>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/generate/commands.h"
#include "cli/generate/profgen_flags.h"
#include "cli/shared/merge_steps.h"
#include "generate/generator.h"
#include "slimprof/backends/arena.h"

namespace slimprof::internal::cli {
namespace {

class Generate final : public MergingCommand {
  CommandHelp Help() const override {
    return {"BINARY TRACE...", "Make a sample profile from perf traces",
            "  perf record -b ./app && slimprof generate app perf.data -o "
            "app.prof\n"
            "  slimprof generate app traces/ -o app.gcov\n"
            "  slimprof generate --binary=app --perfscript=app.script "
            "--output=app.prof\n"};
  }

  void Define(Flags& flags) override {
    flags.Add("binary=ELF", &binaries_,
              "The binary, in place of the first file name");
    flags.Add("perfdata|perfscript|pd|ps|up|unsymbolized-profile=FILE",
              &named_traces_);
    inputs_.Define(flags, /*for_traces=*/true);
    DefineBinaryFlags(flags, settings_);
    flags.Add("skip-symbolization", &unsymbolized_,
              "Write the counts of ranges and branches");
    flags.Add("use-offset", &use_offset_);
    flags.Add("use-first-loadable-segment-as-base", &from_first_segment_);
    flags.Add("show-mmap-events", &show_mappings_,
              "Print each mapping of the binary");
    flags.Add("show-density", &show_density_,
              "Print the mean count of a hot function's lines");
    flags.Add("profile-density-threshold=N", &least_density_,
              "Advise more samples below this (50)");
    flags.Add("profile-density-cutoff-hot=N", &density_cutoff_);
    flags.Add(
        "show-disassembly-only|show-disassembly|show-source-locations|show-"
        "canonical-fname|"
        "show-pseudo-probe|disassemble-functions",
        [](std::string_view) {
          return InvalidArgument("it is not supported; use llvm-objdump -dl");
        });
    flags.Ignore({"color", "print-options", "print-all-options"});
    flags.BeginSection("For samples with call stacks");
    DefineContextFlags(flags, settings_);
    flags.Add("llvm-sample-profile=FILE", &profiles_,
              "Pre-inline this profile, in place of traces");
    flags.BeginSection("As for merge");
    DefineFormatFlags(flags, /*format_flag=*/true);
    DefineMergeSteps(flags);
    flags.BeginSection("");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(FindInputs(operands.words));
    if (inputs_.list_only) return PrintInputs(inputs_.files);
    Words read = {binaries_[0], inputs_.inputs.list_file,
                  settings_.common.debug_binary, settings_.data_access_trace};
    std::vector<TraceInput> traces;
    for (const WeightedFile& file : inputs_.files) {
      const std::string& path = file.name;
      const Factor weight = file.weight;
      if (weight.denominator != 1) {
        return InvalidArgument(
            PrintablePath(path),
            ": the weight of a trace must be a whole number, not ",
            weight.ToString(), "; merge takes fractions");
      }
      traces.push_back({path, weight.numerator});
      read.push_back(path);
    }
    RETURN_IF_ERROR(unsymbolized_ ? ProtectFrom("profile", read)
                                  : CheckMergeFlags(read));
    CompleteSettings();
    if (unsymbolized_) {
      ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, OpenResult({}));
      RETURN_IF_ERROR(generate::GenerateUnsymbolized(binaries_[0], traces,
                                                     settings_, *output));
      PrintReport();
      return output->Commit();
    }
    ASSIGN_OR_RETURN(Profile profile,
                     profiles_.empty()
                         ? generate::Generate(binaries_[0], traces, settings_)
                         : Regenerate());
    PrintReport();
    RETURN_IF_ERROR(ReportDensity(profile));
    FollowBinary();
    if (renames()) {
      const auto take = [&profile](const ReadOptions&) {
        return std::move(profile);
      };
      ASSIGN_OR_RETURN(profile, AddUp({{binaries_[0], 1, take}}));
    }
    return ReshapeAndWrite(std::move(profile), profiles_);
  }

  absl::Status FindInputs(Words words) {
    if (binaries_.empty() && !words.empty()) {
      binaries_.push_back(words[0]);
      words.erase(words.begin());
    }
    if (binaries_.size() != 1) {
      return InvalidArgument(
          binaries_.empty()
              ? "expected BINARY TRACE...; see slimprof generate --help"
              : "--binary is given twice, but a profile is of one binary");
    }
    InputFlags& flags = inputs_.inputs;
    flags.operands = std::move(words);
    flags.operands.insert(flags.operands.end(), named_traces_.begin(),
                          named_traces_.end());
    flags.is_one_input = IsTraceDirectory;
    flags.is_own_output = [](std::string_view start) {
      return !StartsLikeTrace(start);
    };
    const bool has_traces = !flags.operands.empty() ||
                            !flags.weighted.empty() || !flags.list_file.empty();
    if (!profiles_.empty() && (has_traces || unsymbolized_))
      return InvalidArgument(
          "--llvm-sample-profile goes with neither traces nor "
          "--skip-symbolization");
    if (!profiles_.empty()) return absl::OkStatus();
    if (!has_traces)
      return InvalidArgument("no trace is given; see slimprof generate --help");
    ASSIGN_OR_RETURN(inputs_.files,
                     ListInputs(flags, output_path(), console().warn()));
    return absl::OkStatus();
  }

  void CompleteSettings() {
    GenerateOptions& common = settings_.common;
    common.threads = threads();
    common.warn = console().warn();
    common.progress = console().progress();
    common.report = &report_;
    settings_.address_base = !use_offset_ ? generate::AddressBase::kZero
                             : from_first_segment_
                                 ? generate::AddressBase::kFirstSegment
                                 : generate::AddressBase::kCode;
    generate::FinishRule& finish = settings_.finish;
    finish.hot_cutoff = thresholds().hot_cutoff;
    finish.cold_cutoff = thresholds().cold_cutoff;
    finish.hot_count = thresholds().hot_count;
    finish.cold_count = thresholds().cold_count;
    finish.duplicate_into_base = duplicates_into_base();
    if (show_mappings_) {
      settings_.on_mapping = [this](std::string_view path, uint64_t address) {
        Tell(Cat("Mmap: Binary ", PrintablePath(path), " loaded at 0x",
                 absl::Hex(address), ": "));
      };
    }
    ChooseCompiler();
  }

  // Leaves it to the binary, unless a flag or the program's name has chosen.
  void ChooseCompiler() {
    const WriteOptions& write = write_options();
    settings_.program.gcov_version = write.gcov_version;
    const bool needs_llvm = has_llvm_name() || !profiles_.empty() ||
                            settings_.finish.list_symbols ||
                            !settings_.data_access_trace.empty();
    if (FormatIsOpen() && !needs_llvm && write.gcov_version != 1) return;
    settings_.common.for_gcc =
        write.format == Format::kGcov && write.gcov_version != 1;
  }

  // Takes the format that the binary has chosen, and tells which.
  void FollowBinary() {
    WriteOptions& write = write_options();
    const bool has_chosen = !settings_.common.for_gcc.has_value();
    if (report_.gcov_version == 0) {
      if (has_chosen) console().Note("format: extended binary, for LLVM");
      return;
    }
    if (has_chosen || write.gcov_version == 0) {
      console().Note("format: gcov ", report_.gcov_version, ", for GCC ",
                     report_.gcov_version == 2 ? "12 to 15" : "16");
    }
    write.format = Format::kGcov;
    write.gcov_version = report_.gcov_version;
  }

  absl::StatusOr<Profile> Regenerate() {
    std::vector<MergeInput> inputs;
    for (const std::string& path : profiles_) inputs.push_back({path});
    ASSIGN_OR_RETURN(const Profile sum,
                     MergeProfiles(inputs, ArenaBackend(),
                                   {.read = read_options(),
                                    .threads = threads(),
                                    .warn = console().warn()}));
    return generate::Regenerate(binaries_[0], sum, settings_);
  }

  // On standard output, as LLVM has it, unless the profile goes there.
  void Tell(const std::string& line) {
    output_path() == "-" ? console().Note(line)
                         : PrintText(line + "\n").IgnoreError();
  }

  void PrintReport() {
    if (report_.samples == 0) return;
    const auto part = [this](uint64_t samples) {
      return Cat(samples, " (", Percent(Share(samples, report_.samples), 1),
                 ")");
    };
    console().Note(report_.samples, " samples read, ", part(report_.in_binary),
                   " in ", PrintablePath(binaries_[0]), ", ", report_.used,
                   " used");
    for (const auto& [reason, samples] : report_.dropped)
      console().Note("  dropped ", part(samples), " ", reason);
    for (const std::string& note : report_.notes)
      console().Note("note: ", note);
    if (!report_.from_addresses) return;
    console().Note(
        "note: the samples have no branches, so the profile is estimated from "
        "their addresses; "
        "perf record -b gives a better one where the processor can");
  }

  absl::Status ReportDensity(const Profile& profile) {
    if (report_.from_addresses && !show_density_) return absl::OkStatus();
    ASSIGN_OR_RETURN(const double density,
                     generate::DensityOf(profile, density_cutoff_, threads()));
    if (show_density_) {
      Tell(
          absl::StrFormat("Functions with density >= %.1f account for %.2f%% "
                          "total sample counts.",
                          density, density_cutoff_ / 1e4));
    }
    if (density > 0 && density < least_density_) {
      console().Note(
          absl::StrFormat("note: the profile is thin; it is estimated to "
                          "optimize better with %.1fx more samples",
                          least_density_ / density));
    }
    return absl::OkStatus();
  }

  Words binaries_;
  Words named_traces_;
  Words profiles_;
  MergeFlags inputs_;
  generate::Settings settings_;
  bool unsymbolized_ = false;
  bool use_offset_ = true;
  bool from_first_segment_ = false;
  bool show_mappings_ = false;
  bool show_density_ = false;
  double least_density_ = 50;
  uint32_t density_cutoff_ = kHotCutoff;
  GenerateReport report_;
};

}  // namespace

std::unique_ptr<Command> MakeGenerate() { return std::make_unique<Generate>(); }

}  // namespace slimprof::internal::cli
