// Scratch files, fixtures, and the corpus of other people's profiles.
#ifndef SLIMPROF_TEST_SUPPORT_FILES_H_
#define SLIMPROF_TEST_SUPPORT_FILES_H_

#include <string>
#include <string_view>
#include <vector>

namespace slimprof::test {

// A new directory, removed with its contents when this dies.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string Path(std::string_view name) const;
  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view bytes) const;

 private:
  std::string path_;
};

// A missing file fails the test.
std::string ReadFile(const std::string& path);

// A path in the source tree.
std::string SourcePath(std::string_view relative);

// A path in test/fixtures.
std::string FixturePath(std::string_view relative);

// A path in $SLIMPROF_CORPUS, or else in corpus/ of the source tree.
std::string CorpusPath(std::string_view relative);
// The paths that bench/corpus.tsv lists below a folder, or all, sorted. They
// need not exist. A folder that has none fails the test.
std::vector<std::string> CorpusFiles(std::string_view folder = {});
// Whether all of those exist.
bool HasCorpus(std::string_view folder = {});

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_FILES_H_
