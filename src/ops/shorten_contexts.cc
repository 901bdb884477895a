// The operations that leave a profile context-sensitive, with fewer contexts.
#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "ops/derive.h"
#include "ops/frames.h"
#include "slimprof/layout.h"
#include "storage/profile/view.h"

namespace slimprof {
namespace internal {
namespace {

using Frames = std::vector<ContextFrame>;

absl::Status NoFrames() {
  return InvalidArgument("a context must keep at least 1 frame");
}

absl::StatusOr<Profile> RewriteAll(const Profile& profile,
                                   const LayoutOptions& options,
                                   absl::FunctionRef<void(Frames&)> rewrite) {
  return CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    const SourcePtr source = DataOf(profile).functions;
    if (source->contexts() == nullptr)
      return Derive(profile, source, options.threads);
    ASSIGN_OR_RETURN(const SumPtr sum,
                     SumByContext(source, KeyOrder(*source), rewrite));
    return DeriveSum(profile, sum, options);
  });
}

absl::StatusOr<Profile> ReduceCold(const Profile& profile,
                                   const ColdContextRule& rule,
                                   const LayoutOptions& options) {
  const SourcePtr source = DataOf(profile).functions;
  const bool merge = rule.merge && source->contexts() != nullptr;
  if (!rule.trim && !merge) return Derive(profile, source, options.threads);
  std::vector<uint32_t> warm;
  std::vector<uint32_t> cold;
  for (const uint32_t function : KeyOrder(*source)) {
    ASSIGN_OR_RETURN(const uint64_t total, source->Total(function));
    (total < rule.threshold ? cold : warm).push_back(function);
  }
  const SourcePtr survivors = ViewSubset(source, std::move(warm));
  const Summarise summarise =
      rule.trim ? Summarise::kAnew : Summarise::kAsOriginal;
  if (!merge) return Derive(profile, survivors, options.threads, summarise);

  ASSIGN_OR_RETURN(
      const SumPtr groups,
      SumByContext(WithoutAttributes(source), std::move(cold),
                   [&](Frames& frames) { KeepLast(rule.frames, frames); }));
  ASSIGN_OR_RETURN(const SumPtr sum,
                   UnionSource::Create({{survivors}, {groups}},
                                       {.collision = Collision::kHottest}));
  // A sum that includes a survivor is never below the threshold.
  std::vector<uint32_t> kept;
  for (uint32_t function = 0; function < sum->size(); ++function) {
    ASSIGN_OR_RETURN(const uint64_t total,
                     rule.trim ? sum->Total(function) : rule.threshold);
    if (total >= rule.threshold) kept.push_back(function);
  }
  ASSIGN_OR_RETURN(Profile result,
                   Derive(profile, ViewSubset(sum, std::move(kept)),
                          options.threads, summarise));
  RETURN_IF_ERROR(groups->ReportLosses("", options.warn));
  RETURN_IF_ERROR(sum->ReportLosses("", options.warn));
  return result;
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> ReduceColdContexts(const Profile& profile,
                                           const ColdContextRule& rule,
                                           const LayoutOptions& options) {
  if (rule.merge && rule.frames == 0) return internal::NoFrames();
  return internal::CatchOutOfMemory(internal::ReduceCold, profile, rule,
                                    options);
}

absl::StatusOr<Profile> LimitContextDepth(const Profile& profile, size_t frames,
                                          const LayoutOptions& options) {
  if (frames == 0) return internal::NoFrames();
  return internal::RewriteAll(profile, options, [=](internal::Frames& context) {
    internal::KeepLast(frames, context);
  });
}

absl::StatusOr<Profile> CollapseRecursion(const Profile& profile,
                                          size_t max_cycle,
                                          const LayoutOptions& options) {
  return internal::RewriteAll(profile, options, [=](internal::Frames& context) {
    // The last frame makes no call, so it is never part of a cycle.
    const internal::ContextFrame last = context.back();
    context.pop_back();
    internal::RemoveRepeats(max_cycle, context);
    context.push_back(last);
  });
}

}  // namespace slimprof
