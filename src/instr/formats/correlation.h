// Under -profile-correlate, a raw file has only counters, and its program keeps
// the records and the names.
#ifndef SLIMPROF_INSTR_FORMATS_CORRELATION_H_
#define SLIMPROF_INSTR_FORMATS_CORRELATION_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/name.h"

namespace slimprof::internal::instr {

// A record of a raw profile. Offsets are in bytes, from a section's start.
struct RawRecord {
  Guid guid;
  uint64_t hash;
  uint64_t counters_offset;
  uint32_t counter_count;
  uint32_t bitmap_size = 0;
  uint64_t bitmap_offset = 0;
};

// Where a program keeps its records.
enum class CorrelateBy : uint8_t { kEither, kBinary, kDebugInfo };

struct ProgramPlaces {
  std::vector<std::string> binaries;
  std::vector<std::string> debug_files;
  std::vector<std::string> directories;  // With programs by their build ids.
  // Where the programs in `directories` keep their records.
  CorrelateBy source = CorrelateBy::kEither;
};

// An executable or a shared library.
struct CorrelatedProgram {
  std::string name;  // For messages.
  std::string build_id;
  uint64_t counters_address = 0;
  uint64_t counters_size = 0;
  uint64_t bitmap_address = 0;
  // Either `data` has the records, as a raw file's data section would, or
  // `records` has those of the debug information.
  std::string data;
  std::vector<RawRecord> records;
  std::string names;  // As the names section of a raw file.
};
using ProgramPtr = std::shared_ptr<const CorrelatedProgram>;

// Finds the program that wrote a profile. Safe from many threads.
class Correlation {
 public:
  // Returns the program with a build id, or null. Called once for each id.
  using Finder =
      std::function<absl::StatusOr<ProgramPtr>(const std::string& build_id)>;

  // `find` may be empty.
  Correlation(std::vector<ProgramPtr> given, Finder find)
      : given_(std::move(given)), find_(std::move(find)) {}

  // If `build_id` is empty, the size of the counters section picks the program.
  absl::StatusOr<const CorrelatedProgram*> ProgramOf(
      const std::string& build_id, uint64_t counters_size) const;
  // Whether a program that was given may have this id.
  bool MayHave(const std::string& build_id) const;

 private:
  absl::StatusOr<ProgramPtr> FindOnce(const std::string& build_id) const;

  std::vector<ProgramPtr> given_;
  Finder find_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, absl::StatusOr<ProgramPtr>> found_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_CORRELATION_H_
