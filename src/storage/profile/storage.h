// What a backend implements: it holds a source of functions, and can open each
// so that its nodes are read in place.
#ifndef SLIMPROF_STORAGE_PROFILE_STORAGE_H_
#define SLIMPROF_STORAGE_PROFILE_STORAGE_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "base/throttle.h"
#include "slimprof/function_samples.h"
#include "storage/profile/function_source.h"
#include "storage/profile/scan.h"

namespace slimprof::internal {

class EditableStorage;

// How a backend takes in the functions of a source.
struct BuildOptions {
  ScanOptions scan = {};
  // Whether even `lazy` must decode them now, and keep nothing of the source.
  bool eager = false;
  // Whether `arena` surveys them on the way, which spares a writer that pass.
  bool survey = false;
};

class Storage {
 public:
  virtual ~Storage() = default;

  const FunctionSource& source() const { return *source_; }
  // Whether source() is the very one that the storage was built from.
  bool keeps_source() const { return keeps_source_; }

  virtual absl::StatusOr<FunctionSamples> Open(size_t function) const = 0;
  virtual void AddMemoryUsage(MemoryUsage& usage) const {
    source_->AddMemoryUsage(usage);
  }
  // Null unless the backend is editable.
  virtual EditableStorage* editable() { return nullptr; }

  // source().CheckUnchanged(), as often as lookups can afford. A lookup calls
  // it first, since the names in a changed file may be gone.
  absl::Status CheckFile() const {
    if (!keeps_source_) return absl::OkStatus();
    return file_checks_.Run([this] { return source_->CheckUnchanged(); });
  }

 protected:
  // The backend's constructor sets these two, and the backend owns the source.
  const FunctionSource* source_ = nullptr;
  bool keeps_source_ = false;

 private:
  // docs/library.md promises both numbers.
  Throttle file_checks_{/*pause_ms=*/6, /*unthrottled=*/64};
};

// The source of `storage`, which the result keeps alive.
inline SourcePtr SourceOf(const std::shared_ptr<Storage>& storage) {
  return {storage, &storage->source()};
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_STORAGE_H_
