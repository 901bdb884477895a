#include "generate/count/count_traces.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "generate/count/binary_matcher.h"
#include "generate/count/diagnosis.h"
#include "generate/count/sample_counter.h"
#include "generate/count/unsymbolized.h"
#include "generate/estimate/estimate.h"
#include "trace/events.h"

namespace slimprof::internal::generate {
namespace {

std::vector<trace::CodeSegment> CodeSegmentsOf(const program::Image& image) {
  std::vector<trace::CodeSegment> segments;
  for (const program::Segment& segment : image.file().segments()) {
    if (segment.executable)
      segments.push_back(
          {segment.address, segment.address + segment.file_size});
  }
  return segments;
}

std::string QuoteAll(const std::set<std::string>& names) {
  return absl::StrJoin(names, ", ", [](std::string* list, const auto& name) {
    *list += Quote(name);
  });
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
    // Only one worker at a time reads the file, which keeps about this many
    // busy.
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
        .events = settings_.common.events,
        .bias_of =
            [this](const auto& file, const auto& mapping) {
              return matcher_.BiasOf(file, mapping);
            },
        .segments = CodeSegmentsOf(program_.image()),
        .warn = warn_,
        .progress = settings_.common.progress};
    ASSIGN_OR_RETURN(const trace::TraceStats stats,
                     trace::ReadTrace(stream, sinks_, options));
    SampleTally tally;
    std::vector<SamplesByEvent> by_event;
    for (SampleCounter& counter : counters_) {
      tally.Add(std::exchange(counter.tally, {}));
      by_event.push_back(std::exchange(counter.by_event, {}));
    }
    const Diagnosis diagnosis{stream.name(), stats, tally, program_, settings_};
    RETURN_IF_ERROR(diagnosis.Check(matcher_));
    if (diagnosis.IsUseless()) {
      useless_.push_back(
          FailedPrecondition(stream.name(), ": ", diagnosis.WhyUseless()));
    }
    // The reader has already left out the events that the user did not choose.
    addresses_.AddTrace(by_event,
                        /*all_events=*/!settings_.common.events.empty());
    CheckStacks(diagnosis);
    NoteEvents(stream.name(), stats);
    tally_.Add(tally);
    samples_ += stats.samples;
    of_other_processes_ += stats.of_other_processes;
    of_other_events_ += stats.of_other_events;
    of_guests_ += stats.of_guests;
    return absl::OkStatus();
  }

  absl::Status Finish(size_t traces, GenerateReport& report) {
    if (useless_.size() == traces) return useless_[0];
    for (const absl::Status& reason : useless_) Warn(warn_, reason.message());
    counts_.has_contexts = !with_contexts_.empty();
    const bool flatten = counts_.has_contexts &&
                         (!without_contexts_.empty() || has_bad_stacks_ ||
                          settings_.common.ignore_stacks);
    const bool takes_stackless = !counts_.has_contexts || flatten;
    report.from_addresses = with_contexts_.empty() && without_contexts_.empty();
    if (takes_stackless) TakeCountsWithoutContexts();
    TakeContexts();
    if (report.from_addresses) {
      const uint64_t samples =
          Saturate(tally_.only_address - addresses_.of_other_events());
      RETURN_IF_ERROR(CheckSampleCount(samples, program_, settings_));
      addresses_.MoveInto(counts_);
      EstimateCounts(samples, program_, counts_);
    }
    counts_.Normalise();
    if (flatten) counts_.Flatten();
    if (flatten && !has_bad_stacks_ && !settings_.common.ignore_stacks) {
      Warn(warn_, with_contexts_, " has call stacks, and ", without_contexts_,
           " has none, so the profile has no calling contexts");
    }
    RETURN_IF_ERROR(CheckRanges(tally_, counts_.branches, program_, warn_));
    Report(takes_stackless, report);
    return absl::OkStatus();
  }

