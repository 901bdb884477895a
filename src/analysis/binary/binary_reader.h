#ifndef SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_
#define SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_

#include <cstddef>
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

namespace slimprof::internal::cli {

using program::Declaration;

// What a linked program says of its functions: their names, and with debug
// information their lines. It is read as far as the questions need. For one
// thread at a time, but const methods may run concurrently.
//
// The first failure sticks, and answers are then incomplete. Check status() at
// the end.
class Binary {
 public:
  struct Function {
    NameId name;
    // Whether it was found only by leaving out its ".__uniq." suffix.
    bool by_stem = false;
  };

  // Fails in a build without the generator. `debug_file` may be empty.
  static absl::StatusOr<std::unique_ptr<Binary>> Open(
      const std::string& path, const std::string& debug_file);
  virtual ~Binary() = default;

  virtual const std::string& path() const = 0;
  // For messages.
  virtual const std::string& name() const = 0;
  virtual const absl::Status& status() const = 0;
  // What the file lacks for a full answer, or else empty.
  virtual std::string Shortcoming() const = 0;
  virtual bool has_probes() const = 0;

  // These three know what has been read, which includes all symbols.
  virtual const NamePool& names() const = 0;
  virtual bool has_unique_suffixes() const = 0;
  virtual std::optional<Function> Known(NameRef name) const = 0;
  // Reads on until it is known.
  virtual std::optional<Function> Find(NameRef name) = 0;
  // Reads what is inlined into the function of that name.
  virtual void ReadInlineesOf(NameRef name) = 0;
  // Makes LinesOf() and CallsOf() answer for the copies that have been read.
  virtual void GatherLines() = 0;
  // Reads the rest, and gathers its lines.
  virtual void ReadAll() = 0;

  virtual std::optional<Declaration> DeclarationOf(NameId function) = 0;
  // Whether it has code of its own, beside any inlined copies.
  virtual bool HasSymbol(NameId function) const = 0;
  // The offsets of the lines that have code, in any copy and in ascending
  // order. Empty if that is not known.
  virtual std::span<const uint16_t> LinesOf(NameId function) const = 0;
  // What is inlined into it, with the offsets, in order.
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
  // The names of those records, packed as in a raw profile.
  virtual std::string_view CounterNames() = 0;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_BINARY_BINARY_READER_H_
