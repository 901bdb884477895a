#ifndef SLIMPROF_GENERATE_SAMPLED_H_
#define SLIMPROF_GENERATE_SAMPLED_H_

#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "base/hash_table.h"
#include "generate/counts.h"

namespace slimprof::internal::generate {

// The part of a program that a profile is about.
class Sampled {
 public:
  explicit Sampled(program::Program& program) : program_(program) {}

  // Chooses the functions. Call exactly one of these three, once.
  absl::Status FromCounts(const Counts& counts);
  absl::Status FromNames(const HashSet<NameId>& names);
  absl::Status All();

  program::Program& program() const { return program_; }
  // The chosen functions by address, each with all its address ranges.
  std::span<program::Function* const> functions() const { return functions_; }
  // Null unless the binary has probes.
  const program::Probes* probes() const {
    return probes_ ? &*probes_ : nullptr;
  }
  uint64_t ChecksumOf(NameId name) const {
    return probes_ ? probes_->ChecksumOf(name) : 0;
  }

  // The code that `counts` cover. The rest of a function that ran gets zeros,
  // so that it is known to be cold. With `zero_all`, so do the other functions.
  std::vector<DisjointRange> RangesToAttribute(const Counts& counts,
                                               bool zero_all) const;
  // The name of the function that begins at `target`, or kNoName.
  NameId CalleeAt(Address target);

 private:
  absl::Status ReadProbes();
  NameId NameOfEntry(const program::Function& function) const;

  program::Program& program_;
  std::vector<program::Function*> functions_;
  std::optional<program::Probes> probes_;
  HashMap<Address, NameId> callees_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_SAMPLED_H_
