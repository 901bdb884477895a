#ifndef SLIMPROF_ANALYSIS_LINE_RESOLVER_H_
#define SLIMPROF_ANALYSIS_LINE_RESOLVER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/shared/report_command.h"
#include "cli/print/function_report.h"
#include "analysis/explain.h"

namespace slimprof::internal::cli {

// Turns the offsets in some functions into files and lines, if they can be
// known.
class Placer {
 public:
  static absl::StatusOr<Placer> Create(const BinaryFlags& binary,
                                       const Words& functions,
                                       const FunctionFacts& facts);

  const std::optional<Declaration>& StartOf(const std::string& name) const {
    return functions_.at(name).start;
  }
  FunctionPage::Place At(const std::string& name, Offset offset) const;

 private:
  struct Function {
    std::optional<Declaration> start;
    Binary::ProbeLines probes;
    std::vector<uint16_t> lines;  // The offsets that have code.
    std::optional<uint32_t> first_stale;
  };

  explicit Placer(OffsetUnit unit) : unit_(unit) {}

  OffsetUnit unit_;
  std::map<std::string, Function> functions_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_LINE_RESOLVER_H_
