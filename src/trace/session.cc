#include "trace/session.h"

#include <algorithm>

#include "base/counts.h"
#include "base/errors.h"
#include "file/input.h"
#include "trace/events.h"

namespace slimprof::internal::trace {

inline Session::Worker::Event& Session::Worker::EventOf(std::string_view name) {
  if (last_event_ == nullptr || last_event_->first != name) {
    const auto [known, is_new] = by_event_.try_emplace(ToAbsl(name));
    if (is_new) {
      known->second = {static_cast<uint32_t>(by_event_.size() - 1),
                       IsEventSelected(options_->events, name)};
    }
    last_event_ = &*known;
  }
  return last_event_->second;
}

void Session::Worker::Add(Sample& sample, Locator& locator) {
  const auto add = [&sample](uint64_t& sum) {
    sum = SaturatingAdd(sum, sample.weight);
  };
  add(stats_.samples);
  Event& event = EventOf(sample.event);
  sample.event_number = event.number;
  add(event.samples);
  event.has_branches |= !sample.branches.empty();
  if (!sample.branches.empty()) add(stats_.with_branches);
  if (!sample.stack.empty()) add(stats_.with_stacks);
  if (options_->pid && sample.stated_pid != kAnyProcess &&
      sample.stated_pid != *options_->pid)
    return add(stats_.of_other_processes);
  if (!event.is_selected) return add(stats_.of_other_events);
  if (sample.in_guest) return add(stats_.of_guests);
  locator.MoveTo(sample.pid, sample.time);
  const uint32_t file = locator.Find(sample.ip).file;
  if (file != kNoFile && file >= by_file_.size()) by_file_.resize(file + 1);
  add(file == kNoFile ? stats_.unmapped : by_file_[file]);
  if (sink_ != nullptr) sink_->Add(sample, locator);
}

void Session::Worker::AddUnreadable(uint64_t offset, std::string_view what) {
  ++stats_.unreadable;
  if (offset < first_unreadable_.first)
    first_unreadable_ = {offset, std::string(what)};
}

Session::Session(const TraceStream& stream, std::span<SampleSink* const> sinks,
                 const TraceOptions& options)
    : name_(stream.name()),
      options_(options),
      work_{sinks.size(), static_cast<int>(sinks.size())},
      workers_(work_) {
  for (size_t i = 0; i < sinks.size(); ++i) {
    workers_[i].sink_ = sinks[i];
    workers_[i].options_ = &options;
  }
}

void Session::Map(uint64_t time, Mapping mapping, MappedFile file,
                  bool for_any_process) {
  const bool is_wanted = !for_any_process || mapping.pid == kKernel ||
                         options_.pid.value_or(mapping.pid) == mapping.pid;
  const auto [known, is_new] = files_.try_emplace(
      {file.path, file.build_id}, static_cast<uint32_t>(stats_.files.size()));
  mapping.file = known->second;
  mapping.anonymous = IsAnonymous(file.path);
  if (options_.bias_of && is_wanted)
    mapping.bias = options_.bias_of(file, mapping);
  stats_.maps_binary |= mapping.bias.has_value();
  if (is_new) stats_.files.push_back(std::move(file));
  MapWithMovedCode(time, mapping, for_any_process, options_.segments, spaces_);
}

absl::Status Session::CountRetainedBytes(uint64_t bytes, uint64_t stored) {
  kept_bytes_ += bytes;
  if (!ExceedsDecompressionLimit(kept_bytes_, stored)) return absl::OkStatus();
  return OutOfRange(name_, ": ", stored, " bytes unpack to ", kept_bytes_,
                    " bytes of mappings and other records that are no samples; "
                    "past ",
                    kDecompressionAllowance >> 20U, " MiB the limit is ",
                    kMaxDecompressionRatio, " times the compressed size");
}

void Session::ShowProgress(uint64_t done, uint64_t total) const {
  if (options_.progress && total != 0)
    options_.progress("counting", std::min(done, total), total);
}

absl::Status Session::Run(absl::FunctionRef<absl::Status(Batch&)> fill,
                          absl::FunctionRef<void(const Batch&, Worker&)> read) {
  std::mutex turn;
  bool ended = false;
  return RunTasks(work_, [&](size_t worker, size_t) {
    for (Batch batch;; batch.bytes.Clear()) {
      {
        const std::scoped_lock lock(turn);
        if (std::exchange(ended, true)) return absl::OkStatus();
        RETURN_IF_ERROR(fill(batch));
        ended = batch.bytes.size() == 0;
      }
      const std::shared_lock unpaused(pause_);
      read(batch, workers_[worker]);
    }
  });
}

TraceStats Session::Finish() {
  std::pair<uint64_t, std::string> first = {UINT64_MAX, ""};
  const auto add = [](uint64_t& sum, uint64_t more) {
    sum = SaturatingAdd(sum, more);
  };
  for (size_t i = 0; i < workers_.size(); ++i) {
    const Worker& worker = workers_[i];
    for (const auto figure :
         {&TraceStats::samples, &TraceStats::with_branches,
          &TraceStats::with_stacks, &TraceStats::of_other_processes,
          &TraceStats::of_other_events, &TraceStats::of_guests,
          &TraceStats::unmapped, &TraceStats::unreadable})
      add(stats_.*figure, worker.stats_.*figure);
    for (size_t file = 0; file < worker.by_file_.size(); ++file)
      add(stats_.files[file].samples, worker.by_file_[file]);
    for (const auto& [name, event] : worker.by_event_) {
      if (name.empty()) continue;
      add(stats_.events[name], event.samples);
      if (event.has_branches)
        stats_.events_with_branches.emplace(BaseEventName(name));
    }
    first = std::min(first, worker.first_unreadable_);
  }
  for (const std::string& warning : warnings_) Warn(options_.warn, warning);
  if (stats_.unreadable != 0) {
    Warn(options_.warn, name_, ": byte ", first.first, ": cannot read ",
         first.second,
         stats_.unreadable > 1 ? Cat(", nor ", stats_.unreadable - 1, " more")
                               : "");
  }
  std::ranges::stable_sort(stats_.files, std::greater(), &MappedFile::samples);
  return std::move(stats_);
}

}  // namespace slimprof::internal::trace
