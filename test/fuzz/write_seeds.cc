// write_seeds DIRECTORY TEXT...: writes each profile in every encoding to
// DIRECTORY/readers, and pairs of those to DIRECTORY/operations.
// The other fuzzers get folders too.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "fuzz/operations.h"
#include "fuzz/round_trip.h"
#include "raw_profile/raw_profile.h"
#include "trace/perf_file.h"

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
  for (const uint32_t version : {5, 8, 10, 4, 11}) {
    slimprof::bench::RawProfile raw{
        .functions =
            {{"f", 1, {3, 1}, {{{{{16, 2}, {17, 2}}, {}}, {{{8, 1}}}}}, 16},
             {"g", 2, {0, 0}, {}, 32, version >= 10 ? "\1" : ""}},
        .version = version,
        .flags = version == 10 ? uint64_t{1} << 63U : 0,
        .pointer_size = version == 8 ? 4U : 8U,
        .compress_names = version == 5,
        .build_id = "id"};
    if (version == 11) raw.functions[0].uniform_counters = {3, 0};
    seeds.push_back(raw.Bytes() + (version == 8 ? raw.Bytes() : ""));
  }
  if (!WriteAll(directory, seeds)) return false;
  const auto profile = slimprof::ReadInstrProfile(directory / "2");
  for (const uint32_t version : {0, 7, 13, 14}) {
    slimprof::StringOutput output;
    if (!profile.ok() || !WriteInstrProfile(*profile, output,
                                            {.text = version == 0,
                                             .indexed_version = version,
                                             .warn = [](std::string_view) {}})
                              .ok())
      return false;
    seeds.push_back(output.bytes());
  }
  return WriteAll(directory, seeds);
}

std::vector<std::string> TraceSeeds() {
  slimprof::test::PerfFile file{.build_id = "id"};
  file.Map(1, 1, 0x1000, 0, "/bin/app");
  file.Fork(2, 1, 2);
  file.Exec(1, 4);
  file.Sample(1, 3, {0x1010, 0x1020}, true);
  file.Sample(2, 5, {0x1010, 0x9020});
  std::vector<std::string> seeds = {
      file.AsFile(), file.AsPipe(),
      "PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 <ab12>]: r-xp /app\n"
      "PERF_RECORD_FORK(8:8):(7:7)\n2\n 1010 0x1010/0x1020/P/-/-/0 0x1/0x2\n"
      "app 8 [0] 1.5: 9 cycles: \n\t1010 f (/app)\n\t1020\n 0x1010/0x1020/P\n"
      "PERF_RECORD_COMM exec: a:8/8\n  1010\n"};
  file.Compress();
  seeds.push_back(file.AsPipe());
  return seeds;
}

// A function with a sentinel, two probes and an inlinee, and its description.
std::vector<std::string> ProbeSeeds() {
  using std::string_literals::operator""s;
  const std::string records =
      "function\3\1\0\x20"s
      "function\1\x80\2\2\xc2\4\7\2inlinee!\1\0\1\x80\x7f"s;
  return {static_cast<char>(records.size()) + records + "functionchecksum\1f"};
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
                 WriteAll(directory / "trace", TraceSeeds()) &&
                 WriteAll(directory / "probes", ProbeSeeds()) &&
                 WriteAll(directory / "readers", files) &&
                 WriteAll(directory / "operations",
                          slimprof::test::OperationInputs(files, 60))
             ? 0
             : 1;
}
