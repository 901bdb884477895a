// write_seeds DIRECTORY TEXT...: writes each profile in every encoding to
// DIRECTORY/readers, and pairs of those to DIRECTORY/operations.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "fuzz/operations.h"
#include "fuzz/round_trip.h"

namespace {

bool WriteAll(const std::filesystem::path& directory,
              const std::vector<std::string>& seeds) {
  std::filesystem::create_directories(directory);
  for (size_t i = 0; i < seeds.size(); ++i) {
    std::ofstream out(directory / std::to_string(i));
    if (!(out << seeds[i]).flush()) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 1;
  std::vector<std::string> files;
  for (const char* path : std::span(argv + 2, argv + argc)) {
    std::ifstream in(path);
    for (const std::string& bytes :
         slimprof::test::AllEncodings({std::istreambuf_iterator(in), {}})) {
      files.push_back(bytes);
    }
  }
  const std::filesystem::path directory = argv[1];
  return WriteAll(directory / "readers", files) &&
                 WriteAll(directory / "operations",
                          slimprof::test::OperationInputs(files, 60))
             ? 0
             : 1;
}
