#ifndef SLIMPROF_INSTR_FORMATS_WRITE_H_
#define SLIMPROF_INSTR_FORMATS_WRITE_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "instr/store/sum.h"
#include "slimprof/instr.h"

namespace slimprof::internal::instr {

// InstrWriteOptions, and the options that only the command line has.
struct WriteSettings {
  InstrWriteOptions common = {};
  std::function<bool(std::string_view name)> is_dropped = {};
  // LLVM's version 11 holds vtable sites, though LLVM 18 refuses them.
  bool keep_vtable_sites = false;
};

absl::Status CheckIndexedVersion(uint32_t version);

// Gives every warning before the first byte.
absl::Status Write(const Sum& sum, Output& output,
                   const WriteSettings& settings);

// What follows is shared by the indexed and the text writer.

// A writer passes its bytes on to the output once it has this many.
inline constexpr size_t kWriteBatchBytes = size_t{256} << 10U;

// The records to write, sorted by name. Those of one name are in the order in
// which they were first met.
class WriteOrder {
 public:
  WriteOrder(const Sum& sum, const WriteSettings& settings);

  size_t name_count() const { return starts_.size() - 1; }
  std::span<const Record* const> RecordsOf(size_t name) const {
    return std::span(records_).subspan(starts_[name],
                                       starts_[name + 1] - starts_[name]);
  }
  std::span<const Record* const> records() const { return records_; }

 private:
  std::vector<const Record*> records_;
  std::vector<uint32_t> starts_;
};

bool HasUniformity(const RecordTable& table, const WriteOrder& order);

absl::Status WriteIndexed(const Sum& sum, const WriteOrder& order,
                          const WriteSettings& settings, Output& output);
absl::Status WriteText(const Sum& sum, const WriteOrder& order,
                       const WriteSettings& settings, Output& output);

// Returns the name to print for a GUID, or "" if there is none.
using NameOfGuid = absl::FunctionRef<std::string_view(uint64_t guid)>;
// Writes at most `max_values` of each site.
void AppendTextRecord(const RecordTable& table, const Record& record,
                      std::string_view name, NameOfGuid name_of,
                      size_t max_values, std::string& out);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_WRITE_H_
