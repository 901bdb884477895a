#ifndef SLIMPROF_INSTR_OPS_KINDS_H_
#define SLIMPROF_INSTR_OPS_KINDS_H_

#include <array>
#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "instr/store/records.h"
#include "slimprof/common.h"

namespace slimprof::internal::instr {

// Checks that the inputs of a merge are instrumented in compatible ways.
class KindChecker {
 public:
  // With `may_mix`, kinds that one file can hold together give only a warning,
  // though no compiler can use the result.
  explicit KindChecker(bool may_mix) : may_mix_(may_mix) {}

  // Refuses a file whose counters mean other things than those before it.
  absl::Status Admit(const std::string& path, const InstrFile& file,
                     const WarningHandler& warn);

  static constexpr size_t kConflictCount = 6;

 private:
  bool may_mix_;
  // The first input on each side of each conflict.
  std::array<std::string, 2 * kConflictCount> first_with_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_KINDS_H_
