// The rule of file/merge_rules.h for a merge whose output is one of its inputs.
#ifndef SLIMPROF_INSTR_OPS_REPLACEMENT_H_
#define SLIMPROF_INSTR_OPS_REPLACEMENT_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "instr/formats/write.h"
#include "instr/ops/merge.h"
#include "instr/store/records.h"
#include "instr/store/sum.h"

namespace slimprof::internal::instr {

// What the merge has seen of that input. Mostly it spares a second reading.
struct ReplacedInput {
  // As MergeSettings::on_input.
  void Note(const InstrFile* file);

  std::string path;
  bool failed = false;
  // An indexed version from which on all of it is certain to be kept.
  std::optional<uint32_t> kept_from_version = {};
};

absl::Status CheckReplacement(const ReplacedInput& input, const Sum& result,
                              const MergeSettings& merge,
                              const WriteSettings& write);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_REPLACEMENT_H_
