// What the operations that make one profile from another share.
#ifndef SLIMPROF_OPS_DERIVE_H_
#define SLIMPROF_OPS_DERIVE_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "slimprof/layout.h"
#include "slimprof/profile.h"
#include "storage/profile/function_source.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

// Changes a decoded function, on any thread, and leaves it canonical.
using TreeEdit = std::function<void(FunctionTree&)>;

// A view of `source` with `edit` applied.
SourcePtr ViewEdited(SourcePtr source, TreeEdit edit);

// A view in which function i has the context `keys[i]` of `contexts`. Keys may
// repeat, so it is fit only as an input of UnionSource.
SourcePtr ViewRekeyed(SourcePtr source,
                      std::shared_ptr<const ContextTrie> contexts,
                      std::vector<ContextId> keys);

// What the summary of a derived profile describes.
enum class Summarise : uint8_t {
  // The functions, or the same whole as the original if that is a part.
  kAsOriginal,
  // The functions: those that went did not belong.
  kAnew,
  // The original, from which functions or inlinees were cut for their size.
  kWhole,
};

// A new profile of `functions`, with the backend, flags and symbols of
// `original`. Names that it no longer uses leave the symbol list. It keeps
// nothing of `functions`, unless `eager` is false and the backend is `lazy`.
absl::StatusOr<Profile> Derive(const Profile& original, SourcePtr functions,
                               int threads,
                               Summarise summarise = Summarise::kAsOriginal,
                               bool eager = true);

// Two profiles of one kind under common names, for UnionSource::DecodeInput().
// One without functions fits any kind.
absl::StatusOr<std::shared_ptr<UnionSource>> SideBySide(const Profile& first,
                                                        const Profile& second);

// OK if the two agree on being context-sensitive and on being probe-based.
// `verb` is what cannot be done otherwise.
absl::Status CheckSameKind(const ProfileFlags& a, const ProfileFlags& b,
                           const char* verb);

using SumPtr = std::shared_ptr<const UnionSource>;

// Adds up `functions` of `source`, in that order, under the contexts that
// `rewrite` makes of theirs. It must leave the last function as it is.
absl::StatusOr<SumPtr> SumByContext(
    const SourcePtr& source, std::vector<uint32_t> functions,
    absl::FunctionRef<void(std::vector<ContextFrame>&)> rewrite);

// Derive(), then reports the losses of `sum`.
absl::StatusOr<Profile> DeriveSum(const Profile& original, const SumPtr& sum,
                                  const LayoutOptions& options);

// A view whose top-level functions have no attributes.
SourcePtr WithoutAttributes(SourcePtr source);

// A function's key as text and GUIDs, by which another profile finds it.
class PortableKey {
 public:
  PortableKey(const FunctionSource& source, size_t function) {
    std::vector<ContextFrame> ids;
    source.GetFrames(function, ids);
    for (const auto& [name, where] : ids) {
      frames_.push_back(
          {source.names().Get(name, texts_.emplace_back()), where});
    }
  }

  bool IsIn(const Profile& profile) const {
    const Profile::Found found = profile.flags().context_sensitive
                                     ? profile.Find(frames_)
                                     : profile.Find(frames_[0].function);
    return !found.ok() || found->has_value();
  }
  absl::StatusOr<FunctionEditor> EditIn(Profile& profile) const {
    return profile.flags().context_sensitive
               ? profile.Edit(frames_)
               : profile.Edit(frames_[0].function);
  }

 private:
  std::deque<std::string> texts_;
  std::vector<Frame> frames_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_DERIVE_H_
