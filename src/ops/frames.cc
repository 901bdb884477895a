#include "ops/frames.h"

#include <algorithm>

namespace slimprof::internal {
namespace {

using Frames = std::vector<ContextFrame>;

// Whether some `cycle` frames are followed by the same again. Each candidate is
// compared from its end, so a difference there rules out `cycle` starts at
// once.
bool HasRepeat(size_t cycle, const Frames& frames) {
  for (size_t begin = 0; begin + (2 * cycle) <= frames.size();) {
    size_t end = begin + cycle;
    while (end > begin && frames[end - 1] == frames[end - 1 + cycle]) --end;
    if (end == begin) return true;
    begin = end;
  }
  return false;
}

}  // namespace

void KeepLast(size_t count, Frames& frames) {
  frames.erase(frames.begin(), frames.end() - std::min(count, frames.size()));
}

// Shorter cycles first, so that "a a b a a b" becomes "a b".
void RemoveRepeats(size_t max_cycle, Frames& frames) {
  for (size_t cycle = 1; cycle <= max_cycle && 2 * cycle <= frames.size();
       ++cycle) {
    if (!HasRepeat(cycle, frames)) continue;
    size_t kept = 0;
    // How many of the last frames equal the one a cycle before.
    size_t matched = 0;
    for (const ContextFrame frame : frames) {
      matched =
          kept >= cycle && frames[kept - cycle] == frame ? matched + 1 : 0;
      frames[kept++] = frame;
      if (matched == cycle) {
        kept -= cycle;
        matched = 0;
      }
    }
    frames.resize(kept);
  }
}

}  // namespace slimprof::internal
