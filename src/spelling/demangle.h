// Readable names for those of C++ and Rust. A name stays as it is if its text
// would pass 64 KiB, or take over 50 ms of CPU time. For one thread at a time.
#ifndef SLIMPROF_SPELLING_DEMANGLE_H_
#define SLIMPROF_SPELLING_DEMANGLE_H_

#include <string>
#include <string_view>

namespace slimprof::internal::cli {

// `name` may also be a context, or have its file before it, as a local function
// has in an instrumentation profile.
std::string Demangle(std::string_view name);

// The same without parameters, template arguments, tags and hashes.
std::string ShortName(std::string_view name);
// Ends a short name of which the rest cannot be read.
inline constexpr std::string_view kUnreadArguments = "<...>";

// `name` without the file before it.
std::string_view WithoutFile(std::string_view name);

// Whether it has either of Rust's manglings, which both hold hashes of crates.
bool IsRustName(std::string_view name);

// The last function of a context, or else `name`.
std::string_view LastFrame(std::string_view name);

// A name, cut where compilers add to it.
struct NameParts {
  explicit NameParts(std::string_view name);

  std::string_view original;  // All but `clone`.
  std::string_view stem;
  std::string_view unique;  // ".__uniq.N", or empty.
  std::string_view clone;   // Such as ".cold" or ".llvm.N", or empty.
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_SPELLING_DEMANGLE_H_
