// Compares outputs with llvm-profdata's where its order is that of a hash
// table.

#ifndef SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_
#define SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace slimprof::test {

struct Section {
  std::string name;
  std::vector<std::string> flags;
  std::string bytes;

  friend bool operator==(const Section&, const Section&) = default;
};

// Empty for anything but an extended binary.
std::vector<Section> SectionsOf(const std::string& file);

// Equal bytes, but for the order within an extended binary's metadata section.
testing::AssertionResult SameProfileFile(const std::string& ours,
                                         const std::string& llvms);

// A report of `show` or `overlap`, with each run of tied rows in its hot list
// or its details sorted. Every other line stays where it is.
std::string WithTiesSorted(std::string report);

// Sets the flow-sensitive flag of an extended binary, which LLVM leaves clear
// whatever the discriminators are.
void SetFlowSensitiveFlag(std::string& extended_binary);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_SUPPORT_LLVM_OUTPUT_H_
