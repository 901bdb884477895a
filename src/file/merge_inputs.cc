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
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "file/byte_stream.h"
#include "file/compression/decompressor.h"
#include "file/descriptor.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<WeightedFile> ParseWeighted(const std::string& text) {
  const std::pair<std::string, std::string> fields =
      absl::StrSplit(text, absl::MaxSplits(',', 1));
  const absl::StatusOr<Factor> weight = Factor::Parse(fields.first);
  if (!weight.ok() || fields.second.empty()) {
    return InvalidArgument(
        Quote(text),
        " is not WEIGHT,FILE with a weight from 1 to 2^64-1, "
        "or a fraction above 0 such as 0.5");
  }
  return WeightedFile{fields.second, *weight};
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

// Puts what ListNamed() has given in the order of the command line, with the
// output last, and ranks it so.
void RankNamed(const InputFlags& flags, const std::string& output,
               std::vector<WeightedFile>& named) {
  const size_t operands = flags.operands.size();
  // How many operands and weighted inputs precede an input. The list stands
  // before the weighted input that has the same numbers.
  const auto place_of = [&](size_t i) {
    if (i < operands) return std::tuple(i, SIZE_MAX, true);
    const size_t k = i - operands;
    if (k >= flags.weighted.size()) {
      return std::tuple(flags.operands_before_list, flags.weighted_before_list,
                        false);
    }
    const std::vector<size_t>& before = flags.operands_before_weighted;
    return std::tuple(k < before.size() ? before[k] : operands, k, true);
  };
  for (uint32_t i = 0; i < named.size(); ++i) named[i].rank = i;
  std::ranges::stable_sort(named, {}, [&](const WeightedFile& input) {
    return place_of(input.rank);
  });
  if (std::error_code error; fs::is_regular_file(output, error)) {
    std::ranges::stable_partition(named, [&](const WeightedFile& input) {
      return !SameFile(input.name == "-" ? "/dev/stdin" : input.name, output);
    });
  }
  for (uint32_t i = 0; i < named.size(); ++i) named[i].rank = i + 1;
}

// Tells paths apart, however they are spelled. Hard links are different paths:
// a store may have made them of two runs that were equal.
using FileId = std::tuple<dev_t, ino_t, std::string>;

FileId IdOf(const std::string& path, const struct stat& info) {
  std::error_code error;
  const bool has_links = !S_ISDIR(info.st_mode) && info.st_nlink > 1;
  return {info.st_dev, info.st_ino,
          has_links ? fs::canonical(path, error).string() : ""};
}

// The first bytes of the content, or none if the file cannot be read.
std::string StartOfOutput(const std::string& path) {
  absl::StatusOr<Descriptor> file = Descriptor::OpenToInspect(path);
  if (!file.ok()) return "";
  auto stream = StreamFile(*std::move(file));
  if (!stream.ok()) return "";
  return std::string(
      Decompressor(*std::move(stream), path).Next().value_or(""));
}

// What editors, `cp --backup` and `patch` leave beside a file.
bool IsBackup(std::string_view name) {
  return name.ends_with('~') || name.ends_with(".bak") ||
         name.ends_with(".orig") ||
         (name.starts_with('#') && name.ends_with('#'));
}

// Adds each file below the directories once, however many symbolic links lead
// to it.
class DirectoryWalk {
 public:
  DirectoryWalk(const InputFlags& flags, const std::string& output,
                const WarningHandler& warn, std::vector<WeightedFile>& inputs)
      : flags_(flags), warn_(warn), inputs_(inputs) {
    struct stat info = {};
    if ((output == "-" ? fstat(STDOUT_FILENO, &info)
                       : stat(output.c_str(), &info)) == 0) {
      output_ = IdOf(output == "-" ? "/dev/stdout" : output, info);
    }
  }

  bool found_output() const { return found_output_; }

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
    const FileId id = IdOf(input.name, info);
    if (id == output_) {
      found_output_ = S_ISREG(info.st_mode) && info.st_size != 0;
      return LeaveOut(input.name, "the output");
    }
    if (const auto [first, is_new] =
            seen_.try_emplace({id, input.weight}, top_);
        !is_new) {
      if (first->second == top_) return absl::OkStatus();
      return LeaveOut(input.name, "among the inputs already");
    }
    if (S_ISDIR(info.st_mode) &&
        (flags_.is_one_input == nullptr || !flags_.is_one_input(input.name)))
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
    if (!flags_.llvm_order) std::ranges::sort(paths, {}, &fs::path::native);
    for (const fs::path& path : paths) {
      const std::string name = path.filename();
      RETURN_IF_ERROR(name.starts_with('.') ? LeaveOut(path, "hidden")
                      : IsBackup(name)
                          ? LeaveOut(path, "a backup")
                          : Add({path, directory.weight, directory.rank}));
    }
    return absl::OkStatus();
  }

  absl::Status LeaveOut(const std::string& path, const char* what) const {
    warn_(PrintablePath(path) + ": left out, because it is " + what);
    return absl::OkStatus();
  }

  const InputFlags& flags_;
  const WarningHandler& warn_;
  std::vector<WeightedFile>& inputs_;
  std::optional<FileId> output_;
  bool found_output_ = false;  // Only if the output is not empty.
  size_t top_ = 0;             // Counts the directories that the user named.
  std::set<std::string> named_;
  // Each file and weight, with the first `top_` that led to it.
  std::map<std::pair<FileId, Factor>, size_t> seen_;
};

// The error for a command line that names nothing, or only directories without
// files.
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
  ASSIGN_OR_RETURN(std::vector<WeightedFile> named, ListNamed(flags));
  if (std::ranges::count(named, "-", &WeightedFile::name) +
          (flags.list_file == "-" ? 1 : 0) >
      1) {
    return InvalidArgument("standard input can be read only once");
  }
  if (!flags.llvm_order) RankNamed(flags, output, named);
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
  // An output that is also named is an input, and has the rules of one.
  if (walk.found_output() && flags.is_own_output && output != "-" &&
      std::ranges::none_of(named,
                           [&output](const WeightedFile& input) {
                             return SameFile(input.name, output);
                           }) &&
      !flags.is_own_output(StartOfOutput(output))) {
    return MemberReplacedError(output);
  }
  if (inputs.empty()) return NoInputsError(flags, named);
  return inputs;
}

std::vector<std::string> PathsOf(const std::vector<WeightedFile>& files) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const WeightedFile& file : files) paths.push_back(file.name);
  return paths;
}

absl::Status MemberReplacedError(const std::string& output) {
  return InvalidArgument(PrintablePath(output),
                         ": the output would replace its input: this file is "
                         "in an input directory, and is not what the command "
                         "writes");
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
