#include "read/settings.h"

#include <cmath>
#include <filesystem>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/errors.h"
#include "common/command_line.h"
#include "file/lists.h"

namespace slimprof::bench {

using internal::Cat;
using internal::InvalidArgument;

Settings ParseSettings(int argc, char** argv) {
  Settings settings;
  internal::cli::Flags flags;
  flags.Add("backend=NAME,...", &settings.backends,
            "backends, all, or decode to store nothing");
  flags.Add("list-backends", &settings.list_backends,
            "print their names and stop");
  flags.Add("functions-from=FILE", &settings.functions_from,
            "load only these functions, one name a line");
  flags.Add("threads=N", &settings.threads, "threads for loading (1)");
  flags.Add("heap-profile=PREFIX", &settings.heap_profile,
            "print the top allocation sites, and write them for pprof");
  // An unset shell variable must not switch the report or the gate off.
  const auto file_name = [](std::string& setting) {
    return [&setting](std::string_view path) {
      setting = path;
      return path.empty() ? InvalidArgument("the file's name is empty")
                          : absl::OkStatus();
    };
  };
  flags.Add("report=FILE.html", file_name(settings.report),
            "write a page that shows where the memory goes");
  flags.Add(
      "baseline=FILE", file_name(settings.baseline),
      "measure the backends of this --json run, and fail if one has grown");
  flags.Add(
      "tolerance=PERCENT",
      [&](std::string_view text) {
        settings.has_tolerance = true;
        double& percent = settings.tolerance_percent;
        return absl::SimpleAtod(absl::StripSuffix(internal::ToAbsl(text), "%"),
                                &percent) &&
                       std::isfinite(percent) && percent >= 0
                   ? absl::OkStatus()
                   : InvalidArgument(internal::Quote(text),
                                     " is not a percentage, such as 2%");
      },
      "the growth that passes (2%)");
  flags.Add("json", &settings.json, "print one JSON object for each backend");
  flags.Add("merge", &settings.merge, "load the sum of several profiles");
  flags.AddChoice<std::string>("measure=all|time|heap", &settings.measure,
                               {"all", "time", "heap"},
                               "which passes to run (all)");
  flags.Add("lookups=N", &settings.lookups,
            "how many lookups to make (1000000)");
  flags.Add("stacks", &settings.stacks);
  const std::string usage = Cat(
      "Usage: ", std::filesystem::path(argv[0]).filename().string(),
      " [OPTION]... PROFILE\n"
      "Loads, queries and walks a profile, and prints the time and memory.");
  settings.paths = ParseCommandLine(argc, argv, usage.c_str(), flags);
  settings.stacks = settings.stacks || !settings.report.empty();
  return settings;
}

absl::Status CheckSettings(const Settings& settings) {
  if (settings.paths.empty())
    return InvalidArgument("no profile given; see --help");
  if (settings.paths.size() > 1 && !settings.merge)
    return InvalidArgument(
        "give one profile, or --merge to add several together");
  if (settings.merge && !settings.functions_from.empty())
    return InvalidArgument("--merge and --functions-from exclude each other");
  if (settings.threads < 1 || settings.threads > 1024)
    return InvalidArgument("--threads must be from 1 to 1024");
  if (!settings.counts_heap() &&
      !(settings.baseline.empty() && settings.report.empty()))
    return InvalidArgument(
        "--baseline and --report need the heap's figures, which --measure=time "
        "leaves out");
  if (settings.has_tolerance && settings.baseline.empty())
    return InvalidArgument("--tolerance needs a --baseline to compare with");
  if (settings.report == "-")
    return InvalidArgument(
        "--report needs a file, since the figures go to standard output");
  std::vector<std::string> inputs = settings.paths;
  inputs.insert(inputs.end(), {settings.baseline, settings.functions_from});
  for (const std::string& input : inputs) {
    if (internal::SameFile(input, settings.report))
      return InvalidArgument(internal::PrintablePath(input),
                             ": the report would replace its input");
  }
  return absl::OkStatus();
}

std::vector<std::string> ArgumentsForRow(const Settings& settings) {
  std::vector<std::string> words = {
      "--json",
      "--functions-from=" + settings.functions_from,
      "--heap-profile=" + settings.heap_profile,
      "--measure=" + settings.measure,
      Cat("--threads=", settings.threads),
      Cat("--lookups=", settings.lookups),
      Cat("--merge=", settings.merge),
      Cat("--stacks=", settings.stacks),
      "--"};
  words.insert(words.end(), settings.paths.begin(), settings.paths.end());
  return words;
}

}  // namespace slimprof::bench
