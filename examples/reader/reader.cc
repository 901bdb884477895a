// reader BACKEND PROFILE FUNCTION: prints the samples of a function.

#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "slimprof/read.h"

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

absl::Status Run(const char* kind, const char* path, const std::string& name) {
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

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 4 ? Run(argv[1], argv[2], argv[3])
                : absl::AbortedError("usage: reader BACKEND PROFILE FUNCTION");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
