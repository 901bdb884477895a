// The libFuzzer target for the reader of the format SLIMPROF_FUZZ_FORMAT.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/round_trip.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const slimprof::test::Trial trial =
      slimprof::test::TryBytes({reinterpret_cast<const char*>(data), size});
  if (!trial.fault.empty()) {
    std::fwrite(trial.fault.data(), 1, trial.fault.size(), stderr);
    std::abort();
  }
  // -1 keeps other formats out of this reader's corpus.
  return trial.format == slimprof::Format::SLIMPROF_FUZZ_FORMAT ? 0 : -1;
}
