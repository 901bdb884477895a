// The libFuzzer target for the operations on profiles.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/operations.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const slimprof::test::Trial trial =
      slimprof::test::TryOperation({reinterpret_cast<const char*>(data), size});
  if (!trial.fault.empty()) {
    std::fwrite(trial.fault.data(), 1, trial.fault.size(), stderr);
    std::abort();
  }
  // -1 keeps what only the readers saw out of the corpus.
  return trial.accepted ? 0 : -1;
}
