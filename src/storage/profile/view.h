// A view is a source that keeps no functions of its own, and answers from
// another source.
#ifndef SLIMPROF_STORAGE_PROFILE_VIEW_H_
#define SLIMPROF_STORAGE_PROFILE_VIEW_H_

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// The base of a view of one source. It forwards only the calls whose answers
// still hold if a derived class edits the trees that it decodes.
class SourceView : public FunctionSource {
 public:
  explicit SourceView(const SourcePtr& source)
      : SourceView(source->tables(), source) {}
  SourceView(Tables tables, SourcePtr source)
      : FunctionSource(std::move(tables)), source_(std::move(source)) {}

  size_t size() const override { return source_->size(); }
  FunctionKey key(size_t function) const override {
    return source_->key(Inner(function));
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    return source_->Decode(Inner(function), tree);
  }
  absl::Status CheckUnchanged() const override {
    return source_->CheckUnchanged();
  }
  void Prefetch(std::span<const uint32_t> functions) const override {
    std::array<uint32_t, kPrefetchBatch> inner;
    for (size_t i = 0; i < functions.size(); ++i)
      inner[i] = static_cast<uint32_t>(Inner(functions[i]));
    source_->Prefetch({inner.data(), functions.size()});
  }
  void Release(size_t begin, size_t end) const override {
    source_->ReleaseRun(Inner(begin), Inner(end - 1), end - begin);
  }
  void AddMemoryUsage(MemoryUsage& usage) const override {
    source_->AddMemoryUsage(usage);
    usage.index += IndexBytes();
  }

 protected:
  const FunctionSource& source() const { return *source_; }
  // The number that `function` has in the source.
  virtual size_t Inner(size_t function) const { return function; }

 private:
  SourcePtr source_;
};

// A view with the tables of `source`, whose function i is `functions[i]`.
SourcePtr ViewSubset(const SourcePtr& source, std::vector<uint32_t> functions);

// The numbers of the functions that `keep` accepts, and a view of those.
using FunctionPredicate = absl::FunctionRef<bool(uint32_t function)>;
std::vector<uint32_t> FunctionsWhere(const FunctionSource& source,
                                     FunctionPredicate keep);
inline SourcePtr ViewWhere(const SourcePtr& source, FunctionPredicate keep) {
  return ViewSubset(source, FunctionsWhere(*source, keep));
}

// A copy whose tables hold only what those functions use, at a cost that
// follows them and not the source.
absl::StatusOr<SourcePtr> CopySubset(const FunctionSource& source,
                                     std::span<const uint32_t> functions);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_VIEW_H_
