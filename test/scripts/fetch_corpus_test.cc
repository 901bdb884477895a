// scripts/fetch_corpus.py, against repositories on the local disk.

#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "support/checks.h"

namespace slimprof::test {
namespace {

class FetchScript : public testing::Test {
 protected:
  using Files = std::map<std::string, std::string>;
  using Words = std::vector<std::string>;

  void SetUp() override {
    REQUIRE_PROGRAM("python3");
    REQUIRE_PROGRAM("git");
    dir_.Write("gitconfig",
               absl::StrCat("[url \"file://", dir_.Path("host/"), "\"]\n",
                            "insteadOf = https://host.invalid/\n",
                            "[uploadpack]\nallowFilter = true\n",
                            "[user]\nname = Test\nemail = test@invalid\n"));
    Commit("one", {{"ancient", "history"}});
    old_ = Commit("one", {{"data/a b*", binary_}, {"unlisted", "large"}});
    new_ = Commit("one", {{"data/a b*", "newer"}});
    other_ = Commit("two", {{"c", "other"}});
    List("x/old", "one", old_, "data/a b*", binary_);
    List("x/deep/new", "one", new_, "data/a b*", "newer");
    List("xy/c", "two", other_, "c", "other");
  }

  // Git sees none of the user's settings, and can reach only the disk.
  ProgramResult Run(const Words& command) const {
    Words words = {"env",
                   "--ignore-environment",
                   absl::StrCat("PATH=", std::getenv("PATH")),
                   "GIT_ALLOW_PROTOCOL=file",
                   "GIT_CONFIG_NOSYSTEM=1",
                   "GIT_CONFIG_GLOBAL=" + dir_.Path("gitconfig"),
                   "SLIMPROF_CORPUS=" + dir_.Path("corpus")};
    words.insert(words.end(), command.begin(), command.end());
    return RunProgram(words);
  }
  // Returns the first line of the output.
  std::string Git(const std::string& repository, Words words) const {
    words.insert(words.begin(), {"git", "-C", dir_.Path("host/" + repository)});
    const ProgramResult result = Run(words);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out.substr(0, result.out.find('\n'));
  }
  std::string Commit(const std::string& repository, const Files& files) const {
    for (const auto& [name, bytes] : files)
      dir_.Write(absl::StrCat("host/", repository, "/", name), bytes);
    Git(repository, {"init"});
    Git(repository, {"add", "."});
    Git(repository, {"commit", "--message=Change"});
    return Git(repository, {"rev-parse", "HEAD"});
  }
  void List(const std::string& file, const std::string& repository,
            const std::string& commit, const std::string& path,
            const std::string& bytes) {
    absl::StrAppend(&manifest_, file, "\thttps://host.invalid/", repository,
                    "\t", commit, "\t", path, "\t",
                    RunProgram({"sha256sum"}, bytes).out.substr(0, 64),
                    "\tMIT\n");
  }
  ProgramResult Fetch(Words words = {}) const {
    words.insert(words.begin(), {SourcePath("scripts/fetch_corpus.py"),
                                 "--manifest", dir_.Write("list", manifest_)});
    return Run(words);
  }
  // Every file in the corpus, hidden ones included.
  Files Fetched() const {
    const std::filesystem::path root = dir_.Path("corpus");
    Files files;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(root)) {
      if (!entry.is_directory())
        files[entry.path().lexically_relative(root)] = ReadFile(entry.path());
    }
    return files;
  }

