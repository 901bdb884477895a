#include <utility>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "cli/commands/commands.h"
#include "cli/shared/common_flags.h"
#include "cli/shared/merge_steps.h"
#include "generate/generator.h"
#include "slimprof/backends/arena.h"
#include "trace/trace.h"

namespace slimprof::internal::cli {
namespace {

// -1 stands for no limit.
void AddLimit(Flags& flags, std::string_view spec, size_t* limit,
              std::string_view help) {
  flags.Add(
      spec,
      [limit](std::string_view text) {
        *limit = generate::kUnlimited;
        if (text == "-1" || ParseValue(text, *limit).ok())
          return absl::OkStatus();
        return InvalidArgument(Quote(text), " is neither a count nor -1");
      },
      help);
}

// The flags of llvm-profgen that shape a profile, under their names there.
void DefineBinaryFlags(Flags& flags, generate::Settings& settings) {
  flags.Add("debug-binary=ELF", &settings.common.debug_binary,
            "Its debug file (default: by build id or debug link)");
  flags.Add("debug-file-directory=DIR", &settings.program.debug.directory,
            "Where to look for that (/usr/lib/debug)");
  flags.Add("dwp=FILE", &settings.program.debug.package);
  flags.Add("kernel", &settings.is_kernel,
            "The binary is the kernel, whatever its name");
  flags.Add("pid=N", &settings.common.pid, "Take only this process");
  flags.Add("event=NAME", &settings.common.events,
            "Take only this event; may repeat");
  flags.Add("allow-thin", &settings.common.allow_thin,
            "Estimate even from too few samples");
  flags.Add("use-dwarf-correlation", &settings.program.ignore_probes,
            "Use lines, though the binary has probes");
  flags.Add("load-function-from-symbol",
            &settings.program.functions_from_symbols);
  flags.Add("fill-zero-for-all-funcs", &settings.zero_all_functions,
            "Give zeros to functions without samples");
  flags.Add("update-total-samples", &settings.totals_from_lines,
            "Make each total the sum of its lines");
  flags.Add("trim-cold-profile", &settings.finish.trim_cold,
            "Drop cold functions or contexts");
  flags.Add("populate-profile-symbol-list", &settings.finish.list_symbols,
            "List all the binary's functions");
  flags.Add("data-access-perftrace=FILE", &settings.data_access_trace,
            "Count vtables from perf report -D");
  flags.Add("show-detailed-warning", &settings.list_bad_ranges,
            "List each range that is left out");
}

void DefineContextFlags(Flags& flags, generate::Settings& settings) {
  generate::ContextLimits& limits = settings.contexts;
  generate::FinishRule& finish = settings.finish;
  generate::PreInlineRule& inliner = finish.pre_inliner;
  flags.Add("ignore-stack-samples", &settings.common.ignore_stacks,
            "Make a profile without contexts");
  AddLimit(flags, "compress-recursion=N", &limits.max_cycle,
           "Remove repeats of up to N frames (-1: any)");
  AddLimit(flags, "csprof-max-context-depth=N", &limits.callers,
           "Keep N callers (-1: all)");
  AddLimit(flags, "csprof-max-unsymbolized-context-depth=N",
           &limits.call_addresses,
           "With probes, keep N call addresses (-1: all)");
  flags.Add("infer-missing-frames", &limits.infer_tail_calls,
            "With probes, put back tail calls (default)");
  flags.Add("max-search-depth=N", &limits.tail_calls, "At most N in a row");
  flags.Add("csspgo-preinliner", &finish.pre_inline,
            "Decide what to inline (default)");
  flags.Add("csprof-merge-cold-context", &finish.merge_cold,
            "Shorten cold contexts (default without that)");
  flags.Add("csprof-max-cold-context-depth=N", &finish.cold_frames,
            "Frames that a cold context keeps (1)");
  flags.Add("gen-cs-nested-profile", &finish.nest,
            "Turn contexts into inlinees (default)");
  flags.Add("mark-all-context-preinlined", &finish.mark_all_inlined);
  flags.Add("use-context-cost-for-preinliner", &inliner.sizes_from_binary);
  flags.Add("csspgo-replay-preinline", &inliner.replay);
  flags.Add("csspgo-preinliner-multiplier-for-previous-inlining=N",
            &inliner.previous_inlining_factor);
  flags.Add("sample-profile-hot-inline-threshold=N", &inliner.hot_threshold);
  flags.Add("sample-profile-cold-inline-threshold=N", &inliner.cold_threshold);
  flags.Add("sample-profile-inline-growth-limit=N", &inliner.growth);
  flags.Add("sample-profile-inline-limit-min=N", &inliner.least_budget);
  flags.Add("sample-profile-inline-limit-max=N", &inliner.most_budget);
  flags.Add("sort-profiled-scc-member", &inliner.order_cycles_by_weight);
}

class Generate final : public SampleCommand {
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
    writer_.DefineFormatFlags(flags, /*format_flag=*/true);
    step_flags_.DefineRenameAndFilter(flags);
    step_flags_.DefineForSamples(flags);
    DefineThresholdFlags(flags, step_flags_.steps.thresholds);
    flags.BeginSection("");
  }

