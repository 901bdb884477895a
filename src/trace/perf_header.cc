#include "trace/perf_header.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.h"
#include "base/errors.h"
#include "file/cursor.h"
#include "trace/perf_records.h"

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
  constexpr std::array<const char*, 2> kSoftware = {"cpu-clock", "task-clock"};
  if (type == 0 && config < kHardware.size()) return kHardware[config];
  if (type == 1 && config < kSoftware.size()) return kSoftware[config];
  return Cat("type ", type, ", config 0x", absl::Hex(config));
}

}  // namespace

absl::Status PerfHeader::Read(const Input& file) {
  const std::string& name = file.name();
  // As much of it as the file has.
  const auto part = [bytes = file.bytes()](uint64_t offset, uint64_t size) {
    return bytes.substr(std::min<uint64_t>(offset, bytes.size()), size);
  };
  const std::string_view header = part(0, kFileHeaderBytes);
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

  const std::string_view entries = part(words[3], words[4]);
  if (entries.size() < words[4])
    return DataLoss(name, ": byte ", words[3],
                    ": the file is cut in its list of events");
  uint64_t id_bytes_allowed = uint64_t{64} << 20U;
  for (size_t at = 0; at + entry_size <= entries.size(); at += entry_size) {
    const std::string_view entry = entries.substr(at, entry_size);
    const std::string_view ids = part(
        Field<uint64_t>(entry, entry_size - 16),
        std::min(id_bytes_allowed, Field<uint64_t>(entry, entry_size - 8)));
    id_bytes_allowed -= ids.size();
    AddEvent(entry.substr(0, entry_size - 16), ids);
  }

  // A table of the features follows the data, in the order of their bits.
  uint64_t table = data_end;
  for (uint64_t feature = 0; feature < 64; ++feature) {
    if ((words[9] >> feature & 1U) == 0) continue;
    is_directory |= feature == kDirectoryFeature;
    const uint64_t place = std::exchange(table, table + 16);
    if (data_end == 0 ||
        (feature != kBuildIdFeature && feature != kEventNamesFeature))
      continue;
    const std::string_view entry = part(place, 16);
    const std::string_view bytes =
        part(Field<uint64_t>(entry, 0), Field<uint64_t>(entry, 8));
    lacks_features |=
        entry.size() < 16 || bytes.size() < Field<uint64_t>(entry, 8);
    AddFeature(feature, bytes);
  }
  return absl::OkStatus();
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
  for (size_t at = 0; at + 8 <= ids.size(); at += 8)
    by_id_[Load<uint64_t>(ids.data() + at)] = events.size();
  events.push_back(
      {.name = NameOfEvent(Field<uint32_t>(attribute, 0),
                           Field<uint64_t>(attribute, 8)),
       .sample_type = Field<uint64_t>(attribute, 24),
       .read_format = Field<uint64_t>(attribute, 32),
       .branch_type = Field<uint64_t>(attribute, 72),
       .sample_id_all =
           (Field<uint64_t>(attribute, 40) >> kSampleIdAllBit & 1U) != 0});
}

void PerfHeader::AddFeature(uint64_t feature, std::string_view bytes) {
  if (feature == kEventNamesFeature) AddEventNames(bytes);
  while (feature == kBuildIdFeature && bytes.size() >= kRecordHeaderBytes) {
    const size_t size = Field<uint16_t>(bytes, 6);
    if (size < kRecordHeaderBytes || size > bytes.size()) return;
    AddBuildId(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
}

void PerfHeader::AddBuildId(std::string_view record) {
  constexpr size_t kId = 12;
  constexpr size_t kLongestId = 20;
  constexpr size_t kPath = 36;
  constexpr uint16_t kHasSize = 0x8000;
  if (record.size() <= kPath) return;
  const size_t size = (Field<uint16_t>(record, 4) & kHasSize) != 0
                          ? Field<uint8_t>(record, kId + kLongestId)
                          : kLongestId;
  const std::string_view id = record.substr(kId, std::min(size, kLongestId));
  const auto [known, is_new] =
      build_ids.try_emplace(std::string(UpToNul(record.substr(kPath))), id);
  // Two builds under one path: which a mapping had cannot be told.
  if (known->second != id) known->second.clear();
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
