// What is measured: one of our backends, or LLVM's reader, behind one interface
// so that all are given the same work.
#ifndef SLIMPROF_BENCH_MEASURE_SUBJECT_H_
#define SLIMPROF_BENCH_MEASURE_SUBJECT_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "measure/lookup_plan.h"
#include "measure/tally.h"
#include "measure/workload.h"
#include "slimprof/format.h"
#include "slimprof/profile.h"

namespace slimprof::bench {

// Its constructor does what a compiler has done before it opens a profile, and
// is not measured. Call Load() once, before the rest.
class Subject {
 public:
  virtual ~Subject() = default;

  virtual absl::Status Load() = 0;
  virtual absl::StatusOr<Answers> Lookup(const LookupPlan& plan,
                                         size_t count) const = 0;
  // Covers the workload's functions only, even if more had to be loaded.
  virtual absl::StatusOr<Totals> Walk(WalkKind kind) const = 0;
  // Adds a sample wherever the plan looks, creating what is absent. The plan
  // must outlive the subject.
  virtual absl::Status Edit(const LookupPlan& plan) = 0;
  // `format` is text or extended binary.
  virtual absl::StatusOr<std::string> Write(Format format) const = 0;
  // The subject's own account of its memory, if it keeps one.
  virtual std::optional<MemoryUsage> Breakdown() const { return std::nullopt; }
};

struct SubjectKind {
  std::string name;
  // None for LLVM, which is editable.
  std::optional<Backend> backend;
  // The workload must outlive the subject.
  std::function<std::unique_ptr<Subject>(const Workload&)> make;
};

std::vector<SubjectKind> BackendSubjects(absl::Span<const Backend> backends);

// Exists only in programs that link LLVM.
SubjectKind LlvmSubject();

// The floor under every load: opens a file and decodes all of it, but stores
// nothing. Leaves the digest 0.
absl::StatusOr<Totals> DecodeOnly(const Workload& workload);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_MEASURE_SUBJECT_H_
