#ifndef SLIMPROF_CLI_FRAMEWORK_DEMANGLE_H_
#define SLIMPROF_CLI_FRAMEWORK_DEMANGLE_H_

#include <string>

namespace slimprof::internal::cli {

// The C++ name that `name` encodes, or else `name`: also if that would be over
// 64 KiB, or take over 50 ms of CPU time. For one thread at a time.
std::string Demangle(const std::string& name);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_FRAMEWORK_DEMANGLE_H_
