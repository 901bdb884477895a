// Which indexed version to write. A compiler reads none later than its own, and
// the version tells clang how the hashes of a front-end profile were computed.
#ifndef SLIMPROF_INSTR_FORMATS_VERSIONS_H_
#define SLIMPROF_INSTR_FORMATS_VERSIONS_H_

#include <cstdint>
#include <map>
#include <string>

#include "instr/store/records.h"
#include "instr/store/sum.h"

namespace slimprof::internal::instr {

// What that release's llvm-profdata writes, or the nearest that can be written.
uint32_t IndexedVersionOfLlvm(int release);

// Finds the version that suits the compiler of a merge's inputs.
class VersionChoice {
 public:
  void Note(const std::string& path, const InstrFile& file);

  uint32_t VersionFor(const Sum& sum) const;
  // A front-end input whose compiler cannot use `version`, or else "".
  std::string InputOlderThan(uint32_t version) const;

 private:
  uint32_t indexed_ = 0;   // The latest of the indexed inputs.
  uint32_t for_text_ = 0;  // The first that holds all of the text inputs.
  // For raw inputs, from the earliest version that their compiler may have to
  // the one that is safest for it.
  std::map<uint32_t, uint32_t> for_raw_;
  bool has_front_end_10_ = false;  // Of raw version 10.
  // The front-end input whose compiler has the earliest version, at most this.
  std::string oldest_front_end_;
  uint32_t front_end_limit_ = kShortHashesVersion;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_VERSIONS_H_
