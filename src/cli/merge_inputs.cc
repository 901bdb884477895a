#include "cli/merge_inputs.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "cli/inputs.h"

namespace slimprof::cli {
namespace {

namespace fs = std::filesystem;
using internal::FileError;
using internal::Quote;

absl::StatusOr<MergeInput> ParseWeighted(const std::string& text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(',', 1));
  MergeInput input{.name = parts.second};
  if (!std::ranges::all_of(parts.first, absl::ascii_isdigit) ||
      !absl::SimpleAtoi(parts.first, &input.weight) || input.weight == 0 ||
      input.name.empty()) {
    return absl::InvalidArgumentError(
        Quote(text) + " is not WEIGHT,FILE with a weight from 1 to 2^64-1");
  }
  return input;
}

absl::StatusOr<std::vector<MergeInput>> ListNamed(const InputFlags& flags) {
  std::vector<MergeInput> named;
  for (const std::string& path : flags.operands) named.push_back({path});
  for (const std::string& text : flags.weighted) {
    ASSIGN_OR_RETURN(named.emplace_back(), ParseWeighted(text));
  }
  if (flags.list_file.empty()) return named;
  ASSIGN_OR_RETURN(const auto lines,
                   ReadList(flags.list_file, Comments::kSkip));
  for (const auto& [text, number] : lines) {
    auto input = text.find(',') == std::string::npos ? MergeInput{text}
                                                     : ParseWeighted(text);
    if (!input.ok())
      return ListError(flags.list_file, number,
                       std::string(input.status().message()));
    named.push_back(*std::move(input));
  }
  return named;
}

absl::Status AddDirectory(const MergeInput& directory,
                          const std::string& output, const WarningHandler& warn,
                          std::vector<MergeInput>& inputs) {
  std::error_code error;
  for (fs::directory_iterator entry(directory.name, error), end;
       !error && entry != end; entry.increment(error)) {
    const MergeInput input{entry->path(), directory.weight};
    std::error_code unreadable;
    if (entry->is_directory(unreadable) && !entry->is_symlink(unreadable)) {
      RETURN_IF_ERROR(AddDirectory(input, output, warn, inputs));
    } else if (SameFile(input.name, output)) {
      warn(internal::PrintablePath(input.name) +
           ": left out, because it is the output");
    } else if (entry->is_regular_file(unreadable)) {
      inputs.push_back(input);
    } else {
      warn(internal::PrintablePath(input.name) +
           ": left out, because it is not a regular file");
    }
  }
  return error ? FileError(directory.name, error.value()) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<MergeInput>> ListInputs(const InputFlags& flags,
                                                   const std::string& output,
                                                   const WarningHandler& warn) {
  ASSIGN_OR_RETURN(const std::vector<MergeInput> named, ListNamed(flags));
  if (std::ranges::count(named, "-", &MergeInput::name) +
          (flags.list_file == "-" ? 1 : 0) >
      1) {
    return absl::InvalidArgumentError("standard input can be read only once");
  }
  std::vector<MergeInput> inputs;
  for (const MergeInput& input : named) {
    std::error_code error;
    if (input.name != "-" && fs::is_directory(input.name, error)) {
      RETURN_IF_ERROR(AddDirectory(input, output, warn, inputs));
    } else if (error) {
      return FileError(input.name, error.value());
    } else {
      inputs.push_back(input);
    }
  }
  if (inputs.empty())
    return absl::InvalidArgumentError(
        "no input files; see slimprof merge --help");
  return inputs;
}

absl::StatusOr<Renames> ReadRenames(const std::string& path,
                                    const WarningHandler& warn) {
  ASSIGN_OR_RETURN(const auto lines, ReadList(path, Comments::kSkip));
  Renames renames;
  for (const auto& [text, number] : lines) {
    const Words names = absl::StrSplit(text, ' ');
    if (names.size() != 2)
      return ListError(
          path, number,
          "expected \"OLD NEW\" with one space, not " + Quote(text));
    if (renames.try_emplace(names[0], names[1]).first->second != names[1]) {
      warn(std::string(
          ListError(path, number,
                    "ignored: an earlier line renames " + Quote(names[0]))
              .message()));
    }
  }
  return renames;
}

}  // namespace slimprof::cli
