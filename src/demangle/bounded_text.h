// A mangled name refers back to its own parts, so ten more bytes can double its
// text. Libiberty's demanglers can hand over their text in pieces, and keep
// their state on the stack, which makes it safe to jump out of them, from the
// callback or from a signal.
//
// A limit on the text does not bound the work, and nor does a look at the name.
// The demanglers print nothing while they search the pattern of a pack
// expansion, try both readings of a conversion operator, or count through the
// lifetimes of a Rust type that they skip, which can take centuries for a name
// of 32 bytes. Only a second demangler could foresee that. Hence the timer.
#ifndef SLIMPROF_DEMANGLE_BOUNDED_TEXT_H_
#define SLIMPROF_DEMANGLE_BOUNDED_TEXT_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"

namespace slimprof::internal {

// The callback for a demangler that BoundedText() runs.
void AppendBounded(const char* piece, size_t size, void* state);

// What `work` has handed to that. None if it returns false, makes over 64 KiB,
// or is `timed` and takes over 50 ms of CPU time. It must hold nothing that
// needs destroying. Calls may run concurrently, but timed ones take turns.
std::optional<std::string> BoundedText(bool timed,
                                       absl::FunctionRef<bool()> work);

}  // namespace slimprof::internal

#endif  // SLIMPROF_DEMANGLE_BOUNDED_TEXT_H_
