// reader_gate BACKEND PROFILE FUNCTION BASELINE [--update]: does the reader's
// work, and fails if that takes more memory than it did for the baseline.
#include <fstream>
#include <iostream>
#include <string>

#include "open_profile.h"
#include "slimprof/bench/heap_meter.h"

namespace {

namespace bench = slimprof::bench;

absl::StatusOr<bench::HeapFigures> Measure(char** argv) {
  const bench::HeapMeter meter;
  const auto profile = OpenProfile(argv[1], argv[2], argv[3]);
  if (!profile.ok()) return profile.status();
  return meter
      .Read();  // While the profile lives, so that it counts as retained.
}

absl::Status Gate(char** argv, bool update) {
  const auto figures = Measure(argv);
  if (!figures.ok()) return figures.status();
  const bench::HeapScope scope = {"reader", {argv[2]}};
  if (!update) return bench::CheckHeap(scope, *figures, argv[4]);
  const auto line = bench::BaselineLine(scope, *figures);
  if (!line.ok()) return line.status();
  return std::ofstream(argv[4]) << *line << std::flush
             ? absl::OkStatus()
             : absl::UnavailableError("cannot write the baseline");
}

}  // namespace

int main(int argc, char** argv) {
  const bool update = argc == 6 && argv[5] == std::string("--update");
  const absl::Status status = argc == 5 || update
                                  ? Gate(argv, update)
                                  : absl::AbortedError(
                                        "usage: reader_gate BACKEND PROFILE "
                                        "FUNCTION BASELINE [--update]");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
