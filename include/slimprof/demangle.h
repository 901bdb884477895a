// Readable names for the functions of C++ and Rust. Link slimprof::demangle.
//
// `name` may also be a context without brackets, or have its file before it, as
// a local function has in an instrumentation profile. A name stays as it is if
// it is not mangled, or if its text would pass 64 KiB or take over 50 ms of CPU
// time. To keep that time, a call may replace the handler of SIGVTALRM until it
// returns. Calls may run concurrently.
#ifndef SLIMPROF_DEMANGLE_H_
#define SLIMPROF_DEMANGLE_H_

#include <string>
#include <string_view>

namespace slimprof {

// Such as "A<int>::f(int)".
std::string Demangle(std::string_view name);

// Such as "A::f": without parameters, template arguments, tags and hashes.
std::string ShortName(std::string_view name);

}  // namespace slimprof

#endif  // SLIMPROF_DEMANGLE_H_
