// Instrumentation profiles: the counters of PGO and of source-based coverage.
// docs/instrumentation.md has the rules of a merge.
//
// Without a `warn` handler, a call that would lose counts or names fails.
#ifndef SLIMPROF_INSTR_H_
#define SLIMPROF_INSTR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "slimprof/common.h"
#include "slimprof/output.h"

namespace slimprof {

namespace internal::instr {
class Sum;
struct MergeSettings;
}  // namespace internal::instr

enum class ValueKind : uint8_t { kCallTarget, kMemorySize, kVtable };

struct ValueCount {
  // A size, or else the GUID of a name, which is 0 if that is unknown.
  uint64_t value;
  uint64_t count;
};

// The counts of one function. It is valid for as long as its profile, and so is
// all that it returns.
class InstrRecord {
 public:
  std::string_view name() const;
  // The compiler derives it from the function's shape.
  uint64_t hash() const;
  absl::Span<const uint64_t> counters() const;
  // For MC/DC coverage.
  absl::Span<const uint8_t> bitmap() const;
  size_t site_count(ValueKind kind) const;
  // By descending count. `index` is below site_count().
  absl::Span<const ValueCount> site(ValueKind kind, size_t index) const;

 private:
  friend class InstrProfile;
  InstrRecord(const internal::instr::Sum* sum, size_t index)
      : sum_(sum), index_(index) {}

  const internal::instr::Sum* sum_;
  size_t index_;
};

// Records that differ in name or hash. It never changes, is cheap to copy, and
// is safe from many threads.
class InstrProfile {
 public:
  // For the library's own use.
  explicit InstrProfile(std::shared_ptr<const internal::instr::Sum> sum)
      : sum_(std::move(sum)) {}
  const internal::instr::Sum& sum() const { return *sum_; }

  // Whether it is from -fprofile-generate, and not from the front end.
  bool is_ir() const;
  size_t size() const;
  // In the order in which the inputs first had them.
  InstrRecord operator[](size_t index) const { return {sum_.get(), index}; }
  std::optional<InstrRecord> Find(std::string_view name, uint64_t hash) const;

  // For a range-based for.
  struct Iterator {
    InstrRecord operator*() const { return (*profile)[index]; }
    void operator++() { ++index; }
    bool operator!=(const Iterator& end) const { return index != end.index; }

    const InstrProfile* profile;
    size_t index;
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

 private:
  std::shared_ptr<const internal::instr::Sum> sum_;
};

// Reads raw, indexed or text, which may be compressed. "-" is standard input.
absl::StatusOr<InstrProfile> ReadInstrProfile(const std::string& path,
                                              const WarningHandler& warn = {});

struct InstrInput {
  std::string path;
  uint64_t weight = 1;
  // Makes the weight a fraction, which a front-end profile does not take. The
  // sum is rounded once, to the nearest, and no count becomes 0.
  uint64_t weight_divisor = 1;
  // Makes it the equal of the input before it, as the files of a directory are.
  // Among equals, the version with the most counts wins a conflict.
  bool same_rank = false;
};

struct InstrMergeOptions {
  // An input that fails adds nothing, and `warn` hears why.
  FailureMode failure_mode = FailureMode::kAny;
  // The result does not depend on it.
  int threads = 1;
  // Unlike other handlers, it may be called on any thread, but never on two at
  // once, and in the order of the inputs.
  WarningHandler warn = {};
  ProgressHandler progress = {};
  // Scales each input to the same total before its weight applies. A front-end
  // profile does not take that either.
  bool normalize = false;
  // As in LLVM, the first version wins a conflict even if it has no counts.
  bool first_always_wins = false;
  // For the library's own use.
  const internal::instr::MergeSettings* settings = nullptr;
};

absl::StatusOr<InstrProfile> MergeInstrProfiles(
    absl::Span<const InstrInput> inputs, const InstrMergeOptions& options = {});

struct InstrWriteOptions {
  bool text = false;
  // 4 to 14. With 0, the one that suits the compiler of the inputs.
  uint32_t indexed_version = 0;
  // Leaves out the functions that never ran.
  bool sparse = false;
  // Hears of what the format cannot hold.
  WarningHandler warn = {};
};

// The caller commits `output`.
absl::Status WriteInstrProfile(const InstrProfile& profile, Output& output,
                               const InstrWriteOptions& options = {});

}  // namespace slimprof

#endif  // SLIMPROF_INSTR_H_
