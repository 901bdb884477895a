// From counts at addresses to counts at lines or probes, which each of these
// functions adds to `profile`.
#ifndef SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_
#define SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_

#include "absl/status/status.h"
#include "generate/attribute/profile_trie.h"
#include "generate/sampled.h"
#include "generate/settings.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::generate {

// For LLVM, without calling contexts.
absl::Status AttributePlain(const Counts& counts, Sampled& sampled,
                            const Settings& settings, ProfileTrie& profile);
// Also sets the gcov version and the source files in `properties`.
absl::Status AttributeForGcc(const Counts& counts, Sampled& sampled,
                             const Settings& settings, ProfileTrie& profile,
                             ProfileProperties& properties);
void AttributeLineContexts(const Counts& counts, Sampled& sampled,
                           const Settings& settings, ProfileTrie& profile);
absl::Status AttributeProbeContexts(const Counts& counts, Sampled& sampled,
                                    const Settings& settings,
                                    ProfileTrie& profile);

// Call this last. Samples cannot tell apart the functions that a linker has
// folded into one, so each gets them all, on its own lines.
absl::Status AttributeFolded(const Counts& counts, Sampled& sampled,
                             const Settings& settings, ProfileTrie& profile);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ATTRIBUTE_ATTRIBUTE_H_
