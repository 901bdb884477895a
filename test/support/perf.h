#ifndef SLIMPROF_TEST_SUPPORT_PERF_H_
#define SLIMPROF_TEST_SUPPORT_PERF_H_

#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {

inline bool MayRecordTraces() {
  static const bool kMay = [] {
    const TempDir dir;
    return RunProgram({"perf", "record", "-N", "--no-bpf-event", "-e",
                       "cpu-clock", "-o", dir.Path("trace"), "true"})
               .status == 0;
  }();
  return kMay;
}

}  // namespace slimprof::test

#define REQUIRE_RECORDING()                         \
  REQUIRE_THAT(::slimprof::test::MayRecordTraces(), \
               "the right to record with perf")

#endif  // SLIMPROF_TEST_SUPPORT_PERF_H_
