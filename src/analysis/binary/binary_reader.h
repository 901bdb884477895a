#ifndef SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_
#define SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "names/name_pool.h"
#include "program/dwarf/debug_info.h"
#include "slimprof/report.h"

namespace slimprof::internal::analysis {

using program::Declaration;

// A larger offset is of a line above its function, or of code without a line.
inline constexpr uint32_t kLastForwardOffset = 0x7fff;

// What a linked program says of its functions: their names, and with debug
// information their lines. It is read as far as the questions need. For one
// thread at a time, but const methods may run concurrently.
//
// The first failure sticks, and answers are then incomplete. Check status() at
// the end.
class BinaryReader {
 public:
  struct Function {
    NameId name;
    // Whether the function was found only by leaving out its ".__uniq." suffix.
    bool by_stem = false;
  };

  virtual ~BinaryReader() = default;

  virtual const std::string& path() const = 0;
  // The path as messages show it.
  virtual const std::string& name() const = 0;
  virtual const absl::Status& status() const = 0;
  // Whether it has neither a symbol table nor debug information.
  virtual bool is_stripped() const = 0;
  virtual bool has_debug_info() const = 0;
  // For people: why the debug information is incomplete, or else empty.
  virtual std::string DebugInfoProblem() const = 0;
  virtual bool has_probes() const = 0;

  // names(), has_unique_suffixes() and FindLoaded() know all symbols, and the
  // units of debug information that have been read so far.
  virtual const NamePool& names() const = 0;
  virtual bool has_unique_suffixes() const = 0;
  virtual std::optional<Function> FindLoaded(NameRef name) const = 0;
  // Reads more units until it finds the name.
  virtual std::optional<Function> Find(NameRef name) = 0;
  // Reads what is inlined into the function of that name.
  virtual void ReadInlineesOf(NameRef name) = 0;
  // Makes LinesOf() and CallsOf() answer for the copies that have been read.
  virtual void GatherLines() = 0;
  // Reads the rest, and gathers its lines.
  virtual void ReadAll() = 0;

  virtual std::optional<Declaration> DeclarationOf(NameId function) = 0;
  // Whether `function` has code of its own, beside any inlined copies.
  virtual bool HasSymbol(NameId function) const = 0;
  // The offsets of the lines that have code, in any copy and in ascending
  // order. Empty if that is not known.
  virtual std::span<const uint16_t> LinesOf(NameId function) const = 0;
  // The callees that are inlined into `function`, with their offsets, sorted.
  using InlinedCall = std::pair<NameId, uint16_t>;
  virtual std::span<const InlinedCall> CallsOf(NameId function) const = 0;
  // Empty without probes. Static functions of one name have one each.
  virtual std::span<const uint64_t> ChecksumsOf(NameId function) const = 0;
  // For each function, the offset of the line on which each probe's code
  // begins.
  using ProbeLines = std::map<uint32_t, uint32_t>;
  virtual std::vector<ProbeLines> LinesOfProbes(
      std::span<const NameId> functions) = 0;
  // The records of the counters of an instrumented program, or else empty.
  virtual std::string_view CounterRecords() = 0;
  // The names of those records, encoded as in a raw profile.
  virtual std::string_view CounterNames() = 0;
};

// Fails in a build without the generator. `debug_file` may be empty.
absl::StatusOr<std::unique_ptr<BinaryReader>> OpenBinaryReader(
    const std::string& path, const std::string& debug_file);

// The name under which a profile has `function`.
std::string_view NameInProfile(const BinaryReader& binary,
                               BinaryReader::Function function);

// The text of `name`. For a GUID, that is the program's name for it, or else
// the GUID in decimal.
std::string Spell(const Binary& binary, NameRef name);
// Both take a name as a profile has it, and find nothing without a program.
std::optional<NameId> FindFunction(const Binary& binary, std::string_view name);
std::optional<Declaration> Locate(const Binary& binary, std::string_view name);

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_
