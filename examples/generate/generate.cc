// generate BINARY TRACE OUTPUT: writes the profile of a trace.

#include "slimprof/generate.h"

#include <iostream>

#include "slimprof/backends/arena.h"
#include "slimprof/write.h"

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  slimprof::GenerateReport report;
  slimprof::GenerateOptions options;
  options.report = &report;
  const auto profile = slimprof::GenerateProfile(
      argv[1], {{argv[2]}}, slimprof::ArenaBackend(), options);
  slimprof::WriteOptions write;
  if (report.gcov_version != 0) write.format = slimprof::Format::kGcov;
  const absl::Status status =
      profile.ok() ? slimprof::WriteProfile(*profile, argv[3], write)
                   : profile.status();
  if (!status.ok()) {
    std::cerr << status.message() << "\n";
    return 1;
  }
  std::cout << report.used << " of " << report.samples << " samples used\n";
}
