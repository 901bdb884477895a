#include "cli/samples/bisect_runner.h"

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/child_process.h"
#include "base/errors.h"

namespace slimprof::cli {

Words FilesOfJudge(const Words& command) {
  Words files = command;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs.
  const char* folders = std::getenv("PATH");
  if (folders != nullptr && command[0].find('/') == std::string::npos) {
    for (const absl::string_view folder : absl::StrSplit(folders, ':'))
      files.push_back(absl::StrCat(folder, "/", command[0]));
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
  setenv("SLIMPROF_CANDIDATE", candidate.c_str(),
         1);  // NOLINT(concurrency-mt-unsafe): no other thread runs.
  ASSIGN_OR_RETURN(const int status, internal::RunChild(command));
  if (!WIFEXITED(status))
    return absl::AbortedError(
        absl::StrCat("the command died of signal ", WTERMSIG(status)));
  const int code = WEXITSTATUS(status);
  if (code == kNotExecutableStatus || code == kNotFoundStatus) {
    return absl::AbortedError(absl::StrCat(
        "the command exited with ", code, ", as a shell does for a program ",
        code == kNotFoundStatus ? "that is missing" : "that it cannot run"));
  }
  if (code > kSkipStatus)
    return absl::AbortedError(absl::StrCat("the command exited with ", code));
  if (code == kSkipStatus) return Verdict::kSkip;
  return code == 0 ? Verdict::kGood : Verdict::kBad;
}

}  // namespace slimprof::cli
