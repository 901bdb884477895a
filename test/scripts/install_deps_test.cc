// scripts/install_deps.sh, on made-up machines.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "support/files.h"
#include "support/process.h"

namespace slimprof::test {
namespace {

// All four package tools in one. The machine is the directory that holds it:
// the archive has every package but those that match the pattern in `lacks`,
// and is unknown until an update makes `lists`.
constexpr const char* kTools = R"sh(#!/usr/bin/env bash
cd "$(dirname "$0")"
offered() { [[ -e lists && ! $1 =~ ^($(<lacks))$ ]]; }
case ${0##*/} in
  sudo) exec "$@" ;;
  dpkg-query) grep -qxF -e "${!#}" installed && printf 'installed ' ;;
  apt-cache)
    if (($# == 1)); then
      [[ ! -e lists ]] || echo ' 500 file:/archive stable/main amd64 Packages'
    elif offered "$2"; then
      printf '%s:\n  Installed: (none)\n  Candidate: 1:2.3\n' "$2"
    elif [[ -e lists ]]; then
      printf '%s:\n  Installed: (none)\n  Candidate: (none)\n' "$2"
    fi ;;
  apt-get)
    echo "$*" >>calls
    [[ ! -e locked ]] || exit 100
    [[ ${!#} != update ]] || exec touch lists
    while [[ $1 != --no-install-recommends ]]; do shift; done
    shift
    for package; do
      offered "$package" || { echo "Unable to locate $package" >&2; exit 100; }
    done
    printf '%s\n' "$@" >>installed ;;
esac
)sh";

class InstallDeps : public testing::Test {
 protected:
  InstallDeps() {
    for (const char* tool : {"sudo", "dpkg-query", "apt-cache", "apt-get"}) {
      std::filesystem::permissions(machine_.Write(tool, kTools),
                                   std::filesystem::perms::owner_all);
    }
    for (const char* file : {"lacks", "installed", "calls"})
      machine_.Write(file, "");
  }

  ProgramResult Run(const std::string& arguments) const {
    return RunProgram({"bash", "-c", R"(PATH=$0:$PATH; "$1" $2)",
                       machine_.path(), SourcePath("scripts/install_deps.sh"),
                       arguments});
  }

  // Those of `packages` that are installed.
  std::string Installed(const std::string& packages) const {
    const std::set<std::string> all =
        absl::StrSplit(ReadFile(machine_.Path("installed")), '\n');
    const std::vector<std::string> asked = absl::StrSplit(packages, ' ');
    std::string found;
    for (const std::string& package : asked) {
      if (all.contains(package)) found += (found.empty() ? "" : " ") + package;
    }
    return found;
  }

  void ExpectNothingLeftToDo(const std::string& groups) const {
    machine_.Write("calls", "");
    EXPECT_EQ(Run(groups).status, 0);
    EXPECT_EQ(ReadFile(machine_.Path("calls")), "");
  }

  TempDir machine_;
};

TEST_F(InstallDeps, GivesAStepOnlyWhatItNeeds) {
  EXPECT_EQ(Run("build").status, 0);
  EXPECT_EQ(Installed("g++ libzstd-dev libgtest-dev llvm-16 clang-22"),
            "g++ libzstd-dev");
  ExpectNothingLeftToDo("build");
}

TEST_F(InstallDeps, FindsTheJudgesOnAMachineWithoutLists) {
  EXPECT_EQ(Run("llvm").status, 0);
  EXPECT_EQ(Installed("llvm-16 llvm-22 clang-22"), "llvm-16 llvm-22 clang-22");
  // Only Debian 12's g++ brings it.
  EXPECT_EQ(Installed("g++-12"), "g++-12");
}

TEST_F(InstallDeps, NamesTheOptionalPackagesThatAreNotOnOffer) {
  machine_.Write("lacks", "llvm-16|chromium");
  const ProgramResult result = Run("bench llvm judges");
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(result.err.ends_with("skipped: llvm-16 chromium\n"))
      << result.err;
  EXPECT_EQ(Installed("libbenchmark-dev llvm-16 llvm-22"),
            "libbenchmark-dev llvm-22");
  ExpectNothingLeftToDo("bench llvm");
}

TEST_F(InstallDeps, TakesALaterClangWhereThatIsTheOnlyOne) {
  machine_.Write("lacks", ".*-(16|22|23)(-dev)?");
  EXPECT_EQ(Run("llvm sanitize lint").status, 0);
  EXPECT_EQ(Installed("clang-22 clang-24 libclang-rt-24-dev clang-tidy-24"),
            "clang-24 libclang-rt-24-dev clang-tidy-24");
  EXPECT_EQ(Run("--clang-version").out, "24\n");
}

TEST_F(InstallDeps, KeepsToTheClangThatIsInstalled) {
  machine_.Write("installed", "clang-23\n");
  EXPECT_EQ(Run("sanitize").status, 0);
  EXPECT_EQ(Installed("clang-22 lld-22 lld-23"), "lld-23");
}

TEST_F(InstallDeps, FailsOnlyWithoutAPackageThatIsNeeded) {
  machine_.Write("lacks", "llvm-22-dev");
  const ProgramResult result = Run("results");
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(result.err.ends_with("Unable to locate llvm-22-dev\n"))
      << result.err;
  machine_.Write("locked", "");
  EXPECT_NE(Run("package").status, 0);
  EXPECT_EQ(Run("llvm").status, 0);
  EXPECT_EQ(Run("no-such-group").status, 1);
}

}  // namespace
}  // namespace slimprof::test
