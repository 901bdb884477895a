#include "generate/scopes.h"

#include <algorithm>

#include "ops/frames.h"

namespace slimprof::internal::generate {

void AppendFrames(const program::Program& program, program::Place place,
                  std::vector<ContextFrame>& frames) {
  const auto first = static_cast<ptrdiff_t>(frames.size());
  while (place.scope != kNoContext) {
    const ContextTrie::Vertex scope =
        program.debug().scopes().vertex(place.scope);
    frames.push_back({scope.name, program.ToProfileLocation(place.where)});
    place = {scope.parent, scope.call_site};
  }
  std::reverse(frames.begin() + first, frames.end());
}

void FinishContext(const ContextLimits& limits,
                   std::vector<ContextFrame>& frames) {
  const NameId leaf = frames.back().name;
  frames.pop_back();
  RemoveRepeats(limits.max_cycle, frames);
  KeepLast(limits.callers, frames);
  // Cut at multiples of a step, the contexts of one deep chain still share
  // their callers. Cut to one length, each would need a path of its own.
  constexpr size_t kStep = (kMaxContextFrames - 2) / 2;
  if (frames.size() > 2 * kStep)
    KeepLast(kStep + (frames.size() % kStep), frames);
  frames.push_back({leaf});
}

}  // namespace slimprof::internal::generate
