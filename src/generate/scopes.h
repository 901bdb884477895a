// From the inline scopes of DWARF to the frames of a profile.
#ifndef SLIMPROF_GENERATE_SCOPES_H_
#define SLIMPROF_GENERATE_SCOPES_H_

#include <vector>

#include "generate/settings.h"
#include "program/program.h"

namespace slimprof::internal::generate {

// Appends the frames of `place`, outermost first, with a profile's locations.
void AppendFrames(const program::Program& program, program::Place place,
                  std::vector<ContextFrame>& frames);

// Makes `frames` a context of a profile: the last loses its location, and its
// callers lose their repeats and are cut to the limit.
void FinishContext(const ContextLimits& limits,
                   std::vector<ContextFrame>& frames);

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_SCOPES_H_
