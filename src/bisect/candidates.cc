#include "bisect/candidates.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/child_process.h"
#include "base/errors.h"
#include "file/file_output.h"
#include "file/input.h"
#include "file/lists.h"

namespace slimprof::internal::cli {
namespace {

namespace fs = std::filesystem;

// A candidate need not get an input's group or access list, so others may read
// it only if everyone may read the inputs.
mode_t PermissionsFor(const Words& inputs) {
  const bool open_to_all = std::ranges::all_of(inputs, [](const auto& input) {
    struct stat info = {};
    return stat(input == "-" ? "/dev/stdin" : input.c_str(), &info) == 0 &&
           (info.st_mode & 0044U) == 0044U;
  });
  return open_to_all ? 0644 : 0600;
}

bool Exists(const std::string& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

bool Holds(const std::string& path, std::string_view bytes) {
  std::error_code error;
  if (!fs::is_regular_file(fs::symlink_status(path, error))) return false;
  const auto input = Input::Open(path, /*unpack=*/false);
  return input.ok() && (*input)->bytes() == bytes;
}

fs::path Resolved(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

}  // namespace

bool IsAmong(const std::string& path, const Words& others) {
  const fs::path resolved = Resolved(path);
  return std::ranges::any_of(others, [&](const std::string& other) {
    return SameFile(path, other) ||
           (!resolved.empty() && resolved == Resolved(other));
  });
}

CandidateFiles::CandidateFiles(const std::string& state_path,
                               const Words& inputs, Words taken)
    : stem_(state_path),
      taken_(std::move(taken)),
      permissions_(PermissionsFor(inputs)) {}

absl::Status CandidateFiles::CheckPath(bool resumed) const {
  const std::string path = stem_ + ".prof";
  if (!IsAmong(path, taken_) && (resumed || !Exists(path)))
    return absl::OkStatus();
  return InvalidArgument(
      PrintablePath(path),
      ": the candidates would replace this file; give another --state");
}

absl::StatusOr<std::string> CandidateFiles::Write(
    std::string_view bytes) const {
  // Only its bytes can show that a file is a killed run's candidate.
  std::string path = stem_ + ".prof";
  for (int n = 2;
       IsAmong(path, taken_) || (Exists(path) && !Holds(path, bytes)); ++n) {
    path = Cat(stem_, ".", n, ".prof");
  }
  ASSIGN_OR_RETURN(const auto output,
                   OpenFileOutput(path, {.durable = false,
                                         .may_copy_in_place = false,
                                         .most_permissions = permissions_}));
  RETURN_IF_ERROR(output->Append(bytes));
  RETURN_IF_ERROR(output->Commit());
  std::error_code error;
  return fs::absolute(path, error).string();
}

Words FilesOfJudge(const Words& command) {
  Words files = command;
  const char* folders = std::getenv("PATH");
  if (folders != nullptr && command[0].find('/') == std::string::npos) {
    for (const absl::string_view folder : absl::StrSplit(folders, ':'))
      files.push_back(Cat(folder, "/", command[0]));
  }
  std::erase_if(files, [](const std::string& file) {
    std::error_code error;
    return !std::filesystem::is_regular_file(file, error);
  });
  return files;
}

absl::StatusOr<Verdict> RunJudge(Words command, const std::string& candidate) {
  constexpr int kSkipStatus = 125;
  constexpr int kNotExecutableStatus = 126;
  constexpr int kNotFoundStatus = 127;
  int placed = 0;
  for (std::string& word : command)
    placed += absl::StrReplaceAll({{"{}", candidate}}, &word);
  if (placed == 0) command.push_back(candidate);
  setenv("SLIMPROF_CANDIDATE", candidate.c_str(), 1);
  ASSIGN_OR_RETURN(const int status, RunChild(command));
  if (!WIFEXITED(status))
    return FailedPrecondition("the command died of signal ", WTERMSIG(status));
  const int code = WEXITSTATUS(status);
  if (code == kNotExecutableStatus || code == kNotFoundStatus) {
    return FailedPrecondition(
        "the command exited with ", code, ", as a shell does for a program ",
        code == kNotFoundStatus ? "that is missing" : "that it cannot run");
  }
  if (code > kSkipStatus)
    return FailedPrecondition("the command exited with ", code);
  if (code == kSkipStatus) return Verdict::kSkip;
  return code == 0 ? Verdict::kGood : Verdict::kBad;
}

}  // namespace slimprof::internal::cli
