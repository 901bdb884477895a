#include "ops/merge/scale.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "ops/derive.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {
namespace {

void ForEachCount(auto& tree, auto visit) {
  visit(tree.head);
  for (auto& node : tree.nodes) visit(node.total);
  for (auto& record : tree.records) visit(record.count);
  for (auto& target : tree.targets) visit(target.count);
  for (auto& vtable : tree.vtables) visit(vtable.count);
}

struct SizeCollector {
  void Add(size_t /*function*/, const FunctionTree& tree) {
    ForEachCountedNode(tree, [&](const Node& node) {
      size.samples += OwnSamples(tree, node);
    });
    // The sum of a function's samples must fit too, since the warning of a
    // conflict gives it.
    WideSum all = 0;
    for (const Record& record : tree.records) all += record.count;
    Raise(Saturate(all));
    ForEachCount(tree, [this](uint64_t count) { Raise(count); });
  }
  void Add(const SizeCollector& other) {
    size.samples += other.size.samples;
    Raise(other.size.largest);
  }
  void Raise(uint64_t count) { size.largest = std::max(size.largest, count); }

  InputSize size;
};

}  // namespace

absl::StatusOr<InputSize> SizeOf(const FunctionSource& source, int threads) {
  SizeCollector collector;
  RETURN_IF_ERROR(Collect(source, {threads}, collector));
  return collector.size;
}

SourcePtr ViewScaled(SourcePtr source, Factor factor,
                     std::atomic<bool>& saturated) {
  if (factor.is_one()) return source;
  return ViewEdited(
      std::move(source), [factor, &saturated](FunctionTree& tree) {
        bool here = false;
        ForEachCount(
            tree, [&](uint64_t& count) { count = factor.Times(count, here); });
        if (here) saturated = true;
      });
}

absl::StatusOr<Profile> Scale(const Profile& profile, Factor factor,
                              const LayoutOptions& options) {
  std::atomic<bool> any_saturated = false;
  const ProfileData data = DataOf(profile);
  ASSIGN_OR_RETURN(const std::optional<Summary> whole,
                   SummaryOfWhole(data, options.threads));
  ASSIGN_OR_RETURN(
      Profile result,
      Derive(profile, ViewScaled(data.functions, factor, any_saturated),
             options.threads, Summarise::kAnew));
  if (whole) {
    RETURN_IF_ERROR(MarkAsPart(result, factor.Times(*whole), options.threads));
  }
  if (any_saturated) {
    RETURN_IF_ERROR(
        ReportLoss(options.warn, "scaled counts are saturated at 2^64-1"));
  }
  return result;
}

}  // namespace slimprof::internal
