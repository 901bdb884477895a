// The samples of an LLVM module. Link slimprof::llvm.
//
//   Profile file = *ReadProfile(path, LazyBackend());
//   ModuleProfile mine = *ModuleProfile::Load(file, module, ArenaBackend());
//   std::optional<FunctionSamples> samples = *mine.Find(instruction);

#ifndef SLIMPROF_LLVM_MODULE_PROFILE_H_
#define SLIMPROF_LLVM_MODULE_PROFILE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "slimprof/profile.h"

namespace llvm {
class DILocation;
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace slimprof {

// Const methods may run concurrently.
class ModuleProfile {
 public:
  // Copies from `whole` what the functions of `module` need, declarations
  // included. `remapping_file`, if not empty, is an Itanium remapping file, as
  // for clang's -fprofile-remapping-file; GUIDs cannot be remapped. Keeps no
  // reference to its arguments.
  static absl::StatusOr<ModuleProfile> Load(
      const Profile& whole, const llvm::Module& module, Backend backend,
      const std::string& remapping_file = {});

  ModuleProfile(ModuleProfile&&) noexcept;
  ModuleProfile& operator=(ModuleProfile&&) noexcept;
  ~ModuleProfile();

  const Profile& profile() const { return profile_; }

  // In a context-sensitive profile, the base context.
  Profile::Found Find(const llvm::Function& function) const;
  // The inlinee, or the context, that the instruction's inline stack leads to.
  Profile::Found Find(const llvm::Instruction& instruction) const;

  // Where `location` lies within those samples. In a probe-based profile, only
  // calls have one.
  LineLocation LocationOf(const llvm::DILocation& location) const;

 private:
  class Remapper;

  ModuleProfile(Profile profile, std::unique_ptr<Remapper> remapper);

  std::string ProfileName(const llvm::Function& function) const;
  std::optional<FunctionSamples> FindInlinee(FunctionSamples caller,
                                             LineLocation where,
                                             std::string_view callee) const;
  std::optional<Context> FindCallee(Context caller, LineLocation where,
                                    std::string_view callee) const;

  Profile profile_;
  std::unique_ptr<Remapper> remapper_;  // Null without a remapping file.
};

}  // namespace slimprof

#endif  // SLIMPROF_LLVM_MODULE_PROFILE_H_
