#include "generate/perf_file.h"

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

std::string Attribute(bool second) {
  perf_event_attr attribute = {};
  attribute.size = sizeof(attribute);
  attribute.config =
      second ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
  attribute.sample_period = 1000;
  attribute.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
                          PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                          PERF_SAMPLE_BRANCH_STACK |
                          (second ? PERF_SAMPLE_READ | PERF_SAMPLE_RAW : 0);
  attribute.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
  attribute.branch_sample_type =
      PERF_SAMPLE_BRANCH_ANY | (second ? PERF_SAMPLE_BRANCH_HW_INDEX : 0);
  attribute.sample_id_all = 1;
  return {reinterpret_cast<const char*>(&attribute), sizeof(attribute)};
}

std::string BuildIdRecord(std::string id) {
  id.resize(24);
  return Record(
      67, PERF_RECORD_MISC_USER,
      "\xff\xff\xff\xff" + id + Padded("/bin/app") + std::string(4, '\0'));
}

}  // namespace

void PerfFile::Map(uint32_t pid, uint64_t time, uint64_t address,
                   uint64_t offset, const std::string& path, bool executable) {
  records += Record(
      PERF_RECORD_MMAP2, executable ? 0 : PERF_RECORD_MISC_MMAP_DATA,
      AsBytes({Pair(pid, pid), address, 0x8000, offset, 0, 0, 0,
               Pair(PROT_READ | (executable ? PROT_EXEC : 0), MAP_PRIVATE)}) +
          Padded(path) + Trailer(pid, time));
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

void PerfFile::Sample(uint32_t pid, uint64_t time,
                      const std::vector<uint64_t>& branches,
                      bool second_event) {
  std::string body =
      AsBytes({second_event ? 2U : 1U, branches[1], Pair(pid, pid), time});
  if (second_event) body += AsBytes({2, 99, 5, 1, 6, 2, Pair(4, 0xdead)});
  body += AsBytes({branches.size() / 2});
  if (second_event) body += AsBytes({7});
  for (size_t i = 0; i < branches.size(); i += 2)
    body += AsBytes({branches[i], branches[i + 1], 0});
  records += Record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body);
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
  const std::string ids = build_id.empty() ? "" : BuildIdRecord(build_id);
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
         Record(64, 0, Attribute(true) + AsBytes({2})) + records +
         (build_id.empty() ? "" : BuildIdRecord(build_id));
}

}  // namespace slimprof::test
