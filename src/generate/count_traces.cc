#include "generate/count_traces.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "generate/estimate.h"
#include "generate/matcher.h"
#include "generate/sample_counter.h"
#include "generate/unsymbolized.h"

namespace slimprof::internal::generate {
namespace {

std::string Percent(WideSum part, WideSum whole) {
  return absl::StrFormat("%.0f%%", 100 * Share(part, whole));
}

// "a.so (70%), b (30%)"
std::string ListSampledFiles(const trace::TraceFacts& facts) {
  constexpr size_t kMostListed = 6;
  std::string list;
  size_t listed = 0;
  for (const trace::MappedFile& file : facts.files) {
    if (file.samples == 0) break;
    if (listed++ == kMostListed) return list + " and more";
    absl::StrAppend(&list, list.empty() ? "" : ", ", PrintablePath(file.path),
                    " (", Percent(file.samples, facts.samples), ")");
  }
  return list;
}

class TraceCounter {
 public:
  TraceCounter(program::Program& program, const Settings& settings,
               Counts& counts)
      : program_(program),
        settings_(settings),
        warn_(settings.common.warn),
        counts_(counts),
        matcher_(program.image(), settings),
        unwinding_{program, settings.contexts, counts} {
    // One thread reads for them all, and keeps about so many busy.
    constexpr int kMostWorkers = 8;
    for (int i = 0; i < std::clamp(settings.common.threads, 1, kMostWorkers);
         ++i)
      sinks_.push_back(
          &counters_.emplace_back(unwinding_, settings.common.ignore_stacks));
  }

  absl::Status Add(const TraceInput& input) {
    ASSIGN_OR_RETURN(trace::TraceStream stream,
                     trace::TraceStream::Open(input.path));
    if (IsUnsymbolized(stream.head())) {
      ASSIGN_OR_RETURN(
          const bool has_contexts,
          ReadUnsymbolized(stream, input.weight, program_, settings_, counts_));
      (has_contexts ? with_contexts_ : without_contexts_) = stream.name();
      return absl::OkStatus();
    }
    matcher_.Start(stream.path());
    for (SampleCounter& counter : counters_)
      counter.trace_weight = input.weight;
    const trace::TraceOptions options{
        .pid = settings_.common.pid,
        .bias_of =
            [this](const auto& file, const auto& mapping) {
              return matcher_.BiasOf(file, mapping);
            },
        .warn = warn_,
        .progress = settings_.common.progress};
    ASSIGN_OR_RETURN(const trace::TraceFacts facts,
                     trace::ReadTrace(stream, sinks_, options));
    SampleTally tally;
    for (SampleCounter& counter : counters_)
      tally.Add(std::exchange(counter.tally, {}));
    RETURN_IF_ERROR(Judge(stream.name(), facts, tally));
    tally_.Add(tally);
    samples_ += facts.samples;
    of_other_processes_ += facts.of_other_processes;
    if (tally.with_stack + tally.without_stack != 0) {
      const bool has_contexts =
          tally.with_stack != 0 && !settings_.common.ignore_stacks;
      (has_contexts ? with_contexts_ : without_contexts_) = stream.name();
    }
    return absl::OkStatus();
  }

  absl::Status Finish(size_t traces, GenerateReport& report) {
    if (useless_.size() == traces) return useless_[0];
    for (const absl::Status& reason : useless_) Warn(warn_, reason.message());
    counts_.has_contexts = !with_contexts_.empty();
    const bool flatten =
        counts_.has_contexts &&
        (!without_contexts_.empty() || settings_.common.ignore_stacks);
    const bool takes_stackless = !counts_.has_contexts || flatten;
    report.from_addresses = with_contexts_.empty() && without_contexts_.empty();
    if (takes_stackless) TakeSteps();
    TakeContexts();
    if (report.from_addresses) {
      TakeStackCalls();
      TakeAddresses();
    }
    counts_.Normalise();
    if (flatten) counts_.Flatten();
    if (flatten && !settings_.common.ignore_stacks) {
      Warn(warn_, with_contexts_, " has call stacks, and ", without_contexts_,
           " has none, so the profile has no calling contexts");
    }
    WarnOfDoubts();

    const WideSum in_binary = tally_.with_stack + tally_.in_prologue +
                              tally_.without_stack + tally_.only_address;
    report.samples = report.used = Saturate(samples_);
    report.in_binary = Saturate(in_binary);
    for (const auto& [reason, samples] :
         std::initializer_list<std::pair<const char*, WideSum>>{
             {"of other processes", of_other_processes_},
             {"outside the binary's code",
              samples_ - of_other_processes_ - in_binary - tally_.uncertain},
             {"that may be of another program at the same addresses",
              tally_.uncertain},
             {"without branches",
              report.from_addresses ? 0 : tally_.only_address},
             {"without a call stack",
              takes_stackless ? 0 : tally_.without_stack},
             {"in a prologue or epilogue, where the stack lacks a frame",
              tally_.in_prologue}}) {
      if (samples == 0) continue;
      report.dropped.push_back({reason, Saturate(samples)});
      report.used -= std::min(report.used, Saturate(samples));
    }
    return absl::OkStatus();
  }