 private:
  void Report(bool takes_stackless, GenerateReport& report) {
    const WideSum in_binary =
        tally_.WithBranches() + tally_.in_prologue + tally_.only_address;
    report.samples = report.used = Saturate(samples_);
    report.in_binary = Saturate(in_binary);
    for (const std::string& note : {note_on_stacks_, note_on_events_}) {
      if (!note.empty()) report.notes.push_back(note);
    }
    other_events_.insert(addresses_.other_events().begin(),
                         addresses_.other_events().end());
    const std::string other_events =
        "of other events, which --event can choose: " + QuoteAll(other_events_);
    for (const auto& [reason, samples] :
         std::initializer_list<std::pair<const char*, WideSum>>{
             {"of other processes", of_other_processes_},
             {other_events.c_str(),
              of_other_events_ +
                  (report.from_addresses ? addresses_.of_other_events() : 0)},
             {"of virtual machines", of_guests_},
             {"outside the binary's code", samples_ - of_other_processes_ -
                                               of_other_events_ - of_guests_ -
                                               in_binary - tally_.uncertain},
             {"that may be of another program at the same addresses",
              tally_.uncertain},
             {"without branches",
              report.from_addresses ? 0 : tally_.only_address},
             {"without a call stack",
              takes_stackless ? 0 : tally_.without_stack},
             {"whose stack is in another function than their last branch",
              takes_stackless ? 0 : tally_.late_stack},
             {"in a prologue or epilogue, where the stack lacks a frame",
              tally_.in_prologue}}) {
      if (samples == 0) continue;
      report.dropped.push_back({reason, Saturate(samples)});
      report.used -= std::min(report.used, Saturate(samples));
    }
  }

  void CheckStacks(const Diagnosis& diagnosis) {
    const SampleTally& tally = diagnosis.tally;
    const bool ignores_stacks = settings_.common.ignore_stacks;
    if (tally.WithBranches() != 0) {
      (tally.with_stack != 0 && !ignores_stacks ? with_contexts_
                                                : without_contexts_) =
          diagnosis.name;
    }
    if (ignores_stacks || diagnosis.IsUseless() || has_bad_stacks_) return;
    const std::string why = diagnosis.WhyNoContexts();
    has_bad_stacks_ = !why.empty() && tally.WithBranches() != 0;
    if (has_bad_stacks_) {
      note_on_stacks_ = Cat(diagnosis.name, ": ", why,
                            ", so the profile has no calling contexts");
    } else if (note_on_stacks_.empty()) {
      const std::string advice = why.empty()
                                     ? diagnosis.AdviceOnStacks()
                                     : why + ", so they tell no callers";
      if (!advice.empty()) note_on_stacks_ = Cat(diagnosis.name, ": ", advice);
    }
  }

  void NoteEvents(const std::string& name, const trace::TraceStats& stats) {
    const std::vector<std::string>& chosen = settings_.common.events;
    for (const auto& [event, samples] : stats.events) {
      if (!trace::IsEventSelected(chosen, event))
        other_events_.emplace(trace::BaseEventName(event));
    }
    if (chosen.empty() && stats.events_with_branches.size() > 1) {
      note_on_events_ =
          Cat(name, ": the branches of ", QuoteAll(stats.events_with_branches),
              " add up; --event chooses among them");
    }
  }

  void TakeCountsWithoutContexts() {
    std::map<std::pair<Address, Address>, WideSum> bad;
    for (SampleCounter& counter : counters_) {
      std::exchange(counter.range_branches, {})
          .Drain([&](const CountTable::Slot& step) {
            if (step.to != kOutside)
              counts_.branches.push_back(
                  {kNoContext, step.from, step.to, step.count});
            if (step.tag == kOutside || step.from == kOutside) return;
            tally_.ranges += step.count;
            if (program_.code().IsStraight(step.tag, step.from))
              return counts_.ranges.push_back(
                  {kNoContext, step.tag, step.from, step.count});
            tally_.bad_ranges += step.count;
            if (settings_.list_bad_ranges)
              bad[{step.tag, step.from}] += step.count;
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
            {ToContextId(slot.tag), slot.from, slot.to, slot.count});
      });
    }
  }

  program::Program& program_;
  const Settings& settings_;
  const WarningHandler& warn_;
  Counts& counts_;
  BinaryMatcher matcher_;
  SharedUnwindState unwinding_;
  std::deque<SampleCounter> counters_;
  std::vector<trace::SampleSink*> sinks_;
  AddressSamples addresses_;
  SampleTally tally_;
  WideSum samples_ = 0;
  WideSum of_other_processes_ = 0;
  WideSum of_guests_ = 0;
  // The samples and the events that --event has left out.
  WideSum of_other_events_ = 0;
  std::set<std::string> other_events_;
  // The name of one trace with calling contexts and of one without, or "".
  std::string with_contexts_;
  std::string without_contexts_;
  bool has_bad_stacks_ = false;
  // The report has at most one note of each kind, however many traces there
  // are.
  std::string note_on_stacks_;
  std::string note_on_events_;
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
