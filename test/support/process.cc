#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "support/files.h"

namespace slimprof::test {

ProgramResult RunProgram(const std::vector<std::string>& arguments,
                         std::string_view input) {
  const TempDir dir;
  const std::string in = dir.Write("in", input);
  const std::string out = dir.Path("out");
  const std::string err = dir.Path("err");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, out.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, err.c_str(), O_WRONLY | O_CREAT,
                                   0600);
  std::vector<std::string> words = arguments;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    ADD_FAILURE() << "cannot run " << arguments[0];
    return {.status = 127, .out = {}, .err = {}};
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status)
                                        : WEXITSTATUS(status),
          .out = ReadFile(out),
          .err = ReadFile(err)};
}

std::string BuiltProgram(std::string_view name) {
  return SLIMPROF_PROGRAM_DIR "/" + std::string(name);
}

bool HasProgram(std::string_view program) {
  const std::string name(program);
  if (name.find('/') != std::string::npos) {
    return access(name.c_str(), X_OK) == 0;
  }
  const char* path = std::getenv("PATH");
  for (const auto dir : absl::StrSplit(path == nullptr ? "" : path, ':')) {
    if (access((std::string(dir) + "/" + name).c_str(), X_OK) == 0) return true;
  }
  return false;
}

std::string LlvmMerge(const std::vector<std::string>& arguments) {
  const TempDir dir;
  std::vector<std::string> command = {"llvm-profdata-22", "merge", "--sample",
                                      "-o", dir.Path("merged")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ProgramResult result = RunProgram(command);
  EXPECT_EQ(result.status, 0) << result.err;
  return result.status == 0 ? ReadFile(dir.Path("merged")) : "";
}

}  // namespace slimprof::test