 private:
  // Refuses a trace of another build. One that merely adds nothing is noted.
  absl::Status Judge(const std::string& name, const trace::TraceFacts& facts,
                     const SampleTally& tally) {
    if (facts.lost != 0)
      Warn(warn_, name, ": perf lost ", facts.lost,
           " records while it recorded");
    const std::string& binary = program_.name();
    if (tally.stray > tally.fitting) {
      return InvalidArgument(
          name, ": ", Percent(tally.stray, tally.stray + tally.fitting),
          " of its addresses in ", binary,
          " are not those of an instruction; it is a trace of another build");
    }
    if (tally.contested + tally.uncertain != 0) {
      Warn(warn_, name, ": another program has the addresses of ", binary,
           " too, and the samples do not tell which process they are of; give "
           "perf.data itself, or "
           "add --show-task-events and the field pid to perf script");
    }
    if (tally.with_stack + tally.without_stack + tally.only_address != 0) {
      if (facts.maps_binary) return absl::OkStatus();
      Warn(warn_, name, ": it has no mapping of ", binary,
           ", so any sample at the addresses of that is taken for its own; "
           "give perf script --show-mmap-events");
      return absl::OkStatus();
    }
    for (const trace::MappedFile& file : facts.files) {
      const std::string other = matcher_.OtherBuildOf(file);
      if (facts.maps_binary || other.empty()) continue;
      return InvalidArgument(
          name, ": its ", PrintablePath(file.path), " has the build id ",
          absl::BytesToHexString(other), ", but ", binary, " has ",
          absl::BytesToHexString(program_.image().file().build_id()));
    }
    useless_.push_back(
        FailedPrecondition(name, ": ", WhyUseless(facts, tally)));
    return absl::OkStatus();
  }

  std::string WhyUseless(const trace::TraceFacts& facts,
                         const SampleTally& tally) const {
    if (facts.samples == 0) {
      return facts.has_hardware_trace
                 ? "it has no samples, but a hardware trace; decode that with "
                   "perf inject --itrace"
             : facts.unreadable != 0
                 ? "no sample can be read; it should be perf.data, or the "
                   "text of perf script --show-mmap-events -F ip,brstack"
                 : "it has no samples";
    }
    if (facts.of_other_processes == facts.samples)
      return Cat("it has no sample of the process ", *settings_.common.pid);
    if (tally.in_prologue != 0)
      return "all its samples of the binary are in a prologue or epilogue";
    if (tally.uncertain != 0)
      return "none of its samples is certain to be of " + program_.name();
    if (facts.maps_binary && facts.with_stacks != 0 &&
        facts.unmapped > facts.samples / 2) {
      return "its call stacks are in no mapping, as when perf script prints "
             "file offsets for them; "
             "give perf.data itself, or perf script -G";
    }
    const std::string files = ListSampledFiles(facts);
    return Cat(
        facts.maps_binary ? "it has no samples in " : "it has no mapping of ",
        program_.name(),
        settings_.common.pid ? Cat(" in the process ", *settings_.common.pid)
                             : "",
        !files.empty() ? "; its samples are in " + files
        : facts.files.empty()
            ? ", or of any file; give perf script --show-mmap-events"
            : "");
  }

