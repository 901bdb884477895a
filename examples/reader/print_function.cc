#include "print_function.h"

#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "slimprof/read.h"

namespace {

void Print(slimprof::FunctionSamples node, const std::string& indent) {
  std::cout << absl::CHexEscape(node.name().ToString()) << ": " << node.total()
            << " samples\n";
  const auto start = [&](slimprof::LineLocation at) -> std::ostream& {
    return std::cout << indent << at.line << "." << at.discriminator << ": ";
  };
  node.ForEachRecord([&](auto at, uint64_t n) { start(at) << n << "\n"; });
  node.ForEachInlinee([&](auto at, slimprof::FunctionSamples inlinee) {
    start(at);
    Print(inlinee, indent + "  ");
  });
}

}  // namespace

absl::Status PrintFunction(const char* kind, const char* path,
                           const std::string& name) {
  const auto backend = slimprof::BackendByName(kind);
  if (!backend.ok()) return backend.status();
  const auto profile = slimprof::ReadProfile(path, *backend);
  if (!profile.ok()) return profile.status();
  const auto found = profile->Find(name);
  if (!found.ok()) return found.status();
  if (!*found) return absl::NotFoundError("no function " + name);
  Print(**found, "  ");
  return absl::OkStatus();
}
