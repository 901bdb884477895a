#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "slimprof/backends/arena.h"
#include "slimprof/llvm/module_profile.h"

int main() {
  llvm::LLVMContext context;
  const llvm::Module module("empty", context);
  const auto whole = slimprof::Profile::Create(slimprof::ArenaBackend());
  return slimprof::ModuleProfile::Load(*whole, module, whole->backend()).ok()
             ? 0
             : 1;
}
