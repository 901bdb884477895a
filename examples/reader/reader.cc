// reader BACKEND PROFILE FUNCTION: prints the samples of a function.

#include <iostream>

#include "print_function.h"

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 4 ? PrintFunction(argv[1], argv[2], argv[3])
                : absl::AbortedError("usage: reader BACKEND PROFILE FUNCTION");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
