#include "cli/generate/profgen_flags.h"

#include "base/errors.h"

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

}  // namespace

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

}  // namespace slimprof::internal::cli
