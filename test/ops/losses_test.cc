// Without a warning handler, losing counts, names or symbols is an error.

#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/layout.h"
#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/gcov_file.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

// `work` fails without a handler, and warns with one. Both name `what`.
void ExpectLoss(const std::string& what,
                absl::FunctionRef<absl::Status(const WarningHandler&)> work) {
  SCOPED_TRACE(what);
  EXPECT_ERROR(work({}), what, "to accept this loss, pass a `warn` handler");
  std::vector<std::string> warnings;
  EXPECT_OK(work(CollectInto(warnings)));
  ASSERT_FALSE(warnings.empty());
  EXPECT_TRUE(Holds(warnings[0], what));
}

void ExpectLossInWriting(const std::string& what, const Profile& profile,
                         Format format, uint32_t gcov_version = 0) {
  ExpectLoss(what, [&](const WarningHandler& warn) {
    StringOutput output;
    const absl::Status status = WriteProfile(
        profile, output,
        {.format = format, .gcov_version = gcov_version, .warn = warn});
    EXPECT_EQ(output.bytes().empty(), !status.ok());
    return status;
  });
}

TEST(NoHandler, WritingRefusesToLoseSymbolsCountsOrNames) {
  Profile listed = Parse("f:5:0\n 1: 5\n");
  ASSERT_OK(listed.AddSymbols(std::vector<std::string_view>{"idle"}));
  for (const Format format : {Format::kText, Format::kRawBinary,
                              Format::kCompactBinary, Format::kGcov}) {
    ExpectLossInWriting("the symbol list", listed, format);
  }
  ExpectLossInWriting("vtable counts", Parse("f:5:0\n 1: 5\n 1: vtables v:5\n"),
                      Format::kRawBinary);
  ExpectLossInWriting("discriminator bits",
                      Parse("f:9:0\n 1: 5\n 1.65536: 4\n"), Format::kGcov);
  ExpectLossInWriting("GCC 12 cuts names",
                      Parse("f:5:0\n 1: 5\nf.part.0:4:0\n 1: 4\n"),
                      Format::kGcov);
  ExpectLossInWriting("several source files",
                      Parse(MakeGcov({{"f@a.c", 5}, {"f@b.c", 4}})),
                      Format::kExtendedBinary);

  const TempDir dir;
  const std::string path = dir.Write("out", "as it was");
  EXPECT_ERROR(WriteProfile(listed, path, {.format = Format::kText}),
               "the symbol list");
  EXPECT_EQ(ReadFile(path), "as it was");
}

TEST(NoHandler, ReadingRefusesToSaturate) {
  const std::string most = std::to_string(UINT64_MAX);
  for (const std::string& bytes :
       {"f:1:0\n 1: " + most + "\n 1: 1\n",
        "f:1:0\n 1: " + most + "\nf:1:0\n 1: 1\n",
        MakeGcov({{"f", UINT64_MAX}, {"f", 1}}, {.version = 2})}) {
    std::vector<std::string> warnings;
    EXPECT_ERROR(ParseProfile(bytes, "in", ArenaBackend()), "in: ", "overflow",
                 "pass a `warn` handler");
    EXPECT_OK(ParseProfile(bytes, "in", ArenaBackend(),
                           {.warn = CollectInto(warnings)}));
  }
}

TEST(NoHandler, OperationsRefuseToLeaveOutAnotherChecksum) {
  const Profile contexts = Parse(
      "[a:1 @ f]:9:0\n 1: 9\n !CFGChecksum: 1\n"
      "[b:1 @ f]:5:0\n 1: 5\n !CFGChecksum: 2\n");
  const std::string what = "hash mismatch";
  ExpectLoss(what, [&](const WarningHandler& warn) {
    return Flatten(contexts, {.warn = warn}).status();
  });
  ExpectLoss(what, [&](const WarningHandler& warn) {
    return Nest(contexts, true, {.warn = warn}).status();
  });
  ExpectLoss(what, [&](const WarningHandler& warn) {
    return LimitContextDepth(contexts, 1, {.warn = warn}).status();
  });
  ExpectLoss(what, [&](const WarningHandler& warn) {
    return ReduceColdContexts(contexts, {.threshold = 99, .merge = true},
                              {.warn = warn})
        .status();
  });
  const Profile other = Parse("f:5:0\n 1: 5\n !CFGChecksum: 2\n");
  ExpectLoss(what, [&](const WarningHandler& warn) {
    Profile profile =
        Parse("f:9:0\n 1: 9\n !CFGChecksum: 1\n", SortedVecBackend());
    return Value(profile.Edit("f"))
        .Merge(Value(other.Find("f")).value(), 1, warn);
  });
}

TEST(NoHandler, AdviceAndWhatWasAskedForAreNoErrors) {
  EXPECT_OK(SerializeProfile(Parse("f:1:0\n 1: 5000000000\n")));
  EXPECT_EQ(
      Value(SerializeProfile(Parse("f:9:0\n 1: 9\ng:1:0\n 1: 1\n"),
                             {.format = Format::kText, .size_limit = 12})),
      "f:9:0\n 1: 9\n");
}

}  // namespace
}  // namespace slimprof::test
