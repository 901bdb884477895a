#ifndef SLIMPROF_TEST_PROGRAM_PROGRAM_TEST_H_
#define SLIMPROF_TEST_PROGRAM_PROGRAM_TEST_H_

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "program/assembly.h"
#include "program/program.h"
#include "support/checks.h"
#include "support/files.h"

namespace slimprof::test {

namespace program = internal::program;

class ProgramTest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_PROGRAM("clang-22");
    REQUIRE_PROGRAM("ld.lld-22");
  }

  std::unique_ptr<program::Program> Open() const {
    return Value(program::Program::Open(path_, {}));
  }
  // Its first instruction has the Address 0.
  std::unique_ptr<program::Program> Assemble(
      const std::string& assembly, const std::string& flags = "") const {
    Link(path_, assembly, flags);
    return Open();
  }

  TempDir dir_;
  std::string path_ = dir_.path() + "/app";
};

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_PROGRAM_PROGRAM_TEST_H_