  absl::Status Run(const Operands& operands) override {
    RETURN_IF_ERROR(FindInputs(operands.words));
    if (inputs_.list_only) return inputs_.PrintFiles();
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
                                  : step_flags_.ReadFiles(read));
    if (!unsymbolized_) RETURN_IF_ERROR(writer_.CheckWriteFlags());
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
                         ? GenerateProfile(binaries_[0], traces, ArenaBackend(),
                                           settings_.common)
                         : generate::Regenerate(binaries_[0], profiles_,
                                                read_options(), settings_));
    PrintReport();
    RETURN_IF_ERROR(ReportDensity(profile));
    FollowBinary();
    if (!step_flags_.renames_file.empty()) {
      const auto take = [&profile](const ReadOptions&) {
        return std::move(profile);
      };
      ASSIGN_OR_RETURN(profile, step_flags_.AddUp({{binaries_[0], 1, take}}));
    }
    return step_flags_.FinishAndWrite(std::move(profile), profiles_);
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
    flags.is_one_input = trace::IsPerfDirectory;
    flags.is_own_output = [](std::string_view start) {
      return !trace::StartsLikeTrace(start);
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
    common.settings = &settings_;
    settings_.address_base = !use_offset_ ? generate::AddressBase::kZero
                             : from_first_segment_
                                 ? generate::AddressBase::kFirstSegment
                                 : generate::AddressBase::kCode;
    settings_.finish.thresholds = step_flags_.steps.thresholds;
    settings_.finish.duplicate_into_base =
        step_flags_.steps.duplicate_into_base;
    if (show_mappings_) {
      settings_.on_mapping = [this](std::string_view path, uint64_t address) {
        Tell(Cat("Mmap: Binary ", PrintablePath(path), " loaded at 0x",
                 absl::Hex(address), ": "));
      };
    }
    const bool is_open =
        writer_.FormatIsOpen() && !has_llvm_name() && profiles_.empty();
    generate::ChooseCompiler(writer_.options(), is_open, settings_);
  }

  // Takes the format that the binary has chosen, and tells which.
  void FollowBinary() {
    WriteOptions& write = writer_.options();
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

  // Prints on standard output, as LLVM does, unless the profile goes there.
  void Tell(const std::string& line) {
    output_path() == "-" ? console().Note(line)
                         : PrintText(line + "\n").IgnoreError();
  }

  void PrintReport() {
    if (report_.samples == 0) return;
    const auto share = [this](uint64_t samples) {
      return Cat(samples, " (", Percent(Share(samples, report_.samples), 1),
                 ")");
    };
    console().Note(report_.samples, " samples read, ", share(report_.in_binary),
                   " in ", PrintablePath(binaries_[0]), ", ", report_.used,
                   " used");
    for (const auto& [reason, samples] : report_.dropped)
      console().Note("  dropped ", share(samples), " ", reason);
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
  InputListFlags inputs_;
  SampleWriter writer_{*this};
  MergeStepFlags step_flags_{*this, writer_};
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
