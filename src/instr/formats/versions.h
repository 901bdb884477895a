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
  // The path of a front-end input whose compiler cannot use `version`, or "".
  std::string InputOlderThan(uint32_t version) const;

 private:
  uint32_t indexed_ = 0;   // The latest version of any indexed input.
  uint32_t for_text_ = 0;  // The first version that holds all text inputs.
  // For the raw inputs, maps the earliest indexed version that their compiler
  // may have to the version that is safest for that compiler.
  std::map<uint32_t, uint32_t> for_raw_;
  // Whether a front-end input has raw version 10.
  bool has_front_end_10_ = false;
  // The front-end input with the oldest compiler, and the latest indexed
  // version that this compiler may read.
  std::string oldest_front_end_;
  uint32_t front_end_limit_ = kShortHashesVersion;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_VERSIONS_H_
