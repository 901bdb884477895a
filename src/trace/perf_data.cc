// The samples of perf.data, and the mappings that they need.

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "base/counts.h"
#include "base/errors.h"
#include "file/cursor.h"
#include "trace/events.h"
#include "trace/perf_header.h"
#include "trace/perf_records.h"
#include "trace/perf_sample.h"
#include "trace/session.h"

namespace slimprof::internal::trace {
namespace {

constexpr uint32_t kAuxTraceRecord = 71;
// These are later than the oldest headers that the project builds with.
constexpr uint32_t kDeferredStackRecord = 22;
constexpr uint16_t kLostToFilter = 1U << 15U;

// The files `path`.N, in the order of their numbers, which may have gaps.
absl::StatusOr<std::vector<std::string>> ListParts(const std::string& path) {
  namespace fs = std::filesystem;
  const std::string prefix = fs::path(path).filename().string() + ".";
  const fs::path folder = fs::path(path).replace_filename(".");
  std::vector<std::pair<uint64_t, std::string>> numbered;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    uint64_t number = 0;
    if (name.starts_with(prefix) &&
        absl::SimpleAtoi(name.substr(prefix.size()), &number))
      numbered.emplace_back(number, path + name.substr(prefix.size() - 1));
  }
  if (error) return FileError(folder.string(), error.value());
  if (numbered.empty()) return FileError(path + ".0", ENOENT);
  std::ranges::sort(numbered);
  std::vector<std::string> parts;
  parts.reserve(numbered.size());
  for (auto& [number, part] : numbered) parts.push_back(std::move(part));
  return parts;
}

// A mapping, a fork or an exec.
struct ProcessEvent {
  uint32_t type;
  uint64_t time;
  uint64_t position;
  Mapping mapping;  // The others use its pid.
  uint32_t parent = 0;
  MappedFile file = {};
};

// Before each sample of a batch.
struct SamplePlace {
  uint64_t position;  // Among the records.
  uint64_t offset;
};

class PerfDataReader {
 public:
  PerfDataReader(TraceStream& stream, Reading& reading)
      : stream_(stream), reading_(reading) {}

  absl::Status Read() {
    ASSIGN_OR_RETURN(const InputPtr file, stream_.Whole());
    RETURN_IF_ERROR(header_.Read(*file));
    parts_.push_back({file, header_.data_begin, header_.data_end});
    stored_size_ = std::max(stream_.stored_size(), stream_.stored_bytes_read());
    if (header_.is_directory) {
      RETURN_IF_ERROR(WithPrefix(
          reading_.name() +
              ": its samples are in the other files of its directory",
          OpenParts()));
    }
    reading_.facts().format = header_.is_pipe        ? "perf.data, pipe mode"
                              : header_.is_directory ? "perf.data, directory"
                                                     : "perf.data";
    // A sample may come before its mapping, so those are all read first.
    RETURN_IF_ERROR(ReadProcessEvents());
    ApplyProcessEvents();
    DescribeEvents();
    next_part_ = 0;
    position_ = 0;
    return reading_.Run([this](Batch& batch) { return Fill(batch); },
                        [this](const Batch& batch, Reading::Worker& worker) {
                          ReadSamples(batch.bytes.view(), worker);
                        });
  }

 private:
  struct Part {
    InputPtr file;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  absl::Status OpenParts() {
    ASSIGN_OR_RETURN(const auto paths, ListParts(stream_.path()));
    for (const std::string& path : paths) {
      ASSIGN_OR_RETURN(InputPtr file, Input::Open(path, /*unpack=*/false));
      stored_size_ += file->bytes().size();
      parts_.push_back({std::move(file)});
    }
    return absl::OkStatus();
  }

  // Of all the parts in turn. Empty at the end.
  absl::StatusOr<std::string_view> NextRecord() {
    for (;; reader_.reset()) {
      if (!reader_) {
        if (next_part_ == parts_.size()) return std::string_view();
        const Part& part = parts_[next_part_++];
        reader_.emplace(*part.file, part.begin, part.end);
      }
      ASSIGN_OR_RETURN(const std::string_view record, reader_->Next());
      ++position_;
      if (!record.empty()) return record;
      RETURN_IF_ERROR(
          parts_[next_part_ - 1].file->CheckUnchanged(Freshness::kNow));
      if (reader_->is_cut() && cut_.empty())
        cut_ = Cat(parts_[next_part_ - 1].file->name(), ": byte ",
                   reader_->offset());
    }
  }

  absl::Status ReadProcessEvents() {
    for (;;) {
      ASSIGN_OR_RETURN(const std::string_view record, NextRecord());
      if (record.empty()) break;
      if (Load<uint32_t>(record.data()) == PERF_RECORD_SAMPLE) continue;
      RETURN_IF_ERROR(reading_.Keep(record.size(), stored_size_));
      header_.AddRecord(record);
      RETURN_IF_ERROR(AddProcessEvent(record));
    }
    records_ = position_;
    WarnOfDamage();
    return absl::OkStatus();
  }

