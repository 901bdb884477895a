#ifndef SLIMPROF_ANALYSIS_LINE_RESOLVER_H_
#define SLIMPROF_ANALYSIS_LINE_RESOLVER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/binary/binary_reader.h"

namespace slimprof::internal::analysis {

// Turns the offsets in some functions of a profile into files and lines, where
// the program still has the code that was profiled.
class LineResolver {
 public:
  // Reads all that At() needs from `binary`, which may have no program.
  static absl::StatusOr<LineResolver> Create(
      AnyProfile profile, OffsetUnit unit, const Binary& binary,
      const std::vector<std::string>& functions, int threads);

  // Both take one of the `functions` that Create() was given.
  const std::optional<Declaration>& StartOf(const std::string& function) const {
    return functions_.at(function).start;
  }
  Place At(const std::string& function, Offset offset) const;

 private:
  struct Function {
    std::optional<Declaration> start;
    BinaryReader::ProbeLines probes;
    std::vector<uint16_t> lines;  // The offsets that have code.
    std::optional<uint32_t> first_moved;
  };

  explicit LineResolver(OffsetUnit unit) : unit_(unit) {}

  OffsetUnit unit_;
  std::map<std::string, Function> functions_;
};

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_LINE_RESOLVER_H_
