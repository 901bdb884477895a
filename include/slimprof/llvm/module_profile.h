// What a sample loader asks about an LLVM module. Link slimprof::llvm.
// docs/compiler.md explains the answers.
//
//   ModuleProfile mine = *ModuleProfile::Read(path, module, LazyBackend());
//   std::optional<uint64_t> count = mine.Count(block);
#ifndef SLIMPROF_LLVM_MODULE_PROFILE_H_
#define SLIMPROF_LLVM_MODULE_PROFILE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "slimprof/backend.h"
#include "slimprof/profile.h"
#include "slimprof/read.h"

namespace llvm {
class BasicBlock;
class CallBase;
class DILocation;
class Function;
class Instruction;
class Module;
class ProfileSummary;
}  // namespace llvm

namespace slimprof {

struct CallTarget {
  Name callee;
  uint64_t count;
};

// From places in a function to where an older profile has them.
using MovedLocations = std::map<LineLocation, LineLocation>;

// Const methods may run concurrently. Handles last as long as this does.
class ModuleProfile {
 public:
  // Copies from `whole` what the functions of `module` need, declarations
  // included. `remapping_file`, if not empty, is an Itanium remapping file, as
  // for clang's -fprofile-remapping-file; GUIDs cannot be remapped. Keeps no
  // reference to its arguments.
  static absl::StatusOr<ModuleProfile> Load(
      const Profile& whole, const llvm::Module& module, Backend backend,
      const std::string& remapping_file = {});
  // The same from a file, of which it decodes no more than it must: `backend`
  // holds only the module's functions. A flow-sensitive profile, with or
  // without the flag, is masked for the discriminator pass of `options`. The
  // default, kLast, stands for kBase if the module has no later bits.
  static absl::StatusOr<ModuleProfile> Read(
      const std::string& path, const llvm::Module& module, Backend backend,
      ReadOptions options = {}, const std::string& remapping_file = {});

  ModuleProfile(ModuleProfile&&) noexcept;
  ModuleProfile& operator=(ModuleProfile&&) noexcept;
  ~ModuleProfile();

  const Profile& profile() const;
  // That of the whole file.
  std::unique_ptr<llvm::ProfileSummary> GetSummary() const;

  // In a context-sensitive profile, the sum of the function's contexts that are
  // not inlined. That is a view of them, and its context() is the first. In
  // any other, its own samples and those that MarkNotInlined() has given it.
  Profile::Found Find(const llvm::Function& function) const;
  // The inlinee, or the contexts, that the instruction's inline stack leads to.
  Profile::Found Find(const llvm::Instruction& instruction) const;

  // Where the instruction lies within those samples. None if it has no line or,
  // in a probe-based profile, is no probe.
  std::optional<LineLocation> LocationOf(
      const llvm::Instruction& instruction) const;
  // The same for a debug location. In a probe-based profile, only calls have
  // one.
  LineLocation LocationOf(const llvm::DILocation& location) const;

  // The weights of LLVM's loader. A block has the largest of its instructions'.
  // None if the profile does not say, which differs from 0.
  std::optional<uint64_t> Count(const llvm::Instruction& instruction) const;
  std::optional<uint64_t> Count(const llvm::BasicBlock& block) const;
  // Hottest first, then by name. A block has the sum of its calls'.
  std::vector<CallTarget> CallTargets(
      const llvm::Instruction& instruction) const;
  std::vector<CallTarget> CallTargets(const llvm::BasicBlock& block) const;

  // False if the function's probes are not those that its samples are of.
  bool ChecksumFits(const llvm::Function& function) const;
  // What ThinLTO must import for `function`: those of its inlinees and call
  // targets, at any depth, that have over `hot_count` samples and no definition
  // in the module. Sorted.
  std::vector<Guid> FunctionsToImport(const llvm::Function& function,
                                      uint64_t hot_count) const;

  // Takes a context of profile() out of its function's sum. Load() does so for
  // the calls that the module has inlined already.
  void MarkInlined(Context context);
  // Says that a direct call stays a call. If the profiled program had inlined
  // it, those samples are added to the callee's, once however many copies of
  // the call are marked. Mark a function's callers before its own calls, so
  // that it has their samples to pass on. Contexts need none of this.
  void MarkNotInlined(const llvm::CallBase& call);

  // Finds where the source has shifted, by lining up the function's calls with
  // those in its samples.
  MovedLocations MatchLocations(const llvm::Function& function) const;
  // From now on, all answers about the function and its inlined copies go
  // through `moved`.
  void SetMovedLocations(const llvm::Function& function, MovedLocations moved);

 private:
  struct State;

  explicit ModuleProfile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace slimprof

#endif  // SLIMPROF_LLVM_MODULE_PROFILE_H_
