// The lines of perf script.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "trace/read_trace.h"
#include "trace/script_line.h"

namespace slimprof::test {
namespace {

using ScriptReading = TraceTest;

constexpr const char* kSampleLine =
    "             1010 0x1020/0x1010/P/-/-/0/  0x1040/0x1030/M/-/-/0/ \n";
constexpr const char* kThatSample = "1010 1020>1010 1040>1030";

std::string Repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(ScriptFields, TellProcessEventAndAddress) {
  const internal::trace::LineFields fields = internal::trace::ParseFields(
      "  dd 77/78 [001] 3.5:  9 cycles:u:             add0 face+0x1 (/a)");
  EXPECT_EQ(fields.pid, 77);
  EXPECT_EQ(fields.event, "cycles:u");
  EXPECT_EQ(fields.ip, 0xadd0);
}

TEST(ScriptMappings, TellPlaceFileAndProtection) {
  const auto line = internal::trace::ParseMappingLine(
      "a 1.5: PERF_RECORD_MMAP2 7/8: [0x1000(0x200) @ 0x30 <6162>]: r-xp /a b");
  ASSERT_TRUE(line);
  EXPECT_EQ(line->mapping.pid, 7);
  EXPECT_EQ(line->mapping.end, 0x1200);
  EXPECT_EQ(line->mapping.offset, 0x30);
  EXPECT_EQ(line->file.build_id, "ab");
  EXPECT_EQ(line->file.path, "/a b");
  EXPECT_TRUE(line->executable);
  EXPECT_FALSE(
      internal::trace::ParseMappingLine("PERF_RECORD_MMAP2 7/8: [0x1"));
}

TEST_F(ScriptReading, FramesBelongToTheirSample) {
  EXPECT_EQ(Samples("\n\t 10\n\t 20\n 0x8/0x10/P\n"
                    "a 7 1.5: 9 cycles: \n\t 30 f (inlined)\n\t 30 g (/a)\n"
                    "\t 40 main (/a)\n\n  50\n"),
            (Lines{"10 @10 @20 8>10", "30 @30 @40", "50"}));
}

TEST_F(ScriptReading, AFileMayFollowEachAddressOfABranch) {
  for (const std::string file :
       {"(/bin/app)", " (/bin/app+0x10)", "([unknown])", "(/0x1/app)",
        "(/a b (copy)/0.9 (old)/Programs/app (deleted))"}) {
    const std::string line = absl::Substitute(
        "a 7 1.5: 9 cycles:             1010 f+0x1 $0 "
        "0x1020$0/0x1010$0/P/-/-/0/  0x1040$0/0x1030$0/M/-/-/0/ \n",
        file);
    EXPECT_EQ(Samples(line), Lines{kThatSample}) << file;
  }
}

TEST_F(ScriptReading, ASourceLineIsNoSample) {
  for (const std::string source : {"a.c:12", "??:0", "app[1010]", "main+16"}) {
    const std::string text = absl::Substitute(
        "             1010\n  $0 0x1020/0x1010/P/-/-/0/ \n"
        "             1011\n  $0\n\n\t 20\n  $0\n\t 30\n  $0\n\n",
        source);
    EXPECT_EQ(Samples(text), (Lines{"1010 1020>1010", "1011", "20 @20 @30"}));
  }
  // No batch may end within a sample.
  EXPECT_EQ(Samples(Repeated("\n\t 20\n  a.c:1\n\t 30\n  a.c:2\n\n", 12000)),
            Lines(12000, "20 @20 @30"));
  EXPECT_EQ(
      Samples("             1010\n  kworker/10:123 7 1.5: 9 cycles: 20\n"),
      (Lines{"1010", "20"}));
}

TEST_F(ScriptReading, BranchesOfAWrongPathAreLeftOut) {
  EXPECT_EQ(Samples(" 2 0x1/0x2/P/-/-/0/COND/SPEC_CORRECT_PATH"
                    " 0x1/0x3/M/-/-/0/COND/SPEC_WRONG_PATH"
                    " 0x1/0x4/P/-/-/0//NON_SPEC_CORRECT_PATH"
                    " 0x1/0x5/M/-/-/10//SPEC_WRONG_PATH\n"),
            Lines{"2 1>2 1>4"});
}

TEST_F(ScriptReading, ZerosGetAWarningWhereverTheyBegin) {
  const std::string line = kSampleLine;
  for (size_t kept = 0; kept < line.size(); ++kept) {
    SCOPED_TRACE(kept);
    const std::string cut =
        Repeated(line, 5) + line.substr(0, kept) + std::string(300, '\0');
    EXPECT_OK(Read(cut));
    EXPECT_EQ(samples_, Lines(5, kThatSample));
    EXPECT_TRUE(Holds(warnings_, "the trace is cut"));
    EXPECT_OK(Read(absl::StrCat(cut, line.substr(kept), line)));
    EXPECT_TRUE(Holds(warnings_, "cannot read"));
    EXPECT_EQ(samples_.back(), kThatSample);
  }
  // More than a sample may have.
  EXPECT_OK(Read(Repeated(line, 5) + std::string(3 << 20, '\0')));
  EXPECT_EQ(samples_.size(), 5);
  EXPECT_TRUE(Holds(warnings_, "the trace is cut"));
}

TEST(ScriptStart, MayBeALongHeader) {
  using internal::trace::StartsLikeTrace;
  const std::string header = Repeated("# CPU 1: Core ID 1\n", 300);
  EXPECT_TRUE(StartsLikeTrace(header + kSampleLine));
  EXPECT_TRUE(StartsLikeTrace(Repeated("PERF_RECORD_COMM: a:1/1\n", 300) +
                              kSampleLine));
  EXPECT_TRUE(StartsLikeTrace("# ========\n# captured on    : Mon\n" + header));
  EXPECT_FALSE(StartsLikeTrace(header + "main:10:1\n 1: 10\n"));
}

}  // namespace
}  // namespace slimprof::test