  const std::string binary_ = std::string("\0\xff\r\n", 4);
  const Files whole_ = {
      {"x/old", binary_}, {"x/deep/new", "newer"}, {"xy/c", "other"}};
  TempDir dir_;
  std::string manifest_ = "file\trepository\tcommit\tpath\tsha256\tlicence\n";
  std::string old_, new_, other_;
};

TEST_F(FetchScript, GetsEachFileAtItsCommit) {
  const ProgramResult result = Fetch();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(Holds(result.out, "3 of 3 files are verified"));
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, AsksForNoHistoryAndNoOtherFile) {
  // The server fails if it has to send one of these.
  for (const std::string& name : {old_ + "~^{tree}", old_ + ":unlisted"}) {
    const std::string id = Git("one", {"rev-parse", name});
    ASSERT_TRUE(std::filesystem::remove(dir_.Path(absl::StrCat(
        "host/one/.git/objects/", id.substr(0, 2), "/", id.substr(2)))));
  }
  const ProgramResult result = Fetch();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, TakesOnlyTheNamedFolders) {
  EXPECT_EQ(Fetch({"x/"}).status, 0);
  EXPECT_EQ(Fetched(), (Files{{"x/old", binary_}, {"x/deep/new", "newer"}}));
  EXPECT_EQ(Fetch({"--verify", "x/deep"}).status, 0);
  const ProgramResult result = Fetch({"xy", "z"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "no folder z; it has x x/deep xy\n"));
}

TEST_F(FetchScript, GoesOnWithoutARepositoryAndResumes) {
  std::filesystem::rename(dir_.Path("host/one"), dir_.Path("away"));
  dir_.Write("corpus/x/old", "wrong");
  ProgramResult result = Fetch();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "error: https://host.invalid/one: git "));
  EXPECT_TRUE(Holds(result.err, "only 1 of 3 files"));
  EXPECT_EQ(Fetched(), (Files{{"xy/c", "other"}}));

  // What is verified needs its repository no more.
  std::filesystem::rename(dir_.Path("away"), dir_.Path("host/one"));
  std::filesystem::remove_all(dir_.Path("host/two"));
  result = Fetch();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, NamesEachFileThatIsNotAsListedAndKeepsTheRest) {
  List("x/changed", "one", new_, "unlisted", "small");
  List("x/moved", "one", new_, "absent", "");
  List("x/folder", "one", new_, "data", "");
  List("x/rebased", "one", other_, "c", "other");
  const ProgramResult result = Fetch();
  EXPECT_EQ(result.status, 1);
  for (const char* fault :
       {"x/changed: unlisted of https://host.invalid/one has the SHA-256 ",
        "has no file absent\n", "has no file data\n",
        "x/rebased: cannot get commit ", "only 3 of 7 files"}) {
    EXPECT_TRUE(Holds(result.err, fault));
  }
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, VerifiesWithoutAChangeAndThenRepairs) {
  dir_.Write("corpus/x/old", binary_);
  dir_.Write("corpus/xy/c", "oth");
  const Files before = Fetched();
  const ProgramResult result = Fetch({"--verify"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(result.err, "x/deep/new is missing"));
  EXPECT_TRUE(Holds(result.err, "xy/c has the wrong SHA-256"));
  EXPECT_EQ(Fetched(), before);
  EXPECT_EQ(Fetch().status, 0);
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, RemovesTheScratchOfAKilledRun) {
  std::filesystem::create_directories(dir_.Path("corpus/.fetch-a/git"));
  EXPECT_EQ(Fetch().status, 0);
  EXPECT_FALSE(std::filesystem::exists(dir_.Path("corpus/.fetch-a")));
}

TEST_F(FetchScript, ReadsAManifestWithAByteOrderMark) {
  manifest_.insert(0, "\xef\xbb\xbf");
  EXPECT_EQ(Fetch().status, 0);
  EXPECT_EQ(Fetched(), whole_);
}

TEST_F(FetchScript, RefusesABadManifest) {
  const std::string good = manifest_;
  for (const auto& [file, commit, fault] :
       {std::tuple("../out", new_, "list:5: ../out is no path in the corpus"),
        {"x/old", new_, "list:5: x/old is listed twice"},
        {"x/branch", "main", "list:5: expected a commit"},
        {"x/\xbc", new_, "list: is not in UTF-8"},
        {"x/a\tb", new_, "list:5: expected 6 columns"}}) {
    manifest_ = good;
    List(file, "one", commit, "unlisted", "large");
    const ProgramResult result = Fetch();
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(Holds(result.err, fault));
  }
  EXPECT_FALSE(std::filesystem::exists(dir_.Path("corpus")));
}

TEST(FetchManifest, ListsTheFilesThatTheTestsExpect) {
  REQUIRE_PROGRAM("python3");
  const TempDir empty;
  const ProgramResult result =
      RunProgram({"env", "SLIMPROF_CORPUS=" + empty.path(),
                  SourcePath("scripts/fetch_corpus.py"), "--verify"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(Holds(
      result.err, absl::StrCat("only 0 of ", CorpusFiles().size(), " files")));
}

TEST(FetchManifest, MatchesTheCorpus) {
  REQUIRE_PROGRAM("python3");
  REQUIRE_CORPUS();
  const ProgramResult result =
      RunProgram({SourcePath("scripts/fetch_corpus.py"), "--verify"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(Holds(result.out,
                    absl::StrCat(" of ", CorpusFiles().size(), " files are")));
}

}  // namespace
}  // namespace slimprof::test
