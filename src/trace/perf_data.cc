// The samples of perf.data, and the mappings that they need.

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <map>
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

// PERF_RECORD_MISC_LOST_SAMPLES_BPF: a filter has dropped the samples.
constexpr uint16_t kLostToFilter = 1U << 15U;

// The files `path`.N of `perf record --threads`, by N, which may have gaps.
absl::StatusOr<std::multimap<uint64_t, std::string>> ListDataFiles(
    const std::string& path) {
  namespace fs = std::filesystem;
  const std::string prefix = fs::path(path).filename().string() + ".";
  const fs::path folder = fs::path(path).replace_filename(".");
  std::multimap<uint64_t, std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    uint64_t number = 0;
    if (name.starts_with(prefix) &&
        absl::SimpleAtoi(name.substr(prefix.size()), &number))
      paths.emplace(number, path + name.substr(prefix.size() - 1));
  }
  if (error) return FileError(folder.string(), error.value());
  if (paths.empty()) return FileError(path + ".0", ENOENT);
  return paths;
}

// A mapping, a fork or an exec.
struct ProcessEvent {
  uint32_t type;
  uint64_t time;
  uint64_t position;
  Mapping mapping;  // A fork or an exec uses only its pid.
  uint32_t parent = 0;
  MappedFile file = {};
};

// Precedes each sample record in a batch.
struct SamplePlace {
  uint64_t position;  // The number of the record.
  uint64_t offset;
};

class PerfDataReader {
 public:
  PerfDataReader(TraceStream& stream, Session& session)
      : stream_(stream), session_(session) {}

  absl::Status Read() {
    ASSIGN_OR_RETURN(const InputPtr file, stream_.Whole());
    RETURN_IF_ERROR(header_.Read(*file));
    files_.push_back({file, header_.data_begin, header_.data_end});
    stored_size_ = std::max(stream_.stored_size(), stream_.stored_bytes_read());
    if (header_.is_directory) {
      RETURN_IF_ERROR(WithPrefix(
          session_.name() +
              ": its samples are in the other files of its directory",
          OpenDataFiles()));
    }
    session_.stats().format = header_.is_pipe        ? "perf.data, pipe mode"
                              : header_.is_directory ? "perf.data, directory"
                                                     : "perf.data";
    // A sample may come before its mapping, so all mappings are read first.
    RETURN_IF_ERROR(ReadProcessEvents());
    ApplyProcessEvents();
    DescribeEvents();
    next_file_ = 0;
    position_ = 0;
    return session_.Run([this](Batch& batch) { return Fill(batch); },
                        [this](const Batch& batch, Session::Worker& worker) {
                          ReadSamples(batch.bytes.view(), worker);
                        });
  }

 private:
  struct DataFile {
    InputPtr file;
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  absl::Status OpenDataFiles() {
    ASSIGN_OR_RETURN(const auto paths, ListDataFiles(stream_.path()));
    for (const auto& [number, path] : paths) {
      ASSIGN_OR_RETURN(InputPtr file, Input::Open(path, /*decompress=*/false));
      stored_size_ += file->bytes().size();
      files_.push_back({std::move(file)});
    }
    return absl::OkStatus();
  }

  // The next record of all the data files in turn. Empty at the end.
  absl::StatusOr<std::string_view> NextRecord() {
    for (;; reader_.reset()) {
      if (!reader_) {
        if (next_file_ == files_.size()) return std::string_view();
        const DataFile& data = files_[next_file_++];
        reader_.emplace(*data.file, data.begin, data.end);
      }
      ASSIGN_OR_RETURN(const std::string_view record, reader_->Next());
      ++position_;
      if (!record.empty()) return record;
      RETURN_IF_ERROR(files_[next_file_ - 1].file->CheckUnchanged());
      if (reader_->is_cut() && cut_.empty())
        cut_ = Cat(files_[next_file_ - 1].file->name(), ": byte ",
                   reader_->offset());
    }
  }

  absl::Status ReadProcessEvents() {
    for (;;) {
      ASSIGN_OR_RETURN(const std::string_view record, NextRecord());
      if (record.empty()) break;
      if (HeaderOf(record).type == PERF_RECORD_SAMPLE) continue;
      RETURN_IF_ERROR(session_.CountRetainedBytes(record.size(), stored_size_));
      header_.AddRecord(record);
      RETURN_IF_ERROR(AddProcessEvent(record));
    }
    records_ = position_;
    WarnOfDamage();
    return absl::OkStatus();
  }

  void WarnOfDamage() const {
    const WarningHandler& warn = session_.options().warn;
    if (!cut_.empty()) {
      Warn(warn, cut_, ": the trace is cut; the records before are used");
    } else if (!header_.is_pipe &&
               (header_.data_end == 0 || header_.lacks_features)) {
      Warn(warn, session_.name(),
           ": the trace is cut, as when perf is killed; its records are used, "
           "but its build ids are lost");
    } else if (header_.has_damaged_build_ids) {
      Warn(warn, session_.name(),
           ": its table of build ids is damaged, so some files are known only "
           "by their names");
    }
    if (header_.trailing_bytes != 0) {
      Warn(warn, session_.name(), ": its ", header_.trailing_bytes,
           " trailing bytes are no part of perf.data, and are left out");
    }
  }

