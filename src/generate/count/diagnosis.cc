#include "generate/count/diagnosis.h"

#include <optional>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/errors.h"

namespace slimprof::internal::generate {
namespace {

// Up to this share of late stacks, bad addresses or bad ranges gives no
// warning.
constexpr double kToleratedShare = 0.05;
constexpr const char* kDecodeAdvice =
    "decode that with perf inject --itrace=i100usle --strip";
constexpr const char* kAllBranchesAdvice =
    "record all of them, with perf record -b";

std::string Percent(WideSum part, WideSum whole) {
  return absl::StrFormat("%.0f%%", 100 * Share(part, whole));
}

// "a.so (70%), b (30%)"
std::string ListSampledFiles(const trace::TraceStats& stats) {
  constexpr size_t kMostListed = 6;
  std::string list;
  size_t listed = 0;
  for (const trace::MappedFile& file : stats.files) {
    if (file.samples == 0) break;
    if (listed++ == kMostListed) return list + " and more";
    absl::StrAppend(&list, list.empty() ? "" : ", ", PrintablePath(file.path),
                    " (", Percent(file.samples, stats.samples), ")");
  }
  return list;
}

std::string DescribeLateStacks(const SampleTally& tally) {
  return Cat(Percent(tally.late_stack, tally.WithBranches()),
             " of its call stacks were taken later than their branches "
             "(record a precise event, such as -e cycles:pp)");
}

// Text does not tell that perf filtered its branches. But a full trace has both
// conditional branches and calls or returns, so the lack of either shows it.
bool LacksABranchKind(std::span<const Count> branches,
                      const program::Code& code) {
  bool conditional = false;
  bool between_functions = false;
  for (const Count& branch : branches) {
    if (branch.from == kOutside) continue;
    const program::Instruction instruction = code.At(branch.from);
    conditional |= instruction.kind() == program::Kind::kBranch &&
                   !instruction.is_indirect_jump();
    between_functions |= instruction.kind() == program::Kind::kCall ||
                         instruction.kind() == program::Kind::kReturn;
  }
  return !conditional || !between_functions;
}

// For a message on addresses within instructions: names an instruction that
// could not be decoded, if there is one, since that would explain them too.
std::string Undecodable(const program::Program& program) {
  const std::optional<Address> address = program.code().FirstUndecodable();
  if (!address) return "";
  return Cat("the instruction at 0x",
             absl::Hex(program.image().base() + *address),
             " cannot be decoded, and if that is not the cause, ");
}

}  // namespace

absl::Status Diagnosis::Check(const BinaryMatcher& matcher) const {
  const WarningHandler& warn = settings.common.warn;
  if (stats.lost != 0)
    Warn(warn, name, ": perf lost ", stats.lost, " records while it recorded");
  const std::string& binary = program.name();
  if (tally.off_instruction > tally.on_instruction) {
    return InvalidArgument(
        name, ": ",
        Percent(tally.off_instruction,
                tally.off_instruction + tally.on_instruction),
        " of its addresses in ", binary, " are not those of an instruction; ",
        Undecodable(program), "it is a trace of another build");
  }
  for (const std::string& event : stats.filtered_events) {
    if (tally.WithBranches() == 0 || !stats.events.contains(event)) continue;
    return InvalidArgument(name, ": the event ", Quote(event),
                           " has only some kinds of branch, which do not tell "
                           "what code ran; ",
                           kAllBranchesAdvice);
  }
  if (tally.contested + tally.uncertain != 0) {
    Warn(warn, name, ": another program has the addresses of ", binary,
         " too, and the samples do not tell which process they are of; give "
         "perf.data itself, or add --show-task-events and the field pid to "
         "perf script");
  }
  if (stats.has_hardware_trace && stats.samples != 0 &&
      stats.with_branches == 0)
    Warn(warn, name, ": its hardware trace is left out; ", kDecodeAdvice);
  if (stats.maps_binary) return absl::OkStatus();
  if (!IsUseless()) {
    Warn(warn, name, ": it has no mapping of ", binary,
         ", so any sample at the addresses of that is taken for its own; give "
         "perf script --show-mmap-events");
    return absl::OkStatus();
  }
  for (const trace::MappedFile& file : stats.files) {
    const std::string other = matcher.OtherBuildOf(file);
    if (other.empty()) continue;
    return InvalidArgument(
        name, ": its ", PrintablePath(file.path), " has the build id ",
        absl::BytesToHexString(other), ", but ", binary, " has ",
        absl::BytesToHexString(program.image().file().build_id()));
  }
  return absl::OkStatus();
}

std::string Diagnosis::WhyUseless() const {
  if (stats.samples == 0) {
    return stats.has_hardware_trace
               ? Cat("it has no samples, but a hardware trace; ", kDecodeAdvice)
           : stats.unreadable != 0
               ? "no sample can be read; it should be perf.data, or the text "
                 "of perf script --show-mmap-events -F ip,brstack"
               : "it has no samples";
  }
  const std::optional<uint32_t> pid = settings.common.pid;
  if (stats.of_other_processes == stats.samples)
    return Cat("it has no sample of the process ", *pid);
  if (stats.of_other_processes + stats.of_other_events == stats.samples) {
    const auto quote = [](std::string* list, const auto& event) {
      *list += Quote(event.first);
    };
    return Cat("it has no sample of the chosen event; ",
               stats.events.empty()
                   ? "give perf script the field event"
                   : "it has " + absl::StrJoin(stats.events, ", ", quote));
  }
  if (stats.of_guests == stats.samples)
    return "all its samples are of virtual machines; record within the guest";
  if (tally.in_prologue != 0)
    return "all its samples of the binary are in a prologue or epilogue";
  if (tally.uncertain != 0)
    return "none of its samples is certain to be of " + program.name();
  if (stats.maps_binary && stats.with_stacks != 0 &&
      stats.unmapped > stats.samples / 2) {
    return "its call stacks are in no mapping, as when perf script prints file "
           "offsets for them; give perf.data itself, or perf script -G";
  }
  const std::string files = ListSampledFiles(stats);
  return Cat(
      stats.maps_binary ? "it has no samples in " : "it has no mapping of ",
      program.name(), pid ? Cat(" in the process ", *pid) : "",
      !files.empty() ? "; its samples are in " + files
      : stats.files.empty()
          ? ", or of any file; give perf script --show-mmap-events"
          : "");
}

std::string Diagnosis::WhyNoContexts() const {
  using UserFrames = trace::TraceStats::UserFrames;
  // A kernel is linked in the upper half of the addresses.
  const bool is_kernel = program.image().base() >> 63U != 0;
  if (!is_kernel && stats.user_frames == UserFrames::kExcluded) {
    return "its call stacks have only the kernel's frames, as with "
           "--call-graph dwarf (record with --call-graph fp)";
  }
  if (!is_kernel && stats.user_frames == UserFrames::kDeferred) {
    return "its call stacks are deferred to records that are not read (record "
           "with --call-graph fp, without defer)";
  }
  if (tally.with_stack + tally.late_stack == 0) return "";
  if (tally.late_stack + tally.without_stack > tally.with_stack) {
    return tally.late_stack > tally.without_stack
               ? DescribeLateStacks(tally)
               : Percent(tally.without_stack, tally.WithBranches()) +
                     " of its samples have no call stack";
  }
  if (2 * tally.leaf_outside > tally.with_stack) {
    return Percent(tally.leaf_outside, tally.with_stack) +
           " of its call stacks do not fit their branches (perf script may "
           "have printed file offsets for them; give perf.data itself)";
  }
  if (tally.cut_stacks > tally.whole_stacks) {
    return Percent(tally.cut_stacks, tally.cut_stacks + tally.whole_stacks) +
           " of its call stacks are cut (build with -fno-omit-frame-pointer)";
  }
  return "";
}

std::string Diagnosis::AdviceOnStacks() const {
  return Share(tally.late_stack, tally.WithBranches()) > kToleratedShare
             ? DescribeLateStacks(tally)
             : "";
}

absl::Status CheckRanges(const SampleTally& tally,
                         std::span<const Count> branches,
                         const program::Program& program,
                         const WarningHandler& warn) {
  const bool many_off_instruction =
      Share(tally.off_instruction,
            tally.off_instruction + tally.on_instruction) > kToleratedShare;
  if (many_off_instruction) {
    Warn(warn,
         Percent(tally.off_instruction,
                 tally.off_instruction + tally.on_instruction),
         " of the addresses in ", program.name(),
         " are not those of an instruction; ", Undecodable(program),
         "is it the build that ran?");
  }
  if (Share(tally.bad_ranges, tally.ranges) <= kToleratedShare)
    return absl::OkStatus();
  const std::string problem =
      Percent(tally.bad_ranges, tally.ranges) +
      " of the ranges between two branches cannot have run straight through";
  if (!many_off_instruction && LacksABranchKind(branches, program.code())) {
    return InvalidArgument(problem,
                           ", since the trace has only some kinds of branch; ",
                           kAllBranchesAdvice);
  }
  Warn(warn, problem,
       ", and are left out; the trace lacks branches, or is of another build");
  return absl::OkStatus();
}

absl::Status CheckSampleCount(uint64_t samples, const program::Program& program,
                              const Settings& settings) {
  // The section loop_thin of RESULTS.md measures the harm of fewer samples.
  constexpr uint64_t kMinSamples = 2000;
  if (samples >= kMinSamples || samples == 0 || settings.common.allow_thin)
    return absl::OkStatus();
  return FailedPrecondition(
      program.name(), ": a profile from so few samples without branches (",
      samples, ") can make the program slower; it takes ", kMinSamples,
      ", so record at least ", (kMinSamples + samples - 1) / samples,
      " times as long or as often (perf record -F), or give --allow-thin");
}

}  // namespace slimprof::internal::generate
