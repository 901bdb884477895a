#ifndef SLIMPROF_TEST_GENERATE_PERF_FILE_H_
#define SLIMPROF_TEST_GENERATE_PERF_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

namespace slimprof::test {

// Writes perf.data with two events. Samples of the second have more fields.
class PerfFile {
 public:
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

  std::string records;
  std::string build_id;  // Of "/bin/app".
  bool is_directory = false;
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_GENERATE_PERF_FILE_H_
