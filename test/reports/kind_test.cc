// Telling a file's kind, with the magic numbers that LLVM and perf document.

#include "slimprof/kind.h"

#include <string>

#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

TEST(FileKinds, SampleProfilesAreToldInEveryFormat) {
  const Profile profile = Parse("main:5:1\n 1: 5\n");
  for (const Format format :
       {Format::kText, Format::kRawBinary, Format::kCompactBinary,
        Format::kExtendedBinary, Format::kGcov}) {
    EXPECT_EQ(
        KindOfContent(Value(SerializeProfile(profile, {.format = format}))),
        FileKind::kSample)
        << FormatName(format);
  }
}

TEST(FileKinds, OthersAreToldByTheirFirstBytes) {
  EXPECT_EQ(KindOfContent("\xfflprofi\x81"), FileKind::kInstr);
  EXPECT_EQ(KindOfContent("\x81rforpl\xff"), FileKind::kInstr);
  EXPECT_EQ(KindOfContent(":ir\nmain\n1\n1\n5\n"), FileKind::kInstr);
  EXPECT_EQ(KindOfContent("PERFILE2"), FileKind::kTrace);
  EXPECT_EQ(KindOfContent(" 4005d0 0x4005d0/0x400600/P/-/-/0\n"),
            FileKind::kTrace);
  EXPECT_EQ(KindOfContent("Dear reader,\n"), FileKind::kUnknown);
  EXPECT_EQ(KindOfContent(""), FileKind::kUnknown);
}

TEST(FileKinds, APathMayBeAFileOrPerfsDirectory) {
  const TempDir dir;
  EXPECT_EQ(Value(KindOfFile(dir.Write("a", "main:5:1\n 1: 5\n"))),
            FileKind::kSample);
  EXPECT_EQ(Value(KindOfFile(dir.Write("b", "\x81rforpl\xff"))),
            FileKind::kInstr);
  EXPECT_EQ(Value(KindOfFile(dir.Write("empty", ""))), FileKind::kUnknown);
  EXPECT_ERROR(KindOfFile(dir.Path("missing")), "missing");
  dir.Write("data", "PERFILE2");
  EXPECT_EQ(Value(KindOfFile(dir.path())), FileKind::kTrace);
}

}  // namespace
}  // namespace slimprof::test
