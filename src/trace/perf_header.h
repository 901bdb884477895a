// What perf.data says about its samples: its events, and its build ids.
#ifndef SLIMPROF_TRACE_PERF_HEADER_H_
#define SLIMPROF_TRACE_PERF_HEADER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "base/hash_table.h"
#include "file/input.h"

namespace slimprof::internal::trace {

struct PerfEvent {
  // Whether its branch stack lists the open calls, as with --call-graph lbr.
  bool ListsOpenCalls() const;
  // Whether it has only some kinds of branch.
  bool FiltersBranches() const;

  std::string name;
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t branch_type = 0;
  bool sample_id_all = false;
  bool excludes_user_frames = false;
};

class PerfHeader {
 public:
  absl::Status Read(const Input& file);
  // In pipe mode the header comes as records. Any record may be given.
  void AddRecord(std::string_view record);

  // The event with this sample id, or null. A lone event matches every id.
  const PerfEvent* EventWithId(uint64_t id) const;

  // The build id of a mapped file, or "" if it is not known.
  std::string BuildIdOf(const std::string& path) const;

  std::vector<PerfEvent> events;
  uint64_t data_begin = 0;
  uint64_t data_end = 0;  // 0 for the end of the file.
  bool is_pipe = false;
  bool is_directory = false;
  bool lacks_features = false;  // Whether the file is cut in its features.
  bool has_damaged_build_ids = false;
  // Whether an event asked for build ids in the records of mappings.
  bool maps_with_build_ids = false;
  // The bytes after the last section that the header lists, unless all are
  // zeros.
  uint64_t trailing_bytes = 0;

 private:
  // Returns where the last feature ends.
  uint64_t ReadFeatures(std::string_view file, std::span<const uint64_t> bits);
  void AddEvent(std::string_view attribute, std::string_view ids);
  void AddFeature(uint64_t feature, std::string_view bytes);
  void AddBuildId(std::string_view record);
  void AddEventNames(std::string_view bytes);

  HashMap<uint64_t, size_t> by_id_;
  HashMap<std::string, std::string> build_ids_;  // By path.
  std::string kernel_build_id_;  // If it is listed under the path of vmlinux.
};

// Up to the first NUL.
inline std::string_view UpToNul(std::string_view bytes) {
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_PERF_HEADER_H_
