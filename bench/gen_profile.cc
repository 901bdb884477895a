#include <algorithm>
#include <array>
#include <filesystem>
#include <thread>

#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/strings.h"
#include "common/command_line.h"
#include "slimprof/write.h"
#include "synthetic/generate.h"

namespace slimprof::bench {
namespace {

constexpr uint64_t kUnset = UINT64_MAX;
constexpr uint64_t kMaxFunctions = 50000000;

struct Flags {
  std::string preset = "cpp";
  std::string format = "extbinary";
  uint64_t functions = kUnset;
  uint64_t inputs = kUnset;
  uint64_t coverage = kUnset;
  uint64_t seed = 1;
  bool md5 = false;
  bool compress = false;
};

absl::StatusOr<Format> FormatByName(const std::string& name) {
  for (const auto& [spelling, format] : {std::pair("text", Format::kText),
                                         {"binary", Format::kRawBinary},
                                         {"compbinary", Format::kCompactBinary},
                                         {"extbinary", Format::kExtendedBinary},
                                         {"gcc", Format::kGcov}}) {
    if (name == spelling) return format;
  }
  return absl::InvalidArgumentError("unknown format " + internal::Quote(name) +
                                    "; see --help");
}

absl::Status Run(const Flags& flags, const std::vector<std::string>& operands) {
  if (operands.size() != 1)
    return absl::InvalidArgumentError("give one output; see --help");
  const auto found = std::ranges::find(Presets(), flags.preset, &Preset::name);
  if (found == Presets().end())
    return absl::InvalidArgumentError(
        "unknown preset " + internal::Quote(flags.preset) + "; see --help");
  Preset preset = *found;
  if (flags.functions != kUnset) preset.functions = flags.functions;
  if (flags.inputs != kUnset) preset.inputs = flags.inputs;
  if (preset.functions < 1 || preset.functions > kMaxFunctions)
    return absl::InvalidArgumentError("--functions must be from 1 to 50000000");
  const uint64_t coverage = flags.coverage != kUnset ? flags.coverage
                            : preset.inputs != 0     ? 60
                                                     : 100;
  if (coverage < 1 || coverage > 100)
    return absl::InvalidArgumentError("--coverage must be from 1 to 100");

  WriteOptions options{
      .use_md5 = preset.md5 || flags.md5,
      .compress = flags.compress,
      .threads = static_cast<int>(std::thread::hardware_concurrency()),
      .warn = [](std::string_view message) {
        absl::FPrintF(stderr, "warning: %s\n", internal::ToAbsl(message));
      }};
  ASSIGN_OR_RETURN(options.format, FormatByName(flags.format));
  if (preset.inputs != 0) {
    std::error_code error;
    std::filesystem::create_directories(operands[0], error);
    if (error) return internal::FileError(operands[0], error.value());
  }
  for (uint64_t run = 0; run < std::max<uint64_t>(preset.inputs, 1); ++run) {
    ASSIGN_OR_RETURN(const Profile profile,
                     Generate(preset, flags.seed, run, coverage));
    RETURN_IF_ERROR(WriteProfile(
        profile,
        preset.inputs == 0 ? operands[0]
                           : absl::StrFormat("%s/%04d.prof", operands[0], run),
        options));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace slimprof::bench

int main(int argc, char** argv) {
  namespace bench = slimprof::bench;
  bench::Flags flags;
  slimprof::internal::cli::Flags options;
  options.Add("preset=NAME", &flags.preset,
              "cpp, kernel, rust, tiny, contexts or fleet (cpp)");
  options.Add("functions=N", &flags.functions,
              "how many functions or contexts");
  options.Add("seed=N", &flags.seed, "another seed gives another program (1)");
  options.Add("format=NAME", &flags.format,
              "extbinary, text, binary, compbinary or gcc (extbinary)");
  options.Add("md5", &flags.md5, "write GUIDs in place of names, as tiny does");
  options.Add("compress", &flags.compress, "compress the sections");
  options.Add(
      "inputs=N", &flags.inputs,
      "write N runs of the program into the directory OUTPUT (fleet: 40)");
  options.Add("coverage=PERCENT", &flags.coverage,
              "functions that a run samples (60 with --inputs)");
  return bench::ExitCode(bench::Run(
      flags, bench::ParseCommandLine(
                 argc, argv,
                 "Usage: gen_profile [OPTION]... OUTPUT\n"
                 "Writes a synthetic profile: the same bytes on every machine.",
                 options)));
}
