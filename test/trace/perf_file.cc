#include "trace/perf_file.h"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <zstd.h>

namespace slimprof::test {
namespace {

std::string AsBytes(const std::vector<uint64_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 8 * words.size()};
}

uint64_t Pair(uint32_t first, uint32_t second) {
  return uint64_t{second} << 32U | first;
}

std::string Padded(std::string text) {
  text.resize((text.size() + 8) / 8 * 8);
  return text;
}

std::string Record(uint32_t type, uint16_t misc, const std::string& body) {
  return AsBytes({Pair(
             type, static_cast<uint32_t>((8 + body.size()) << 16U | misc))}) +
         body;
}

// What ends a record that is no sample.
std::string Trailer(uint32_t pid, uint64_t time) {
  return AsBytes({Pair(pid, pid), time, 1});
}

std::string BuildIdRecord(const PerfFile::BuildId& entry) {
  std::string id = entry.id;
  id.resize(24);
  return Record(
      67, entry.mode,
      "\xff\xff\xff\xff" + id + Padded(entry.path) + std::string(4, '\0'));
}

}  // namespace

std::string PerfFile::Attribute(bool second) const {
  perf_event_attr attribute = {};
  attribute.size = sizeof(attribute);
  attribute.config =
      second ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
  attribute.sample_period = 1000;
  attribute.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
                          PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                          PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK |
                          (second ? PERF_SAMPLE_READ | PERF_SAMPLE_RAW : 0);
  attribute.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
  attribute.branch_sample_type =
      second ? PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX
             : branch_type;
  attribute.sample_id_all = 1;
  attribute.exclude_callchain_user = excludes_user_frames;
  attribute.build_id = maps_with_build_ids;
  return {reinterpret_cast<const char*>(&attribute), sizeof(attribute)};
}

std::string PerfFile::BuildIds() const {
  std::string table =
      build_id.empty() ? "" : BuildIdRecord({"/bin/app", build_id});
  for (const BuildId& entry : other_build_ids) table += BuildIdRecord(entry);
  return table;
}

void PerfFile::Add(uint32_t type, uint16_t misc,
                   const std::vector<uint64_t>& words) {
  records += Record(type, misc, AsBytes(words));
}

void PerfFile::Add(const MapRecord& map) {
  std::string identity = map.identity;
  identity.resize(24);
  const bool is_data = (map.misc & PERF_RECORD_MISC_MMAP_DATA) != 0;
  records += Record(
      PERF_RECORD_MMAP2, map.misc,
      AsBytes({Pair(map.pid, map.pid), map.address, map.size, map.offset}) +
          identity +
          AsBytes({Pair(PROT_READ | (is_data ? 0 : PROT_EXEC), MAP_PRIVATE)}) +
          Padded(map.path) + Trailer(map.pid, map.time));
}

void PerfFile::Map(uint32_t pid, uint64_t time, uint64_t address,
                   uint64_t offset, const std::string& path, bool executable) {
  Add(MapRecord{.pid = pid,
                .time = time,
                .address = address,
                .offset = offset,
                .path = path,
                .misc = static_cast<uint16_t>(
                    executable ? 0 : PERF_RECORD_MISC_MMAP_DATA)});
}

void PerfFile::Fork(uint32_t pid, uint32_t parent, uint64_t time) {
  records += Record(PERF_RECORD_FORK, 0,
                    AsBytes({Pair(pid, parent), Pair(pid, parent), time}) +
                        Trailer(pid, time));
}

void PerfFile::Exec(uint32_t pid, uint64_t time) {
  records +=
      Record(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
             AsBytes({Pair(pid, pid)}) + Padded("x") + Trailer(pid, time));
}

void PerfFile::Add(const SampleRecord& sample) {
  const bool second = sample.is_second;
  std::string body = AsBytes(
      {second ? 2U : 1U, sample.ip, Pair(sample.pid, sample.pid), sample.time});
  if (second) body += AsBytes({2, 99, 5, 1, 6, 2});
  body += AsBytes({sample.stack.size()}) + AsBytes(sample.stack);
  if (second) body += AsBytes({Pair(4, 0xdead)});
  body += AsBytes({sample.branches.size()});
  // As the kernel does, this leaves out the index of no branches.
  if (!sample.branches.empty() &&
      (second || (branch_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0))
    body += AsBytes({7});
  for (const auto& [from, to, flags] : sample.branches)
    body += AsBytes({from, to, flags});
  records += Record(PERF_RECORD_SAMPLE, sample.mode, body);
}

void PerfFile::Sample(uint32_t pid, uint64_t time,
                      const std::vector<uint64_t>& branches,
                      bool second_event) {
  SampleRecord sample{
      .pid = pid, .time = time, .ip = branches[1], .is_second = second_event};
  for (size_t i = 0; i < branches.size(); i += 2)
    sample.branches.push_back({branches[i], branches[i + 1]});
  Add(sample);
}

void PerfFile::Compress() {
  std::string packed(ZSTD_compressBound(records.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), records.data(),
                              records.size(), 1));
  records.clear();
  constexpr size_t kPiece = 333;
  for (size_t at = 0; at < packed.size(); at += kPiece) {
    const std::string piece = packed.substr(at, kPiece);
    records += at % 2 == 0
                   ? Record(81, 0, piece)
                   : Record(83, 0, AsBytes({piece.size()}) + Padded(piece));
    records += Record(68, 0, "");
  }
}

std::string PerfFile::AsFile() const {
  constexpr uint64_t kEntry = sizeof(perf_event_attr) + 16;
  constexpr uint64_t kData = 120 + (2 * kEntry);
  const std::string ids = BuildIds();
  const uint64_t table = kData + records.size();
  return "PERFILE2" +
         AsBytes({104, kEntry, 120, 2 * kEntry, kData, records.size(), 0, 0,
                  4U | (is_directory ? 1U << 24U : 0), 0, 0, 0, 1, 2}) +
         Attribute(false) + AsBytes({104, 8}) + Attribute(true) +
         AsBytes({112, 8}) + records +
         AsBytes({table + 32, ids.size(), table, 8}) + ids;
}

std::string PerfFile::AsPipe() const {
  return "PERFILE2" + AsBytes({16}) +
         Record(64, 0, Attribute(false) + AsBytes({1})) +
         Record(64, 0, Attribute(true) + AsBytes({2})) + records + BuildIds();
}

}  // namespace slimprof::test