  absl::Status AddProcessEvent(std::string_view record) {
    const auto [type, misc, size] = HeaderOf(record);
    const std::string& name = files_[next_file_ - 1].file->name();
    Cursor body({record, name, reader_->offset()}, kRecordHeaderBytes, size);
    constexpr const char* kWhat = "a record";
    TraceStats& stats = session_.stats();
    stats.has_hardware_trace |= type == kAuxTraceRecord;
    if (type == kDeferredStackRecord)
      stats.user_frames = TraceStats::UserFrames::kDeferred;
    if (type == PERF_RECORD_LOST ||
        (type == PERF_RECORD_LOST_SAMPLES && (misc & kLostToFilter) == 0)) {
      if (type == PERF_RECORD_LOST) body.U64(kWhat);
      // perf may state the same loss in both ways.
      uint64_t& lost = lost_[type == PERF_RECORD_LOST ? 0 : 1];
      lost = SaturatingAdd(lost, body.U64(kWhat));
      stats.lost = std::ranges::max(lost_);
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

    ProcessEvent event{
        type, TimeOfRecord(record, header_), position_, {body.U32(kWhat)}};
    event.parent = body.U32(kWhat);
    bool executable = (misc & PERF_RECORD_MISC_MMAP_DATA) == 0;
    if (is_mapping) {
      Mapping& mapping = event.mapping;
      mapping.begin = body.U64(kWhat);
      mapping.end = SaturatingAdd(mapping.begin, body.U64(kWhat));
      mapping.offset = body.U64(kWhat);
      if (type == PERF_RECORD_MMAP2) {
        const std::string_view id = body.Take(24, kWhat);
        // The kernel may leave this flag set because another recording asked
        // for build ids.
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
        session_.spaces().Fork(time, event.mapping.pid, event.parent);
      } else if (event.type == PERF_RECORD_COMM) {
        session_.spaces().Exec(time, event.mapping.pid);
      } else {
        if (event.file.build_id.empty())
          event.file.build_id = header_.BuildIdOf(event.file.path);
        session_.Map(time, event.mapping, std::move(event.file), lacks_pids);
      }
    }
  }

  void DescribeEvents() {
    TraceStats& stats = session_.stats();
    bool warned = false;
    for (const PerfEvent& event : header_.events) {
      if (!IsEventSelected(session_.options().events, event.name)) continue;
      if (event.FiltersBranches()) stats.filtered_events.push_back(event.name);
      if ((event.sample_type & PERF_SAMPLE_CALLCHAIN) != 0 &&
          event.excludes_user_frames && !event.ListsOpenCalls())
        stats.user_frames = TraceStats::UserFrames::kExcluded;
      if (event.ListsOpenCalls() && !std::exchange(warned, true)) {
        session_.WarnLater("the event ", Quote(event.name),
                           " has open calls for branches, which are left out; "
                           "record with perf record -b");
      }
    }
  }

  absl::Status Fill(Batch& batch) {
    while (batch.bytes.size() < Batch::kBytes) {
      ASSIGN_OR_RETURN(const std::string_view record, NextRecord());
      if (record.empty()) break;
      if (HeaderOf(record).type != PERF_RECORD_SAMPLE) continue;
      const SamplePlace place{position_, reader_->offset()};
      batch.bytes.Append(
          {reinterpret_cast<const char*>(&place), sizeof(place)});
      batch.bytes.Append(record);
    }
    session_.ShowProgress(position_, records_);
    return absl::OkStatus();
  }

  void ReadSamples(std::string_view samples, Session::Worker& worker) const {
    Locator locator(session_.spaces(), /*unmapped_is_own=*/false);
    while (!samples.empty()) {
      const auto place = Load<SamplePlace>(samples.data());
      samples.remove_prefix(sizeof(place));
      const std::string_view record = samples.substr(0, HeaderOf(samples).size);
      samples.remove_prefix(record.size());
      const PerfEvent* const event = EventOfSample(record, header_);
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

  TraceStream& stream_;
  Session& session_;
  PerfHeader header_;
  std::vector<DataFile> files_;
  // The size of all files, before any decompression.
  uint64_t stored_size_ = 0;
  size_t next_file_ = 0;
  std::optional<RecordReader> reader_;
  uint64_t position_ = 0;
  uint64_t records_ = 0;
  std::string cut_;  // "FILE: byte N" if the trace is cut there.
  // The sums of PERF_RECORD_LOST and of PERF_RECORD_LOST_SAMPLES.
  std::array<uint64_t, 2> lost_ = {};
  std::vector<ProcessEvent> process_events_;
  // If the records have no times, their numbers serve as times.
  bool has_times_ = false;
};

}  // namespace

absl::Status ReadPerfData(TraceStream& stream, Session& session) {
  return PerfDataReader(stream, session).Read();
}

}  // namespace slimprof::internal::trace
