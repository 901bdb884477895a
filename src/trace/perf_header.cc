#include "trace/perf_header.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"
#include "file/cursor.h"
#include "trace/perf_records.h"
#include "trace/trace.h"

namespace slimprof::internal::trace {
namespace {

constexpr size_t kPipeHeaderBytes = 16;
constexpr size_t kFileHeaderBytes = 104;

constexpr uint32_t kAttributeRecord = 64;
constexpr uint32_t kBuildIdRecord = 67;
constexpr uint32_t kFeatureRecord = 80;

constexpr uint64_t kBuildIdFeature = 2;
constexpr uint64_t kEventNamesFeature = 12;
constexpr uint64_t kDirectoryFeature = 24;

// Where the path begins in the record of a build id.
constexpr size_t kBuildIdPath = 36;

// As much of it as the file has.
std::string_view Part(std::string_view file, uint64_t offset, uint64_t size) {
  return file.substr(std::min<uint64_t>(offset, file.size()), size);
}

// "[ext4]", "/lib/ext4.ko.xz", or a program of BPF.
bool IsKernelModule(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('[') || name.starts_with("bpf_") ||
         name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos;
}

// An attribute has as many fields as its version had, and the others are 0.
template <typename T>
T Field(std::string_view bytes, size_t offset) {
  return offset + sizeof(T) <= bytes.size() ? Load<T>(bytes.data() + offset)
                                            : 0;
}

// For a file that does not name its events.
std::string NameOfEvent(uint32_t type, uint64_t config) {
  constexpr std::array<const char*, 6> kHardware = {
      "cycles",       "instructions", "cache-references",
      "cache-misses", "branches",     "branch-misses"};
  constexpr std::array<const char*, 4> kSoftware = {
      "cpu-clock", "task-clock", "page-faults", "context-switches"};
  // The upper half tells the kind of core.
  const auto hardware = static_cast<uint32_t>(config);
  if (type == 0 && hardware < kHardware.size()) return kHardware[hardware];
  if (type == 1 && config < kSoftware.size()) return kSoftware[config];
  return Cat("type ", type, ", config 0x", absl::Hex(config));
}

}  // namespace

bool PerfEvent::ListsOpenCalls() const {
  return (sample_type & PERF_SAMPLE_BRANCH_STACK) != 0 &&
         (branch_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
}

bool PerfEvent::FiltersBranches() const {
  // The other bits choose a privilege level, or what an entry holds.
  constexpr uint64_t kKinds =
      PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
      PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX |
      PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP |
      PERF_SAMPLE_BRANCH_CALL;
  return (sample_type & PERF_SAMPLE_BRANCH_STACK) != 0 && !ListsOpenCalls() &&
         (branch_type & PERF_SAMPLE_BRANCH_ANY) == 0 &&
         (branch_type & kKinds) != 0;
}

absl::Status PerfHeader::Read(const Input& file) {
  const std::string& name = file.name();
  const std::string_view bytes = file.bytes();
  const std::string_view header = Part(bytes, 0, kFileHeaderBytes);
  std::array<uint64_t, kFileHeaderBytes / 8> words = {};
  header.copy(reinterpret_cast<char*>(words.data()), sizeof(words));
  is_pipe = words[1] == kPipeHeaderBytes;
  data_begin = kPipeHeaderBytes;
  if (is_pipe) return absl::OkStatus();
  if (header.size() < kFileHeaderBytes)
    return DataLoss(name, ": byte ", header.size(),
                    ": the file is cut in its header");
  const uint64_t entry_size = words[2];
  constexpr uint64_t kMostEvents = 1U << 16U;
  if (words[1] != kFileHeaderBytes || entry_size < 64 || entry_size > 4096 ||
      words[4] / entry_size > kMostEvents || words[5] + words[6] < words[5])
    return DataLoss(name, ": byte 8: the header is damaged");
  data_begin = words[5];
  data_end = words[6] == 0 ? 0 : words[5] + words[6];

  const std::string_view entries = Part(bytes, words[3], words[4]);
  if (entries.size() < words[4])
    return DataLoss(name, ": byte ", words[3],
                    ": the file is cut in its list of events");
  uint64_t end = words[3] + words[4];
  uint64_t id_bytes_allowed = uint64_t{64} << 20U;
  for (size_t at = 0; at + entry_size <= entries.size(); at += entry_size) {
    const std::string_view entry = entries.substr(at, entry_size);
    const auto ids_at = Field<uint64_t>(entry, entry_size - 16);
    const std::string_view ids = Part(
        bytes, ids_at,
        std::min(id_bytes_allowed, Field<uint64_t>(entry, entry_size - 8)));
    if (!ids.empty()) end = std::max(end, ids_at + ids.size());
    id_bytes_allowed -= ids.size();
    AddEvent(entry.substr(0, entry_size - 16), ids);
  }

  is_directory = (words[9] >> kDirectoryFeature & 1U) != 0;
  if (data_end == 0) return absl::OkStatus();
  end = std::max(end, ReadFeatures(bytes, std::span(words).subspan(9)));
  const std::string_view rest = Part(bytes, end, SIZE_MAX);
  const size_t more = rest.find_first_not_of('\0');
  if (more == std::string_view::npos) return absl::OkStatus();
  if (rest.substr(more).starts_with(kPerfMagic))
    return JoinedTraceError(file, end + more);
  trailing_bytes = rest.size();
  return absl::OkStatus();
}

// A table of the features follows the data, in the order of their bits.
uint64_t PerfHeader::ReadFeatures(std::string_view file,
                                  std::span<const uint64_t> bits) {
  uint64_t table = data_end;
  uint64_t end = 0;
  for (uint64_t feature = 0; feature < 64 * bits.size(); ++feature) {
    if ((bits[feature / 64] >> (feature % 64) & 1U) == 0) continue;
    const std::string_view entry = Part(file, table, 16);
    table = SaturatingAdd(table, 16);
    const auto offset = Field<uint64_t>(entry, 0);
    const auto size = Field<uint64_t>(entry, 8);
    end = std::max(end, SaturatingAdd(offset, size));
    if (feature != kBuildIdFeature && feature != kEventNamesFeature) continue;
    const std::string_view bytes = Part(file, offset, size);
    lacks_features |= entry.size() < 16 || bytes.size() < size;
    AddFeature(feature, bytes);
  }
  return std::max(end, table);
}

void PerfHeader::AddRecord(std::string_view record) {
  const std::string_view body = record.substr(kRecordHeaderBytes);
  const auto type = Load<uint32_t>(record.data());
  if (type == kAttributeRecord) {
    const size_t size = std::min<size_t>(body.size(), Field<uint32_t>(body, 4));
    AddEvent(body.substr(0, size), body.substr(size));
  } else if (type == kBuildIdRecord) {
    AddBuildId(record);
  } else if (type == kFeatureRecord && body.size() >= 8) {
    AddFeature(Load<uint64_t>(body.data()), body.substr(8));
  }
}

void PerfHeader::AddEvent(std::string_view attribute, std::string_view ids) {
  constexpr unsigned kSampleIdAllBit = 18;
  constexpr unsigned kExcludeUserFramesBit = 22;
  constexpr unsigned kBuildIdBit = 34;
  const auto has = [flags = Field<uint64_t>(attribute, 40)](unsigned bit) {
    return (flags >> bit & 1U) != 0;
  };
  maps_with_build_ids |= has(kBuildIdBit);
  for (size_t at = 0; at + 8 <= ids.size(); at += 8)
    by_id_[Load<uint64_t>(ids.data() + at)] = events.size();
  events.push_back({.name = NameOfEvent(Field<uint32_t>(attribute, 0),
                                        Field<uint64_t>(attribute, 8)),
                    .sample_type = Field<uint64_t>(attribute, 24),
                    .read_format = Field<uint64_t>(attribute, 32),
                    .branch_type = Field<uint64_t>(attribute, 72),
                    .sample_id_all = has(kSampleIdAllBit),
                    .excludes_user_frames = has(kExcludeUserFramesBit)});
}

void PerfHeader::AddFeature(uint64_t feature, std::string_view bytes) {
  if (feature == kEventNamesFeature) AddEventNames(bytes);
  while (feature == kBuildIdFeature && !bytes.empty()) {
    const size_t size = Field<uint16_t>(bytes, 6);
    if (size <= kBuildIdPath || size > bytes.size()) {
      // In pipe mode, padding may follow.
      has_damaged_build_ids |=
          bytes.find_first_not_of('\0') != std::string_view::npos;
      return;
    }
    AddBuildId(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
}

void PerfHeader::AddBuildId(std::string_view record) {
  constexpr size_t kId = 12;
  constexpr size_t kLongestId = 20;
  constexpr uint16_t kHasSize = 0x8000;
  if (record.size() <= kBuildIdPath || IsOfGuest(record)) return;
  const auto flags = Field<uint16_t>(record, 4);
  const size_t size = (flags & kHasSize) != 0
                          ? Field<uint8_t>(record, kId + kLongestId)
                          : kLongestId;
  const std::string_view id = record.substr(kId, std::min(size, kLongestId));
  const std::string_view path = UpToNul(record.substr(kBuildIdPath));
  if ((flags & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
      !IsKernelModule(path))
    kernel_build_id_ = id;
  const auto [known, is_new] = build_ids_.try_emplace(std::string(path), id);
  // Two builds under one path: which a mapping had cannot be told.
  if (known->second != id) known->second.clear();
}

std::string PerfHeader::BuildIdOf(const std::string& path) const {
  // The kernel's mapping has a symbol after its name.
  const bool is_kernel = path.starts_with(kKernelPath);
  const auto found =
      build_ids_.find(is_kernel ? std::string(kKernelPath) : path);
  return found != build_ids_.end() ? found->second
         : is_kernel               ? kernel_build_id_
                                   : "";
}

void PerfHeader::AddEventNames(std::string_view bytes) {
  Cursor cursor({bytes});
  const uint32_t count = cursor.U32("");
  const uint32_t attribute_size = cursor.U32("");
  for (size_t i = 0; i < count && i < events.size(); ++i) {
    cursor.Take(attribute_size, "");
    const uint32_t ids = cursor.U32("");
    const std::string_view name = UpToNul(cursor.Take(cursor.U32(""), ""));
    cursor.Take(uint64_t{8} * ids, "");
    if (!name.empty()) events[i].name = name;
  }
}

const PerfEvent* PerfHeader::EventWithId(uint64_t id) const {
  if (events.empty()) return nullptr;
  // What perf itself makes up has the id 0.
  if (events.size() == 1 || id == 0 || by_id_.empty()) return events.data();
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &events[found->second];
}

}  // namespace slimprof::internal::trace
