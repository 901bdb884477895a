// From counts at addresses to counts at lines or probes. There is a way for
// each of the two, with calling contexts and without, and one for GCC.
#ifndef SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_
#define SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_

#include "absl/status/status.h"
#include "generate/attribute/draft.h"
#include "generate/sampled.h"
#include "generate/settings.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::generate {

absl::Status AttributePlain(const Counts& counts, Sampled& sampled,
                            const Settings& settings, Draft& draft);
absl::Status AttributeForGcc(const Counts& counts, Sampled& sampled,
                             const Settings& settings, Draft& draft,
                             ProfileProperties& properties);
void AttributeLineContexts(const Counts& counts, Sampled& sampled,
                           const Settings& settings, Draft& draft);
absl::Status AttributeProbeContexts(const Counts& counts, Sampled& sampled,
                                    const Settings& settings, Draft& draft);

// After any of those. Samples cannot tell apart the functions that a linker has
// folded into one, so each gets them all, on its own lines.
absl::Status AttributeFolded(const Counts& counts, Sampled& sampled,
                             const Settings& settings, Draft& draft);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_