  void TakeSteps() {
    std::map<std::pair<Address, Address>, WideSum> bad;
    for (SampleCounter& counter : counters_) {
      std::exchange(counter.steps, {}).Drain([&](const CountTable::Slot& step) {
        if (step.to != kOutside)
          counts_.branches.push_back(
              {kNoContext, step.from, step.to, step.count});
        if (step.first == kOutside || step.from == kOutside) return;
        tally_.unwinding.ranges += step.count;
        if (program_.code().IsStraight(step.first, step.from))
          return counts_.ranges.push_back(
              {kNoContext, step.first, step.from, step.count});
        tally_.unwinding.bad_ranges += step.count;
        if (settings_.list_bad_ranges)
          bad[{step.first, step.from}] += step.count;
      });
    }
    const uint64_t base = program_.image().base();
    for (const auto& [range, count] : bad) {
      Warn(warn_, "the range ", absl::Hex(base + range.first), "-",
           absl::Hex(base + range.second),
           " cannot have run straight through, and is left out ",
           Saturate(count), " times");
    }
  }

  void TakeContexts() {
    for (SampleCounter& counter : counters_) counter.FlushContexts();
    for (const auto& [table, list] :
         {std::pair(&unwinding_.ranges, &counts_.ranges),
          {&unwinding_.branches, &counts_.branches}}) {
      list->reserve(list->size() + table->size());
      std::exchange(*table, {}).Drain([list](const CountTable::Slot& slot) {
        list->push_back(
            {ToContextId(slot.first), slot.from, slot.to, slot.count});
      });
    }
  }

  void TakeStackCalls() {
    for (SampleCounter& counter : counters_) {
      counter.stack_calls.Drain([this](const CountTable::Slot& slot) {
        counts_.stack_calls.push_back(
            {kNoContext, slot.from, slot.to, slot.count});
      });
    }
  }

  void TakeAddresses() {
    for (SampleCounter& counter : counters_) {
      counter.addresses.Drain([this](const CountTable::Slot& slot) {
        counts_.ranges.push_back(
            {kNoContext, slot.from, slot.from, slot.count});
      });
    }
    counts_.Normalise();
    counts_.ranges = SpreadOverBlocks(counts_.ranges, program_);
  }

  void WarnOfDoubts() const {
    constexpr double kTolerated = 0.05;
    const UnwindTally& unwinding = tally_.unwinding;
    if (Share(tally_.stray, tally_.stray + tally_.fitting) > kTolerated) {
      Warn(warn_, Percent(tally_.stray, tally_.stray + tally_.fitting),
           " of the addresses in ", program_.name(),
           " are not those of an instruction; is it the build that ran?");
    }
    if (Share(unwinding.bad_ranges, unwinding.ranges) > kTolerated) {
      Warn(warn_, Percent(unwinding.bad_ranges, unwinding.ranges),
           " of the ranges between two branches cannot have run straight "
           "through, and are "
           "left out; the trace lacks branches, or is of another build");
    }
    if (!counts_.has_contexts) return;
    if (2 * tally_.leaf_outside > tally_.with_stack) {
      Warn(warn_, Percent(tally_.leaf_outside, tally_.with_stack),
           " of the call stacks do not fit their branches, so contexts are "
           "lost; perf script "
           "may have printed file offsets for them, so give perf.data itself");
    } else if (unwinding.cut_stacks > unwinding.whole_stacks) {
      Warn(warn_,
           Percent(unwinding.cut_stacks,
                   unwinding.cut_stacks + unwinding.whole_stacks),
           " of the call stacks are cut, so contexts are lost; the likely "
           "cause is code "
           "without frame pointers, so build with -fno-omit-frame-pointer");
    }
  }

  program::Program& program_;
  const Settings& settings_;
  const WarningHandler& warn_;
  Counts& counts_;
  Matcher matcher_;
  Unwinding unwinding_;
  std::deque<SampleCounter> counters_;
  std::vector<trace::SampleSink*> sinks_;
  SampleTally tally_;
  WideSum samples_ = 0;
  WideSum of_other_processes_ = 0;
  // The name of a trace of each kind, if there is one.
  std::string with_contexts_;
  std::string without_contexts_;
  std::vector<absl::Status> useless_;
};

}  // namespace

absl::Status CountTraces(std::span<const TraceInput> traces,
                         program::Program& program, const Settings& settings,
                         Counts& counts, GenerateReport& report) {
  if (traces.empty()) return InvalidArgument("no trace is given");
  TraceCounter counter(program, settings, counts);
  for (const TraceInput& trace : traces) RETURN_IF_ERROR(counter.Add(trace));
  return counter.Finish(traces.size(), report);
}

}  // namespace slimprof::internal::generate
