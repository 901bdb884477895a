// What reports need of mangled names, besides the public demanglers.
#ifndef SLIMPROF_DEMANGLE_DEMANGLE_H_
#define SLIMPROF_DEMANGLE_DEMANGLE_H_

#include <string_view>

#include "slimprof/demangle.h"

namespace slimprof::internal {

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

}  // namespace slimprof::internal

#endif  // SLIMPROF_DEMANGLE_DEMANGLE_H_
