#include "ops/merge/versions.h"

#include <array>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "storage/profile/tree_list.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

struct FunctionVersion {
  size_t first_input;
  FunctionTree tree = {};
};

// Adds `part` to the first of `versions` that it fits, or else begins another.
void AddToVersion(size_t input, MergeTerm part, const NameTable& names,
                  std::vector<FunctionVersion>& versions) {
  part.rank = 1;
  const uint64_t checksum = part.tree->nodes[0].checksum;
  FunctionTree sum;
  for (FunctionVersion& version : versions) {
    const uint64_t held = version.tree.nodes[0].checksum;
    if (held != 0 && checksum != 0 && held != checksum) continue;
    std::array parts = {MergeTerm{.tree = &version.tree, .rank = 1}, part};
    MergeTrees(parts, names, Collision::kMerge, sum);
    if (parts[0].winner == nullptr && parts[1].winner == nullptr)
      return std::swap(version.tree, sum);
  }
  versions.push_back({input});
  MergeTrees({&part, 1}, names, Collision::kMerge, versions.back().tree);
}

}  // namespace

absl::StatusOr<std::map<size_t, SourcePtr>> AddUpVersions(
    const UnionSource& sum, std::span<const uint64_t> weights,
    std::span<const uint32_t> functions) {
  std::map<size_t, TreeList> lists;
  FunctionTree tree;
  for (const uint32_t function : functions) {
    std::vector<FunctionVersion> versions;
    for (size_t input = 0; input < weights.size(); ++input) {
      ASSIGN_OR_RETURN(const bool found,
                       sum.DecodeInput(function, input, tree));
      if (found)
        AddToVersion(input, {&tree, weights[input]}, sum.names(), versions);
    }
    for (const FunctionVersion& version : versions) {
      TreeList& list =
          lists.try_emplace(version.first_input, sum.tables()).first->second;
      RETURN_IF_ERROR(list.Add(version.tree, sum.key(function).context));
    }
  }
  // The copies have only the names that they use.
  std::map<size_t, SourcePtr> sources;
  for (auto& [input, list] : lists) {
    list.Finish(/*tables_frozen=*/true);
    std::vector<uint32_t> all(list.size());
    std::iota(all.begin(), all.end(), 0);
    ASSIGN_OR_RETURN(sources[input], CopySubset(list, all));
  }
  return sources;
}

}  // namespace slimprof::internal
