// Compares outputs with llvm-profdata's where its order is that of a hash
// table.

#ifndef SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_
#define SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace slimprof::test {

// Equal bytes, but for the order within an extended binary's metadata section.
testing::AssertionResult SameProfileFile(const std::string& ours,
                                         const std::string& llvms);

std::vector<std::string> SortedLines(const std::string& text);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_
