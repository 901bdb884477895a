// A program that the tests compile, and made-up profiles that fit its IR.
#ifndef SLIMPROF_TEST_LLVM_SAMPLED_PROGRAM_H_
#define SLIMPROF_TEST_LLVM_SAMPLED_PROGRAM_H_

#include <memory>
#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "support/files.h"

namespace slimprof::test {

// Optimised, so that instructions have inline stacks. The IR is also left in
// in.ll.
std::unique_ptr<llvm::Module> Compile(const TempDir& dir,
                                      llvm::LLVMContext& context,
                                      const std::string& source,
                                      std::vector<std::string> flags = {});

extern const char* const kProgram;

struct ProfileKind {
  const char* name;
  const char* flag = "-fdebug-info-for-profiling";
  bool probes = false;
  bool contexts = false;
  bool flow_sensitive = false;
};

// Sets the upper bits of some discriminators, as code generation would.
void AddFlowDiscriminators(llvm::Module& module);

// In text, with counts at most places. With contexts, each function has two
// callers outside the module.
std::string MakeProfile(const llvm::Module& module, const ProfileKind& kind);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_LLVM_SAMPLED_PROGRAM_H_
