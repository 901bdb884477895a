// Decides, with the whole program's profile, what the compiler should inline.
// The contexts that it leaves out of line are added to their functions now, as
// no compiler of one module could do.
#ifndef SLIMPROF_GENERATE_PREINLINE_PRE_INLINER_H_
#define SLIMPROF_GENERATE_PREINLINE_PRE_INLINER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "generate/sampled.h"
#include "generate/settings.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::generate {

// A call is cold up to the weight `cold`, and reaches the largest size
// threshold at the weight `hottest`.
struct Hotness {
  uint64_t cold;
  uint64_t hottest;
};

// `source` must have calling contexts.
absl::StatusOr<SourcePtr> PreInline(const FunctionSource& source,
                                    Sampled& sampled, const PreInlineRule& rule,
                                    Hotness hotness, int threads);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_PRE_INLINER_H_
