#ifndef SLIMPROF_TEST_SUPPORT_RUSTC_H_
#define SLIMPROF_TEST_SUPPORT_RUSTC_H_

#include "support/checks.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {

// Some builds of rustc, such as Debian 12's, lack the profiler's runtime.
inline bool HasRustcWithProfiler() {
  if (!HasProgram("rustc")) return false;
  const TempDir folder;
  return RunProgram({"rustc", "-", "-Cprofile-generate", "--emit=metadata",
                     "-o", folder.Path("probe")},
                    "fn main() { std::hint::black_box(0); }")
             .status == 0;
}

}  // namespace slimprof::test

#define REQUIRE_RUSTC()                                  \
  REQUIRE_THAT(::slimprof::test::HasRustcWithProfiler(), \
               "a rustc with the profiler runtime")

#endif  // SLIMPROF_TEST_SUPPORT_RUSTC_H_
