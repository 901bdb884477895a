#include "bisect/candidates.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/errors.h"
#include "file/file_output.h"
#include "file/input.h"
#include "file/lists.h"

namespace slimprof::internal {
namespace {

namespace fs = std::filesystem;

// A candidate need not get an input's group or access list, so others may read
// it only if everyone may read the inputs.
mode_t PermissionsFor(const std::vector<std::string>& inputs) {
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
  const auto input = Input::Open(path, /*decompress=*/false);
  return input.ok() && (*input)->bytes() == bytes;
}

fs::path Resolved(const std::string& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

}  // namespace

bool IsAmong(const std::string& path, const std::vector<std::string>& others) {
  const fs::path resolved = Resolved(path);
  return std::ranges::any_of(others, [&](const std::string& other) {
    return SameFile(path, other) ||
           (!resolved.empty() && resolved == Resolved(other));
  });
}

CandidateFiles::CandidateFiles(const std::string& state_path,
                               const std::vector<std::string>& inputs,
                               std::vector<std::string> taken)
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

}  // namespace slimprof::internal
