#include "support/files.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ios>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "gtest/gtest.h"

namespace slimprof::test {

namespace fs = std::filesystem;

TempDir::TempDir() : path_(fs::temp_directory_path() / "slimprof-test-XXXXXX") {
  EXPECT_NE(mkdtemp(path_.data()), nullptr) << "cannot create " << path_;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::Path(std::string_view name) const {
  return path_ + "/" + std::string(name);
}

std::string TempDir::Write(std::string_view name,
                           std::string_view bytes) const {
  std::string path = Path(name);
  fs::create_directories(fs::path(path).parent_path());
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  EXPECT_TRUE(file.good()) << "cannot write " << path;
  return path;
}

std::string ReadFile(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << "cannot read " << path;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

std::string SourcePath(std::string_view relative) {
  return SLIMPROF_SOURCE_DIR "/" + std::string(relative);
}

std::string FixturePath(std::string_view relative) {
  return SourcePath("test/fixtures/" + std::string(relative));
}

std::string CorpusPath(std::string_view relative) {
  const char* chosen = std::getenv("SLIMPROF_CORPUS");
  const bool is_set = chosen != nullptr && *chosen != '\0';
  return (is_set ? chosen : SourcePath("corpus")) + "/" + std::string(relative);
}

std::vector<std::string> CorpusFiles(std::string_view folder) {
  const std::string prefix = folder.empty() ? "" : std::string(folder) + "/";
  std::istringstream manifest(ReadFile(SourcePath("bench/corpus.tsv")));
  std::string row;
  std::getline(manifest, row);  // The names of the columns.
  std::vector<std::string> paths;
  while (std::getline(manifest, row)) {
    if (row.starts_with(prefix))
      paths.push_back(CorpusPath(row.substr(0, row.find('\t'))));
  }
  EXPECT_FALSE(paths.empty()) << "the corpus has no folder " << folder;
  std::ranges::sort(paths);
  return paths;
}

bool HasCorpus(std::string_view folder) {
  return std::ranges::all_of(CorpusFiles(folder), [](const std::string& path) {
    return fs::is_regular_file(path);
  });
}

}  // namespace slimprof::test