  void WarnOfDamage() const {
    const WarningHandler& warn = reading_.options().warn;
    if (!cut_.empty()) {
      Warn(warn, cut_, ": the trace is cut; the records before are used");
    } else if (!header_.is_pipe &&
               (header_.data_end == 0 || header_.lacks_features)) {
      Warn(warn, reading_.name(),
           ": the trace is cut, as when perf is killed; its records are used, "
           "but its build ids are lost");
    } else if (header_.has_damaged_build_ids) {
      Warn(warn, reading_.name(),
           ": its table of build ids is damaged, so some files are known only "
           "by their names");
    }
    if (header_.trailing_bytes != 0) {
      Warn(warn, reading_.name(), ": its ", header_.trailing_bytes,
           " trailing bytes are no part of perf.data, and are left out");
    }
  }

  absl::Status AddProcessEvent(std::string_view record) {
    const auto type = Load<uint32_t>(record.data());
    const auto misc = Load<uint16_t>(record.data() + 4);
    const std::string& name = parts_[next_part_ - 1].file->name();
    Cursor body({record, name, reader_->offset()}, kRecordHeaderBytes,
                record.size());
    constexpr const char* kWhat = "a record";
    TraceFacts& facts = reading_.facts();
    facts.has_hardware_trace |= type == kAuxTraceRecord;
    if (type == kDeferredStackRecord)
      facts.user_frames = TraceFacts::UserFrames::kDeferred;
    if (type == PERF_RECORD_LOST ||
        (type == PERF_RECORD_LOST_SAMPLES && (misc & kLostToFilter) == 0)) {
      if (type == PERF_RECORD_LOST) body.U64(kWhat);
      // perf may state the same loss in both ways.
      uint64_t& lost = lost_[type == PERF_RECORD_LOST ? 0 : 1];
      lost = SaturatingAdd(lost, body.U64(kWhat));
      facts.lost = std::ranges::max(lost_);
      return body.status();
    }
    const bool is_mapping =
        (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) &&
        !IsOfGuest(record);
    const bool is_exec =
        type == PERF_RECORD_COMM && (misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
    // With this flag, perf only tells of a process that was running before it.
    const bool is_fork =
        type == PERF_RECORD_FORK && (misc & PERF_RECORD_MISC_FORK_EXEC) == 0;
    if (!is_mapping && !is_exec && !is_fork) return absl::OkStatus();

    ProcessEvent event{type, TimeOf(record), position_, {body.U32(kWhat)}};
    event.parent = body.U32(kWhat);
    bool executable = (misc & PERF_RECORD_MISC_MMAP_DATA) == 0;
    if (is_mapping) {
      Mapping& mapping = event.mapping;
      mapping.begin = body.U64(kWhat);
      mapping.end = SaturatingAdd(mapping.begin, body.U64(kWhat));
      mapping.offset = body.U64(kWhat);
      if (type == PERF_RECORD_MMAP2) {
        const std::string_view id = body.Take(24, kWhat);
        // The kernel may leave the flag set for another recording that asked.
        if ((misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0 &&
            header_.maps_with_build_ids && body.ok())
          event.file.build_id = id.substr(4, static_cast<uint8_t>(id[0]));
        if (event.file.build_id.empty() && body.ok())
          event.file.inode = Load<uint64_t>(&id[8]);
        const uint32_t protection = body.U32(kWhat);
        body.U32(kWhat);
        // Old kernels, and perf for the kernel itself, leave it 0.
        if (protection != 0) executable = (protection & PROT_EXEC) != 0;
      }
      event.file.path = UpToNul(body.rest());
    }
    if (is_mapping ? executable : is_exec || event.mapping.pid != event.parent)
      process_events_.push_back(std::move(event));
    return body.status();
  }

  // The time that ends a record other than a sample.
  uint64_t TimeOf(std::string_view record) const {
    const PerfEvent* event = header_.EventWithId(0);
    if (event != nullptr && (event->sample_type & PERF_SAMPLE_IDENTIFIER) != 0)
      event = header_.EventWithId(
          Load<uint64_t>(record.data() + record.size() - 8));
    if (event == nullptr || (event->sample_type & PERF_SAMPLE_TIME) == 0)
      return 0;
    const uint64_t from_end =
        8 * (1 + Words(event->sample_type &
                       (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                        PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)));
    return from_end < record.size()
               ? Load<uint64_t>(record.data() + record.size() - from_end)
               : 0;
  }

  void ApplyProcessEvents() {
    has_times_ =
        std::ranges::all_of(header_.events, [](const PerfEvent& event) {
          return event.sample_id_all &&
                 (event.sample_type & PERF_SAMPLE_TIME) != 0;
        });
    const bool lacks_pids =
        std::ranges::any_of(header_.events, [](const PerfEvent& event) {
          return (event.sample_type & PERF_SAMPLE_TID) == 0;
        });
    if (has_times_)
      std::ranges::stable_sort(process_events_, {}, &ProcessEvent::time);
    for (ProcessEvent& event : std::exchange(process_events_, {})) {
      const uint64_t time = has_times_ ? event.time : event.position;
      if (event.type == PERF_RECORD_FORK) {
        reading_.spaces().Fork(time, event.mapping.pid, event.parent);
      } else if (event.type == PERF_RECORD_COMM) {
        reading_.spaces().Exec(time, event.mapping.pid);
      } else {
        if (event.file.build_id.empty())
          event.file.build_id = header_.BuildIdOf(event.file.path);
        reading_.Map(time, event.mapping, std::move(event.file), lacks_pids);
      }
    }
  }

  void DescribeEvents() {
    TraceFacts& facts = reading_.facts();
    bool warned = false;
    for (const PerfEvent& event : header_.events) {
      if (!IsChosen(reading_.options().events, event.name)) continue;
      if (event.FiltersBranches()) facts.filtered_events.push_back(event.name);
      if ((event.sample_type & PERF_SAMPLE_CALLCHAIN) != 0 &&
          event.excludes_user_frames && !event.ListsOpenCalls())
        facts.user_frames = TraceFacts::UserFrames::kExcluded;
      if (event.ListsOpenCalls() && !std::exchange(warned, true)) {
        reading_.Note("the event ", Quote(event.name),
                      " has open calls for branches, which are left out; "
                      "record with perf record -b");
      }
    }
  }

  absl::Status Fill(Batch& batch) {
    while (batch.bytes.size() < Batch::kBytes) {
      ASSIGN_OR_RETURN(const std::string_view record, NextRecord());
      if (record.empty()) break;
      if (Load<uint32_t>(record.data()) != PERF_RECORD_SAMPLE) continue;
      const SamplePlace place{position_, reader_->offset()};
      batch.bytes.Append(
          {reinterpret_cast<const char*>(&place), sizeof(place)});
      batch.bytes.Append(record);
    }
    reading_.ShowProgress(position_, records_);
    return absl::OkStatus();
  }

  void ReadSamples(std::string_view samples, Reading::Worker& worker) const {
    Locator locator(reading_.spaces(), /*unmapped_is_own=*/false);
    while (!samples.empty()) {
      const auto place = Load<SamplePlace>(samples.data());
      samples.remove_prefix(sizeof(place));
      const size_t size = Load<uint16_t>(samples.data() + 6);
      const std::string_view record = samples.substr(0, size);
      samples.remove_prefix(size);
      const PerfEvent* const event = EventOf(record.substr(kRecordHeaderBytes));
      Sample sample;
      if (event == nullptr) {
        worker.AddUnreadable(place.offset, "a sample of an unknown event");
      } else if (!ParseSample(record, *event, worker.stack, worker.branches,
                              sample)) {
        worker.AddUnreadable(place.offset,
                             "a sample that is too short for its fields");
      } else {
        if (!has_times_) sample.time = place.position;
        worker.Add(sample, locator);
      }
    }
  }

  // The id has the same place in the samples of every event.
  const PerfEvent* EventOf(std::string_view body) const {
    const PerfEvent* const first = header_.EventWithId(0);
    if (header_.events.size() < 2) return first;
    const uint64_t type = first->sample_type;
    if ((type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) == 0) return first;
    const size_t at =
        (type & PERF_SAMPLE_IDENTIFIER) != 0
            ? 0
            : 8 * Words(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
    return at + 8 <= body.size()
               ? header_.EventWithId(Load<uint64_t>(&body[at]))
               : nullptr;
  }

  TraceStream& stream_;
  Reading& reading_;
  PerfHeader header_;
  std::vector<Part> parts_;
  uint64_t stored_size_ = 0;  // Of them all, before any unpacking.
  size_t next_part_ = 0;
  std::optional<RecordReader> reader_;
  uint64_t position_ = 0;
  uint64_t records_ = 0;
  std::string cut_;  // Where, if anywhere.
  std::array<uint64_t, 2> lost_ = {};
  std::vector<ProcessEvent> process_events_;
  // Without times, the order of the records serves.
  bool has_times_ = false;
};

}  // namespace

absl::Status ReadPerfData(TraceStream& stream, Reading& reading) {
  return PerfDataReader(stream, reading).Read();
}

}  // namespace slimprof::internal::trace
