#include "file/merge_inputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<WeightedFile> ParseWeighted(const std::string& text) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits(',', 1));
  const absl::StatusOr<Factor> weight = Factor::Parse(parts.first);
  if (!weight.ok() || parts.second.empty()) {
    return InvalidArgument(
        Quote(text),
        " is not WEIGHT,FILE with a weight from 1 to 2^64-1, "
        "or a fraction above 0 such as 0.5");
  }
  return WeightedFile{parts.second, *weight};
}

// A line of a list. A comma after anything but digits may be part of a path.
absl::StatusOr<WeightedFile> ParseListed(const std::string& text) {
  const size_t comma = text.find(',');
  if (comma == std::string::npos) return WeightedFile{text};
  const bool weighted =
      comma > 0 && text.find_first_not_of("0123456789") == comma;
  std::error_code error;
  if (!weighted && fs::exists(text, error)) return WeightedFile{text};
  absl::StatusOr<WeightedFile> input = ParseWeighted(text);
  if (input.ok() || weighted) return input;
  return InvalidArgument(input.status().message(),
                         ", and no file has that name");
}

absl::StatusOr<std::vector<WeightedFile>> ListNamed(const InputFlags& flags) {
  std::vector<WeightedFile> named;
  named.reserve(flags.operands.size());
  for (const std::string& path : flags.operands) named.push_back({path});
  for (const std::string& text : flags.weighted) {
    ASSIGN_OR_RETURN(named.emplace_back(), ParseWeighted(text));
  }
  if (flags.list_file.empty()) return named;
  ASSIGN_OR_RETURN(const auto lines,
                   ReadList(flags.list_file, Comments::kSkip));
  for (const auto& [text, number] : lines) {
    auto input = ParseListed(text);
    if (!input.ok())
      return ListError(flags.list_file, number,
                       std::string(input.status().message()));
    named.push_back(*std::move(input));
  }
  return named;
}

using FileId = std::pair<dev_t, ino_t>;

// What editors, `cp --backup` and `patch` leave beside a file.
bool IsBackup(std::string_view name) {
  return name.ends_with('~') || name.ends_with(".bak") ||
         name.ends_with(".orig") ||
         (name.starts_with('#') && name.ends_with('#'));
}

// Adds each file below the directories once, however many links lead to it.
class DirectoryWalk {
 public:
  DirectoryWalk(const InputFlags& flags, const std::string& output,
                const WarningHandler& warn, std::vector<WeightedFile>& inputs)
      : is_one_input_(flags.is_one_input), warn_(warn), inputs_(inputs) {
    struct stat info = {};
    if ((output == "-" ? fstat(STDOUT_FILENO, &info)
                       : stat(output.c_str(), &info)) == 0) {
      output_ = {info.st_dev, info.st_ino};
    }
  }

  absl::Status AddTop(const WeightedFile& directory) {
    ++top_;
    // To name a directory again is to ask for its files again.
    if (!named_.insert(directory.name).second) seen_.clear();
    return Add(directory);
  }

 private:
  absl::Status Add(const WeightedFile& input) {
    struct stat info = {};
    if (stat(input.name.c_str(), &info) != 0) {
      if (errno != ENOENT && errno != ELOOP)
        return FileError(input.name, errno);
      return LeaveOut(input.name, "not a regular file");
    }
    const FileId id = {info.st_dev, info.st_ino};
    if (id == output_) return LeaveOut(input.name, "the output");
    if (const auto [first, is_new] =
            seen_.try_emplace({id, input.weight}, top_);
        !is_new) {
      if (first->second == top_) return absl::OkStatus();
      return LeaveOut(input.name, "among the inputs already");
    }
    if (S_ISDIR(info.st_mode) &&
        (is_one_input_ == nullptr || !is_one_input_(input.name)))
      return AddEntries(input);
    if (!S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode))
      return LeaveOut(input.name, "not a regular file");
    inputs_.push_back(input);
    return absl::OkStatus();
  }

  absl::Status AddEntries(const WeightedFile& directory) {
    // Listed first, so that only one directory is open at a time.
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(directory.name, error), end;
         !error && entry != end; entry.increment(error)) {
      paths.push_back(entry->path());
    }
    if (error) return FileError(directory.name, error.value());
    for (const fs::path& path : paths) {
      const std::string name = path.filename();
      RETURN_IF_ERROR(name.starts_with('.') ? LeaveOut(path, "hidden")
                      : IsBackup(name)      ? LeaveOut(path, "a backup")
                                            : Add({path, directory.weight}));
    }
    return absl::OkStatus();
  }

  absl::Status LeaveOut(const std::string& path, const char* what) const {
    warn_(PrintablePath(path) + ": left out, because it is " + what);
    return absl::OkStatus();
  }

  decltype(InputFlags::is_one_input) is_one_input_;
  const WarningHandler& warn_;
  std::vector<WeightedFile>& inputs_;
  std::optional<FileId> output_;
  size_t top_ = 0;  // Counts the directories that the user named.
  std::set<std::string> named_;
  // Each file and weight, with the first `top_` that led to it.
  std::map<std::pair<FileId, Factor>, size_t> seen_;
};

// All that was named, if anything, is directories.
absl::Status NoInputsError(const InputFlags& flags,
                           const std::vector<WeightedFile>& named) {
  std::string message = "no input files specified";
  const char* separator = ": ";
  for (const WeightedFile& directory : named) {
    absl::StrAppend(&message, std::exchange(separator, "; "), "the directory ",
                    PrintablePath(directory.name), " has no file to read");
  }
  if (named.empty()) {
    message +=
        flags.list_file.empty()
            ? "; see --help"
            : ": the list " + PrintablePath(flags.list_file) + " is empty";
  }
  return InvalidArgument(message);
}

}  // namespace

absl::StatusOr<std::vector<WeightedFile>> ListInputs(
    const InputFlags& flags, const std::string& output,
    const WarningHandler& warn) {
  ASSIGN_OR_RETURN(const std::vector<WeightedFile> named, ListNamed(flags));
  if (std::ranges::count(named, "-", &WeightedFile::name) +
          (flags.list_file == "-" ? 1 : 0) >
      1) {
    return InvalidArgument("standard input can be read only once");
  }
  std::vector<WeightedFile> inputs;
  DirectoryWalk walk(flags, output, warn, inputs);
  for (const WeightedFile& input : named) {
    std::error_code error;
    if (input.name != "-" && fs::is_directory(input.name, error)) {
      RETURN_IF_ERROR(walk.AddTop(input));
    } else if (error) {
      return FileError(input.name, error.value());
    } else {
      inputs.push_back(input);
    }
  }
  if (inputs.empty()) return NoInputsError(flags, named);
  return inputs;
}

absl::StatusOr<Renames> ReadRenames(const std::string& path,
                                    const WarningHandler& warn) {
  ASSIGN_OR_RETURN(const auto lines, ReadList(path, Comments::kSkip));
  Renames renames;
  for (const auto& [text, number] : lines) {
    // The name of a static function holds a path, which may have spaces.
    const std::vector<std::string> names =
        absl::StrSplit(text, absl::StrContains(text, '\t') ? '\t' : ' ');
    if (names.size() != 2)
      return ListError(
          path, number,
          "expected \"OLD NEW\" with one space or tab, not " + Quote(text));
    if (renames.try_emplace(names[0], names[1]).first->second != names[1]) {
      warn(std::string(
          ListError(path, number,
                    "ignored: an earlier line renames " + Quote(names[0]))
              .message()));
    }
  }
  return renames;
}

}  // namespace slimprof::internal
