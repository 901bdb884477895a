// reader BACKEND PROFILE FUNCTION: prints the samples of a function.

#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "open_profile.h"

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

int main(int argc, char** argv) {
  const auto profile =
      argc == 4 ? OpenProfile(argv[1], argv[2], argv[3])
                : absl::AbortedError("usage: reader BACKEND PROFILE FUNCTION");
  if (!profile.ok()) {
    std::cerr << profile.status().message() << "\n";
    return 1;
  }
  Print(**profile->Find(argv[3]), "  ");
  return 0;
}
