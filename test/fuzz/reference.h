// Plain readers of text and raw binary, which share no code with the library's
// parsers and take no shortcut, to check those against.
#ifndef SLIMPROF_TEST_FUZZ_REFERENCE_H_
#define SLIMPROF_TEST_FUZZ_REFERENCE_H_

#include <string>
#include <string_view>

#include "slimprof/format.h"
#include "slimprof/profile.h"

namespace slimprof::test {

// `profile` was read from `bytes`. Returns the first count on which the plain
// reader disagrees, or nothing. It passes over what it does not know: other
// formats, contexts, GUIDs and the oldest texts.
std::string CompareWithReference(std::string_view bytes, Format format,
                                 const Profile& profile);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_FUZZ_REFERENCE_H_
