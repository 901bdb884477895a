#include "trace/perf_header.h"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"
#include "file/cursor.h"
#include "trace/perf_records.h"
#include "trace/trace.h"

namespace slimprof::internal::trace {
namespace {

// These two are perf's perf_file_section and perf_file_header.
struct FileSection {
  uint64_t offset;
  uint64_t size;
};
struct FileHeader {
  uint64_t magic;
  uint64_t size;
  uint64_t
      attribute_size;  // With the FileSection of its ids, which follows it.
  FileSection attributes;
  FileSection data;
  FileSection event_types;
  std::array<uint64_t, 4> features;
};
constexpr size_t kPipeHeaderBytes = offsetof(FileHeader, attribute_size);

// These bound the memory that a damaged header can claim.
constexpr uint64_t kMaxEvents = 1U << 16U;
constexpr uint64_t kMaxAttributeBytes = 4096;
constexpr uint64_t kMaxIdBytes = uint64_t{64} << 20U;

constexpr uint64_t kBuildIdFeature = 2;
constexpr uint64_t kEventNamesFeature = 12;
constexpr uint64_t kDirectoryFeature = 24;

// Where the path begins in the record of a build id.
constexpr size_t kBuildIdPath = 36;

// The `size` bytes at `offset`, or as many of them as the file has.
std::string_view BytesAt(std::string_view file, uint64_t offset,
                         uint64_t size) {
  return file.substr(std::min<uint64_t>(offset, file.size()), size);
}

// "[ext4]", "/lib/ext4.ko.xz", or a program of BPF.
bool IsKernelModule(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with('[') || name.starts_with("bpf_") ||
         name.ends_with(".ko") || name.find(".ko.") != std::string_view::npos;
}

// A field that does not lie wholly within `bytes` is 0.
template <typename T>
T Field(std::string_view bytes, size_t offset) {
  return offset + sizeof(T) <= bytes.size() ? Load<T>(bytes.data() + offset)
                                            : T{};
}

// A structure of which `bytes` may have only the start. The rest is zeros.
template <typename T>
T LoadPrefix(std::string_view bytes) {
  T value = {};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

// The name of an event, for a file that does not name its events.
std::string NameOfEvent(uint32_t type, uint64_t config) {
  constexpr std::array<const char*, 6> kHardware = {
      "cycles",       "instructions", "cache-references",
      "cache-misses", "branches",     "branch-misses"};
  constexpr std::array<const char*, 4> kSoftware = {
      "cpu-clock", "task-clock", "page-faults", "context-switches"};
  // The upper half of a hardware event's config is the kind of core.
  const auto hardware = static_cast<uint32_t>(config);
  if (type == PERF_TYPE_HARDWARE && hardware < kHardware.size())
    return kHardware[hardware];
  if (type == PERF_TYPE_SOFTWARE && config < kSoftware.size())
    return kSoftware[config];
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
  const auto header = LoadPrefix<FileHeader>(bytes);
  is_pipe = header.size == kPipeHeaderBytes;
  data_begin = kPipeHeaderBytes;
  if (is_pipe) return absl::OkStatus();
  if (bytes.size() < sizeof(header))
    return DataLoss(name, ": byte ", bytes.size(),
                    ": the file is cut in its header");
  const uint64_t entry_size = header.attribute_size;
  const FileSection list = header.attributes;
  data_begin = header.data.offset;
  data_end = header.data.size == 0 ? 0 : data_begin + header.data.size;
  if (header.size != sizeof(header) || entry_size < PERF_ATTR_SIZE_VER0 ||
      entry_size > kMaxAttributeBytes || list.size / entry_size > kMaxEvents ||
      header.data.size > UINT64_MAX - data_begin)
    return DataLoss(name, ": byte 8: the header is damaged");

  const std::string_view entries = BytesAt(bytes, list.offset, list.size);
  if (entries.size() < list.size)
    return DataLoss(name, ": byte ", list.offset,
                    ": the file is cut in its list of events");
  uint64_t end = list.offset + list.size;
  uint64_t id_bytes_allowed = kMaxIdBytes;
  for (size_t at = 0; at + entry_size <= entries.size(); at += entry_size) {
    const std::string_view attribute =
        entries.substr(at, entry_size - sizeof(FileSection));
    const auto place = Field<FileSection>(entries, at + attribute.size());
    const std::string_view ids =
        BytesAt(bytes, place.offset, std::min(id_bytes_allowed, place.size));
    if (!ids.empty()) end = std::max(end, place.offset + ids.size());
    id_bytes_allowed -= ids.size();
    AddEvent(attribute, ids);
  }

  is_directory = (header.features[0] >> kDirectoryFeature & 1U) != 0;
  if (data_end == 0) return absl::OkStatus();
  end = std::max(end, ReadFeatures(bytes, header.features));
  const std::string_view rest = BytesAt(bytes, end, SIZE_MAX);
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
    const std::string_view entry = BytesAt(file, table, 16);
    table = SaturatingAdd(table, 16);
    const auto offset = Field<uint64_t>(entry, 0);
    const auto size = Field<uint64_t>(entry, 8);
    end = std::max(end, SaturatingAdd(offset, size));
    if (feature != kBuildIdFeature && feature != kEventNamesFeature) continue;
    const std::string_view bytes = BytesAt(file, offset, size);
    lacks_features |= entry.size() < 16 || bytes.size() < size;
    AddFeature(feature, bytes);
  }
  return std::max(end, table);
}

void PerfHeader::AddRecord(std::string_view record) {
  const std::string_view body = record.substr(kRecordHeaderBytes);
  const uint32_t type = HeaderOf(record).type;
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
  // An attribute has as many fields as its kernel had.
  const auto attr = LoadPrefix<perf_event_attr>(attribute);
  maps_with_build_ids |= attr.build_id != 0;
  for (size_t at = 0; at + 8 <= ids.size(); at += 8)
    by_id_[Load<uint64_t>(ids.data() + at)] = events.size();
  events.push_back({.name = NameOfEvent(attr.type, attr.config),
                    .sample_type = attr.sample_type,
                    .read_format = attr.read_format,
                    .branch_type = attr.branch_sample_type,
                    .sample_id_all = attr.sample_id_all != 0,
                    .excludes_user_frames = attr.exclude_callchain_user != 0});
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
  const uint16_t flags = HeaderOf(record).misc;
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
