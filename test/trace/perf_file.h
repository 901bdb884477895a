#ifndef SLIMPROF_TEST_TRACE_PERF_FILE_H_
#define SLIMPROF_TEST_TRACE_PERF_FILE_H_

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace slimprof::test {

// Writes perf.data with two events, cycles and instructions. Samples of the
// second have more fields.
class PerfFile {
 public:
  struct MapRecord {
    uint32_t pid = 1;
    uint64_t time = 1;
    uint64_t address = 0;
    uint64_t size = 0x8000;
    uint64_t offset = 0;
    std::string path = "/bin/app";
    uint16_t misc = 0;
    std::string identity = {};  // Its device and inode, or its build id.
  };
  struct Branch {
    uint64_t from;
    uint64_t to;
    uint64_t flags = 0;
  };
  struct SampleRecord {
    uint32_t pid = 1;
    uint64_t time = 100;
    uint64_t ip = 0;
    std::vector<uint64_t> stack = {};
    std::vector<Branch> branches = {};
    uint16_t mode = PERF_RECORD_MISC_USER;
    bool is_second = false;
  };
  struct BuildId {
    std::string path;
    std::string id;
    uint16_t mode = PERF_RECORD_MISC_USER;
  };

  void Add(const MapRecord& map);
  void Add(const SampleRecord& sample);
  void Add(uint32_t type, uint16_t misc, const std::vector<uint64_t>& words);
  void Map(uint32_t pid, uint64_t time, uint64_t address, uint64_t offset,
           const std::string& path, bool executable = true);
  void Fork(uint32_t pid, uint32_t parent, uint64_t time);
  void Exec(uint32_t pid, uint64_t time);
  // `branches` are sources and targets in turn.
  void Sample(uint32_t pid, uint64_t time,
              const std::vector<uint64_t>& branches, bool second_event = false);
  // Packs all the records so far, in pieces that cut through them.
  void Compress();

  std::string AsFile() const;
  std::string AsPipe() const;

  std::string records = {};
  std::string build_id = {};  // Of "/bin/app".
  std::vector<BuildId> other_build_ids = {};
  uint64_t branch_type = PERF_SAMPLE_BRANCH_ANY;  // Of the first event.
  bool excludes_user_frames = false;
  bool maps_with_build_ids = false;
  bool is_directory = false;

 private:
  std::string Attribute(bool second) const;
  std::string BuildIds() const;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_TRACE_PERF_FILE_H_
