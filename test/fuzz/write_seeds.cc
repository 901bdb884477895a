// write_seeds DIRECTORY TEXT...: writes each profile in every encoding to
// DIRECTORY/readers, and pairs of those to DIRECTORY/operations.
// Instrumentation profiles go to DIRECTORY/instr.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "fuzz/operations.h"
#include "fuzz/round_trip.h"
#include "raw_profile/raw_profile.h"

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

bool WriteInstrSeeds(const std::filesystem::path& directory) {
  std::vector<std::string> seeds;
  for (const uint32_t version : {5, 8, 10}) {
    slimprof::bench::RawProfile raw{
        .functions =
            {{"f", 1, {3, 1}, {{{{{16, 2}, {17, 2}}, {}}, {{{8, 1}}}}}, 16},
             {"g", 2, {0, 0}, {}, 32, version == 10 ? "\1" : ""}},
        .version = version,
        .flags = version == 10 ? uint64_t{1} << 63U : 0,
        .pointer_size = version == 8 ? 4U : 8U,
        .compress_names = version == 5,
        .build_id = "id"};
    seeds.push_back(raw.Bytes() + (version == 8 ? raw.Bytes() : ""));
  }
  if (!WriteAll(directory, seeds)) return false;
  const auto profile = slimprof::ReadInstrProfile(directory / "2");
  for (const uint32_t version : {0, 7, 13}) {
    slimprof::StringOutput output;
    if (!profile.ok() ||
        !WriteInstrProfile(*profile, output,
                           {.text = version == 0, .indexed_version = version})
             .ok())
      return false;
    seeds.push_back(output.bytes());
  }
  return WriteAll(directory, seeds);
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
  return WriteInstrSeeds(directory / "instr") &&
                 WriteAll(directory / "readers", files) &&
                 WriteAll(directory / "operations",
                          slimprof::test::OperationInputs(files, 60))
             ? 0
             : 1;
}
