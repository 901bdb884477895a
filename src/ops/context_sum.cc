#include "ops/context_sum.h"

#include <utility>

#include "base/errors.h"
#include "ops/derive.h"
#include "storage/profile/subset_source.h"

namespace slimprof::internal {

absl::StatusOr<SumPtr> SumByContext(
    const SourcePtr& source, std::vector<uint32_t> functions,
    absl::FunctionRef<void(std::vector<ContextFrame>&)> rewrite) {
  const auto trie = std::make_shared<ContextTrie>();
  std::vector<ContextId> keys;
  std::vector<ContextFrame> frames;
  for (const uint32_t function : functions) {
    source->contexts()->GetFrames(source->key(function).context, frames);
    rewrite(frames);
    ASSIGN_OR_RETURN(keys.emplace_back(), trie->Intern(frames));
  }
  return UnionSource::Create(
      {{ViewRekeyed(ViewSubset(source, std::move(functions)), trie,
                    std::move(keys))}},
      {.collision = Collision::kHottest});
}

void WarnOfProblems(const UnionSource& sum, const WarningHandler& warn) {
  sum.WarnOfProblems("", warn);
}

absl::StatusOr<Profile> DeriveSum(const Profile& original, const SumPtr& sum,
                                  const LayoutOptions& options) {
  ASSIGN_OR_RETURN(Profile result, Derive(original, sum, options.threads));
  WarnOfProblems(*sum, options.warn);
  return result;
}

SourcePtr WithoutAttributes(SourcePtr source) {
  return ViewEdited(std::move(source),
                    [](FunctionTree& tree) { tree.nodes[0].attributes = 0; });
}

}  // namespace slimprof::internal
