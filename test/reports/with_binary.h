// A small program and a profile of it, for the tests of --binary.
#ifndef SLIMPROF_TEST_REPORTS_WITH_BINARY_H_
#define SLIMPROF_TEST_REPORTS_WITH_BINARY_H_

#include <string>

#include "reports/reports_test.h"

namespace slimprof::test {

inline constexpr const char* kSource = R"(volatile int sink;
static inline __attribute__((always_inline)) void Square(int x) {
  sink = x * x;
}
static __attribute__((noinline)) void Helper(long x) {
  sink = x;
}
__attribute__((noinline)) void Work(int n) {
  sink = 1;

  for (int i = 0; i < n; ++i)
    Square(i);

  sink = 2;

  Helper(n);
  sink = 3;
}
int main(int n, char**) {
  Work(n);
}
)";

// Work has 80 of the 100 samples, of which 30 are in Square.
inline constexpr const char* kProfile =
    "_Z4Worki:80:1\n 1: 10\n 3: 10\n 6: 10\n 8: 10 _ZL6Helperl:10\n 9: 10\n 4: "
    "_ZL6Squarei:30\n  1: 30\n"
    "_ZL6Helperl:15:1\n 1: 15\nmain:5:1\n 1: 5 _Z4Worki:5\n";

class WithBinary : public Reports {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang++-22");
    Write("in", kProfile);
  }
  void Build(const std::string& flags, const std::string& source = kSource,
             const char* compiler = "clang++-22") {
    Write("app.cc", source);
    const ProgramResult result = Shell(absl::StrCat(
        compiler, " -O1 -nostdlib -Wl,-e,main app.cc -o app ", flags));
    ASSERT_EQ(result.status, 0) << result.err;
  }
  // The verdict, however little fits.
  static Json Check(const char* profile = "in") {
    return JsonOf({"check", "--binary=app", "--min-match=0",
                   "--ignore=whole-file-load", profile});
  }
  static std::string Misses(const char* profile = "in") {
    return Rows(Check(profile)["binary"]["misses"], "reason");
  }
  static std::string Edited(const char* from, const char* to,
                            const char* text = kSource) {
    return absl::StrReplaceAll(text, {{from, to}});
  }
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_REPORTS_WITH_BINARY_H_
