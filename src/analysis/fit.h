// How well a profile of any kind fits a program, and why not.
#ifndef SLIMPROF_ANALYSIS_FIT_H_
#define SLIMPROF_ANALYSIS_FIT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "analysis/binary/binary_reader.h"
#include "base/counts.h"
#include "analysis/name_search.h"
#include "analysis/remapping.h"

namespace slimprof::internal::cli {

struct CodedWarning {
  std::string code;
  std::string message;
};

struct Fit {
  enum class Reason : uint8_t {
    kMissing,
    kSuffix,
    kMangling,
    kPath,
    kChecksum,
    kLines
  };
  struct Miss {
    FoundName name;
    WideSum samples;
    Reason reason;
    std::string found_as = {};  // The program's name for it.
  };

  // Sorts the misses, finds those that the program has under other names, and
  // adds the causes. The program has been read whole, and `remapping` is done.
  void Explain(const Binary& binary,
               absl::FunctionRef<bool(std::string_view)> is_in_profile);

  WideSum samples = 0;
  WideSum found = 0;      // In functions that the program has.
  WideSum fitting = 0;    // Of those, where nothing is known to have changed.
  WideSum unchecked = 0;  // Of those, where only the name could be checked.
  // In functions that were found by leaving out the program's ".__uniq.".
  WideSum found_by_stem = 0;
  // Whether GUIDs of the profile may stand for names with that suffix.
  bool hides_unique_suffixes = false;
  const char* evidence = "lines";  // Or "checksums".
  std::vector<Miss> misses = {};
  std::vector<CodedWarning> causes = {};
  Remapping remapping = {};
  const char* remapping_lack = nullptr;  // Why it may be incomplete.
};

const char* ReasonName(Fit::Reason reason);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_FIT_H_
