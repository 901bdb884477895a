// Files that other programs wrote, through every backend, against
// llvm-profdata-22.

#include <filesystem>
#include <set>

#include "slimprof/read.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/files.h"
#include "support/llvm_output.h"
#include "support/process.h"
#include "support/profiles.h"

namespace slimprof::test {
namespace {

std::string BaseName(const std::string& path) {
  return std::filesystem::path(path).filename();
}

// LLVM's sum wraps, and all of its summary follows from that. Ours saturates.
void ExpectOnlyTheSummaryDiffers(const std::string& ours,
                                 const std::string& llvms) {
  const TempDir dir;
  EXPECT_EQ(Value(Parse(ours).GetSummary()).total_count, UINT64_MAX);
  EXPECT_LT(Value(Parse(llvms).GetSummary()).total_count, UINT64_MAX);
  EXPECT_TRUE(SameBytes(LlvmMerge({dir.Write("ours", ours)}),
                        LlvmMerge({dir.Write("llvms", llvms)})));
}

void ExpectLlvmsBytes(const std::string& path) {
  SCOPED_TRACE(path);
  const std::set<std::string> overflowing = {"overflow-sample.proftext",
                                             "pseudo-probe-profile.proftext"};
  // Their discriminators prove the flag that they lack.
  const std::set<std::string> flow_sensitive = {
      "cachymod.2025-12-02.afdo", "cachymod.2026-05-11.afdo", "fsafdo.prof",
      "sample-fs.proftext", "FUnique.afdotext"};
  const TempDir dir;
  std::vector<absl::StatusOr<Profile>> profiles;
  for (const Backend backend : AllBackends())
    profiles.push_back(ReadProfile(path, backend));
  for (const auto& [format, flag] :
       {std::pair(Format::kText, "--text"),
        {Format::kRawBinary, "--binary"},
        {Format::kExtendedBinary, "--extbinary"}}) {
    std::vector<std::string> command = {
        "llvm-profdata-22", "merge", "--sample", flag, path, "-o",
        dir.Path("out")};
    // By default LLVM drops vtable counts, and we do not.
    if (format == Format::kExtendedBinary &&
        ReadFile(path).find(": vtables ") != std::string::npos) {
      command.emplace_back("--extbinary-write-vtable-type-prof");
    }
    const bool accepted = RunProgram(command).status == 0;
    // Only LLVM's tests have files that are meant to be refused.
    EXPECT_TRUE(accepted || format == Format::kRawBinary ||
                path.find("/llvm-tests/") != std::string::npos);
    std::string expected = accepted ? ReadFile(dir.Path("out")) : "";
    if (format == Format::kExtendedBinary &&
        flow_sensitive.contains(BaseName(path))) {
      SetFlowSensitiveFlag(expected);
    }
    // Raw binary has no place for vtable counts, in LLVM either.
    WriteOptions options{.format = format};
    if (format == Format::kRawBinary) options.warn = [](std::string_view) {};
    for (const absl::StatusOr<Profile>& profile : profiles) {
      SCOPED_TRACE(flag);
      const absl::StatusOr<std::string> ours =
          profile.ok() ? SerializeProfile(*profile, options) : profile.status();
      ASSERT_EQ(ours.ok(), accepted) << ours.status();
      if (!accepted) continue;
      if (format != Format::kText && overflowing.contains(BaseName(path))) {
        ExpectOnlyTheSummaryDiffers(*ours, expected);
      } else {
        EXPECT_TRUE(SameProfileFile(*ours, expected))
            << profile->backend().name();
      }
    }
  }
}

class CorpusDirectory : public testing::TestWithParam<const char*> {};

TEST_P(CorpusDirectory, GivesLlvmsBytesOnEveryBackend) {
  REQUIRE_CORPUS(GetParam());
  REQUIRE_PROGRAM("llvm-profdata-22");
  const std::vector<std::string> paths = CorpusFiles(GetParam());
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) ExpectLlvmsBytes(path);
}

INSTANTIATE_TEST_SUITE_P(All, CorpusDirectory,
                         testing::Values("profiles/android", "profiles/kernel",
                                         "profiles/autofdo", "llvm-tests"));

class OddFile : public testing::Test {
 protected:
  static absl::StatusOr<Profile> Read(const std::string& name) {
    return ReadProfile(FixturePath("cases/" + name), ArenaBackend());
  }
  static std::string Text(const std::string& name) {
    return ToText(Value(Read(name)));
  }
  static std::string LlvmText(const std::string& relative) {
    return LlvmMerge({"--text", FixturePath(relative)});
  }
};

TEST_F(OddFile, ReadsWhatLlvmNoLongerDoes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  EXPECT_EQ(Text("version-104.ext"), LlvmText("cases/base.ext"));
  EXPECT_EQ(Text("base.compact"), LlvmText("cases/base.md5.ext"));
  EXPECT_TRUE(Text("year-2013.txt").starts_with("brew:407:10\n"));
  EXPECT_NE(Text("year-2013.txt").find(" 130: 7 baz:7 foo:3 bar:2\n"),
            std::string::npos);
  EXPECT_TRUE(Text("brew.gcov2").starts_with("brew:400:10\n"));
  EXPECT_EQ(Text("brew.gcov3"), Text("brew.gcov2"));
  const std::string again = Value(SerializeProfile(
      Value(Read("brew.gcov3")), {.format = Format::kGcov, .gcov_version = 3}));
  EXPECT_NE(again.find("kettle.c"), std::string::npos);
}

TEST_F(OddFile, ReadsGcovAsLlvmDoes) {
  REQUIRE_PROGRAM("llvm-profdata-22");
  const std::string expected = LlvmText("gcov/interpreter.legacy.afdo");
  for (const char* name :
       {"gcov/interpreter.legacy.afdo", "gcov/interpreter.v1.afdo"}) {
    const std::string path = FixturePath(name);
    for (const Backend backend : AllBackends())
      EXPECT_TRUE(
          SameBytes(ToText(Value(ReadProfile(path, backend))), expected));
  }
}

TEST_F(OddFile, NamesWhatItCannotRead) {
  EXPECT_ERROR(Read("unknown-section.ext"), "offset table",
               "no profile section");
  // That section has 16 bytes.
  EXPECT_EQ(Value(Read("md5-symbol-list.ext")).symbol_count(), 2U);
  EXPECT_ERROR(Read("webpage.prof"), "not a sample profile");
  EXPECT_EQ(Value(Read("no-functions.ext")).symbol_count(), 2U);
}

}  // namespace
}  // namespace slimprof::test
