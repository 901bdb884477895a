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

bool HasCorpus() { return fs::is_directory(CorpusPath("profiles")); }

std::string CorpusPath(std::string_view relative) {
  const char* chosen = std::getenv("SLIMPROF_CORPUS");
  return (chosen != nullptr ? chosen : SourcePath("../shared")) + "/" +
         std::string(relative);
}

std::vector<std::string> CorpusFiles(std::string_view directory) {
  std::vector<std::string> paths;
  if (!HasCorpus()) return paths;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(CorpusPath(directory))) {
    const fs::path extension = entry.path().extension();
    if (entry.is_regular_file() && extension != ".tsv" && extension != ".md") {
      paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace slimprof::test
