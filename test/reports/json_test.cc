// The JSON of long lists. The JSON library's own printer judges the bytes.

#include "absl/strings/numbers.h"
#include "reports/reports_test.h"

namespace slimprof::test {
namespace {

class LongLists : public Reports {
 protected:
  static int64_t PeakKilobytes(const std::string& arguments) {
    const ProgramResult result = Shell("/usr/bin/time -f %M -o peak $0 " +
                                       arguments + " -j1 >/dev/null");
    EXPECT_EQ(result.status, 0) << result.err;
    int64_t peak = 0;
    EXPECT_TRUE(absl::SimpleAtoi(ReadFile("peak"), &peak));
    return peak;
  }
};

TEST_F(LongLists, AreLaidOutAsTheLibraryDoes) {
  Write("a",
        "f:9:1\n 1: 3 q\"\\\x7f:3\n 2: \xc3\xa9\xff:6\n  1: 6\ng:1:1\n 1: 1\n");
  Write("b", "f:7:1\n 1: 7\n");
  Write("c", ":ir\nf\n1\n2\n5\n6\n");
  Write("d", ":ir\nf\n1\n2\n1\n3\n");
  for (const Words& words : {Words{"top", "--inlined", "a"},
                             {"top", "c"},
                             {"peek", "a", "f"},
                             {"peek", "c", "f"},
                             {"diff", "--function=f", "a", "b"},
                             {"diff", "--function=f", "c", "d"},
                             {"check", "--baseline=a", "b"},
                             {"check", "c", "d"},
                             {"info", "a"}}) {
    const std::string text = Out(words + Words{"--json"});
    EXPECT_EQ(text,
              nlohmann::ordered_json::parse(text).dump(2, ' ', true) + "\n");
  }
}

TEST_F(LongLists, TakeLittleMoreMemoryThanTenRowsUnsanitized) {
  REQUIRE_PROGRAM("/usr/bin/time");
  constexpr int kRows = 100'000;
  // A row in a document, or in a table of strings, takes several hundred.
  constexpr int64_t kMostKilobytes = kRows * 64 / 1024;
  std::string counters = absl::StrCat(":ir\nmain\n1\n", kRows, "\n");
  std::string others = counters;
  std::string functions = ":ir\n";
  std::string samples;
  for (int i = 0; i < kRows; ++i) {
    absl::StrAppend(&counters, i + 1, "\n");
    absl::StrAppend(&others, kRows - i, "\n");
    absl::StrAppend(&functions, "f", i, "\n1\n1\n", i + 1, "\n");
    absl::StrAppend(&samples, "f", i, ":", i + 1, ":0\n 1: 1\n");
  }
  Write("counters", counters);
  Write("others", others);
  const int64_t top = PeakKilobytes("top counters");
  for (const char* command : {"peek counters main", "peek -n 0 counters main",
                              "peek -n 0 --json counters main"})
    EXPECT_LT(PeakKilobytes(command) - top, kMostKilobytes) << command;
  EXPECT_LT(PeakKilobytes("diff -n 0 --json --function=main counters others") -
                PeakKilobytes("diff counters others"),
            kMostKilobytes);
  for (const std::string& file :
       {Write("functions", functions), Write("samples", samples)})
    EXPECT_LT(
        PeakKilobytes("top -n 0 --json " + file) - PeakKilobytes("top " + file),
        kMostKilobytes)
        << file;
}

}  // namespace
}  // namespace slimprof::test
