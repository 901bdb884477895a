// Edits of the frames of one calling context.
#ifndef SLIMPROF_OPS_FRAMES_H_
#define SLIMPROF_OPS_FRAMES_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "storage/tree/context_trie.h"

namespace slimprof::internal {

void KeepLast(size_t count, std::vector<ContextFrame>& frames);

// Replaces adjacent repeats of up to `max_cycle` frames with one copy.
void RemoveRepeats(size_t max_cycle, std::vector<ContextFrame>& frames);

// LLVM keeps the callees of a context in the order of this number.
constexpr uint64_t CalleeOrder(LineLocation call_site, Guid callee) {
  return static_cast<uint64_t>(callee) +
         (33 * (uint64_t{call_site.discriminator} << 32U | call_site.line));
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_FRAMES_H_
