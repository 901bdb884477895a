// Reads the samples of perf.data, or of the text that `perf script` prints, on
// several threads and in constant memory.
#ifndef SLIMPROF_TRACE_TRACE_H_
#define SLIMPROF_TRACE_TRACE_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/common.h"
#include "trace/address_spaces.h"
#include "trace/huge_pages.h"
#include "trace/trace_stream.h"

namespace slimprof::internal::trace {

// The path of the kernel's mapping is this, and then the name of a symbol.
inline constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

struct Branch {
  uint64_t from;
  uint64_t to;
};

struct Sample {
  uint32_t pid = kAnyProcess;
  // The pid that TraceOptions::pid is compared with. Text often has only a
  // thread id, or nothing.
  uint32_t stated_pid = kAnyProcess;
  uint64_t time = 0;
  uint64_t weight = 1;
  uint64_t ip = 0;
  std::span<const Branch> branches = {};  // Newest first.
  std::span<const uint64_t> stack = {};   // Leaf first.
  std::string_view event = {};  // Empty if the text has no such field.
  // Each worker numbers the events of a trace from 0, as it meets them.
  uint32_t event_number = 0;
  // Whether its addresses are those of a virtual machine.
  bool in_guest = false;
};

// Takes the samples that one worker reads, in no particular order.
class SampleSink {
 public:
  virtual ~SampleSink() = default;
  // `locator` is at the sample's process and time.
  virtual void Add(const Sample& sample, Locator& locator) = 0;
};

struct MappedFile {
  std::string path;
  std::string build_id = {};  // As bytes. Empty if the trace does not tell.
  uint64_t inode = 0;         // From its first mapping, or 0 if unknown.
  uint64_t samples = 0;       // Those whose own address is in this file.
};

struct TraceOptions {
  // Leaves out other processes.
  std::optional<uint32_t> pid = {};
  // Unless it is empty, leaves out other events. See IsEventSelected().
  std::span<const std::string> events = {};
  // Gives Mapping::bias for each executable mapping.
  std::function<std::optional<uint64_t>(const MappedFile&, const Mapping&)>
      bias_of = {};
  // The binary's code segments, by which code on huge pages is recognised.
  std::vector<CodeSegment> segments = {};
  WarningHandler warn = {};
  ProgressHandler progress = {};
};

// Statistics of one trace. Each sample counts with its weight.
struct TraceStats {
  std::string format;
  uint64_t samples = 0;
  uint64_t with_branches = 0;
  uint64_t with_stacks = 0;
  uint64_t of_other_processes = 0;
  uint64_t of_other_events = 0;
  uint64_t of_guests = 0;
  uint64_t unmapped = 0;
  // `samples` includes neither the unreadable nor the lost ones.
  uint64_t unreadable = 0;
  uint64_t lost = 0;  // Records that the kernel dropped.
  std::map<std::string, uint64_t> events = {};
  std::set<std::string> events_with_branches = {};  // By BaseEventName().
  std::vector<MappedFile> files = {};               // Most samples first.
  // The events that recorded only some kinds of branch.
  std::vector<std::string> filtered_events = {};
  // Why the stacks have only the kernel's frames, if that is so.
  enum class UserFrames : uint8_t { kInSamples, kExcluded, kDeferred };
  UserFrames user_frames = UserFrames::kInSamples;
  bool maps_binary = false;
  bool has_hardware_trace = false;  // Such as Intel PT, which perf must decode.
};

// There is a worker for each sink. A sink may be null.
absl::StatusOr<TraceStats> ReadTrace(TraceStream& stream,
                                     std::span<SampleSink* const> sinks,
                                     const TraceOptions& options);

bool StartsLikeTrace(std::string_view start);

// A line of PERF_RECORD_MMAP or PERF_RECORD_MMAP2.
struct MappingLine {
  Mapping mapping;
  MappedFile file;
  bool executable;
};
std::optional<MappingLine> ParseMappingLine(std::string_view line);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_TRACE_H_
