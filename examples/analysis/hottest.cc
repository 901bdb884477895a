// hottest PROFILE: names the hottest function in a profile of either kind, and
// the function that calls it most.

#include <iostream>
#include <string>

#include "slimprof/backends/lazy.h"
#include "slimprof/demangle.h"
#include "slimprof/instr.h"
#include "slimprof/kind.h"
#include "slimprof/read.h"
#include "slimprof/report.h"

namespace {

absl::Status PrintHottest(slimprof::AnyProfile profile) {
  const auto ranking = slimprof::RankFunctions(profile);
  if (!ranking.ok() || ranking->rows.empty()) return ranking.status();
  std::string scratch;
  const auto report =
      slimprof::ExplainFunction(profile, ranking->rows[0].name.Ref(scratch));
  if (!report.ok()) return report.status();
  std::cout << slimprof::Demangle(report->name) << ": " << report->total.count;
  if (report->callers.size != 0)
    std::cout << ", from " << slimprof::Demangle(report->callers.at(0).name);
  std::cout << "\n";
  return absl::OkStatus();
}

absl::Status Run(const std::string& path) {
  const auto kind = slimprof::KindOfFile(path);
  if (!kind.ok()) return kind.status();
  if (*kind == slimprof::FileKind::kInstr) {
    const auto profile = slimprof::ReadInstrProfile(path);
    return profile.ok() ? PrintHottest(*profile) : profile.status();
  }
  const auto profile = slimprof::ReadProfile(path, slimprof::LazyBackend());
  return profile.ok() ? PrintHottest(*profile) : profile.status();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const absl::Status status = Run(argv[1]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
