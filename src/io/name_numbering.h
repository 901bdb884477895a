#ifndef SLIMPROF_IO_NAME_NUMBERING_H_
#define SLIMPROF_IO_NAME_NUMBERING_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "io/write_job.h"

namespace slimprof::internal {

// The name table of a binary output: each name in use once, in name order.
class NameNumbering {
 public:
  // The job must outlive this. The first name has the number `first`.
  explicit NameNumbering(const WriteJob& job, uint32_t first = 0);

  size_t size() const { return ids_.size(); }
  uint32_t operator[](NameId name) const { return numbers_[Index(name)]; }

  // Gives each name as a string, a GUID in decimal. Refuses a NUL byte, at
  // which every reader would end the name, unless the names are the `spellings`
  // of io/gcov/source_files.h.
  absl::Status ForEachString(absl::FunctionRef<void(std::string_view)> visit,
                             bool spellings = false) const;
  void ForEachName(absl::FunctionRef<void(NameRef)> visit) const;

 private:
  const NameTable& names_;
  std::vector<NameId> ids_;
  std::vector<uint32_t> numbers_;
};

// The error for a name or symbol with a NUL byte; OK for any other.
absl::Status CheckNoNul(std::string_view name);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_NAME_NUMBERING_H_
