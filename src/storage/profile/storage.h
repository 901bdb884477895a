// What a backend implements: a source of functions whose nodes can also be read
// in place. Open() gives a handle, which asks its NodeQueries.
#ifndef SLIMPROF_STORAGE_PROFILE_STORAGE_H_
#define SLIMPROF_STORAGE_PROFILE_STORAGE_H_

#include <cstddef>

#include "absl/status/statusor.h"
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

class Storage : public FunctionSource {
 public:
  using FunctionSource::FunctionSource;

  virtual absl::StatusOr<FunctionSamples> Open(size_t function) const = 0;

  // Whether it reads from the source that it was built from.
  virtual bool keeps_source() const { return false; }
  // Null unless the backend is editable.
  virtual EditableStorage* editable() { return nullptr; }
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_STORAGE_H_
