// The state of reading one trace, in either format: its mappings, its
// statistics and its worker threads.
#ifndef SLIMPROF_TRACE_SESSION_H_
#define SLIMPROF_TRACE_SESSION_H_

#include <cstdint>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/byte_buffer.h"
#include "base/hash_table.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "trace/trace.h"

namespace slimprof::internal::trace {

// Some whole samples of a trace. An empty batch marks its end.
struct Batch {
  static constexpr size_t kBytes = size_t{128} << 10U;

  ByteBuffer bytes;
  uint64_t offset = 0;  // Where the batch begins, in a text trace.
};

class Session {
 public:
  // Tallies and passes on the samples of one thread.
  class Worker {
   public:
    // Sets the sample's `event_number`.
    void Add(Sample& sample, Locator& locator);
    void AddUnreadable(uint64_t offset, std::string_view what);

    // Scratch for a reader.
    std::vector<Branch> branches;
    std::vector<uint64_t> stack;

   private:
    friend class Session;

    struct Event {
      uint32_t number = 0;
      bool is_selected = false;
      bool has_branches = false;
      uint64_t samples = 0;
    };

    Event& EventOf(std::string_view name);

    SampleSink* sink_ = nullptr;
    const TraceOptions* options_ = nullptr;
    TraceStats stats_;
    std::vector<uint64_t> by_file_;
    HashMap<std::string, Event> by_event_;
    std::pair<const std::string, Event>* last_event_ = nullptr;
    std::pair<uint64_t, std::string> first_unreadable_ = {UINT64_MAX, ""};
  };

  Session(const TraceStream& stream, std::span<SampleSink* const> sinks,
          const TraceOptions& options);

  const std::string& name() const { return name_; }
  const TraceOptions& options() const { return options_; }
  TraceStats& stats() { return stats_; }
  AddressSpaces& spaces() { return spaces_; }
  // For `fill`: waits until no batch is being read, so that spaces() may
  // change.
  std::unique_lock<std::shared_mutex> PauseWorkers() {
    return std::unique_lock(pause_);
  }
  // Finish() gives these warnings, on the caller's thread.
  void WarnLater(const auto&... warning) {
    warnings_.push_back(Cat(name_, ": ", warning...));
  }

  // Adds an executable mapping, after filling in its file and its bias.
  void Map(uint64_t time, Mapping mapping, MappedFile file,
           bool for_any_process);
  // Counts `bytes` of records other than samples. Those stay in memory, so they
  // are held to the limit of decompression against the trace's `stored` bytes.
  absl::Status CountRetainedBytes(uint64_t bytes, uint64_t stored);
  void ShowProgress(uint64_t done, uint64_t total) const;

  // Each worker in turn calls `fill`, and then `read`s that batch beside the
  // others.
  absl::Status Run(absl::FunctionRef<absl::Status(Batch&)> fill,
                   absl::FunctionRef<void(const Batch&, Worker&)> read);
  TraceStats Finish();

 private:
  std::string name_;
  const TraceOptions& options_;
  Work work_;
  PerWorker<Worker> workers_;
  AddressSpaces spaces_;
  std::shared_mutex pause_;
  std::vector<std::string> warnings_;
  TraceStats stats_;
  uint64_t kept_bytes_ = 0;
  HashMap<std::pair<std::string, std::string>, uint32_t> files_;
};

absl::Status ReadPerfData(TraceStream& stream, Session& session);
absl::Status ReadPerfScript(TraceStream& stream, Session& session);
bool StartsLikePerfScript(std::string_view start);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_SESSION_H_
