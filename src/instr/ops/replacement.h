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

// What a merge has seen of the input that its output will replace. That mostly
// spares reading the input again.
struct ReplacedInput {
  // Takes the file that MergeSettings::on_input gives.
  void Note(const InstrFile* file);

  std::string path;
  bool failed = false;
  // The oldest indexed version that is certain to hold all of the input.
  std::optional<uint32_t> kept_from_version = {};
};

absl::Status CheckInstrReplacement(const ReplacedInput& input,
                                   const Sum& result,
                                   const MergeSettings& merge,
                                   const WriteSettings& write);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_REPLACEMENT_H_
