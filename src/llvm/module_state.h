// The inside of a ModuleProfile, for the files that implement it.
#ifndef SLIMPROF_LLVM_MODULE_STATE_H_
#define SLIMPROF_LLVM_MODULE_STATE_H_

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "base/hash_table.h"
#include "llvm/remapper.h"
#include "llvm/sample_sums.h"
#include "slimprof/llvm/module_profile.h"

namespace slimprof {

struct ModuleProfile::State {
  // Vertices of the calling tree that stand for one function or inlinee of the
  // module.
  using Contexts = std::vector<Context>;

  // The calls that have been inlined into a function, or into one of its
  // inlinees.
  struct InlineTree {
    std::string owner;  // Whose places the calls are at.
    std::map<std::pair<LineLocation, std::string>, InlineTree> calls = {};
  };

  // The calls that lead from a function of the module to one of its inlinees,
  // each with the callee's name.
  using CallPath = std::vector<std::pair<LineLocation, std::string>>;
  // What a function gets from the calls of it that are no longer inlined.
  struct Outlined {
    std::vector<FunctionSamples> inlinees;
    // With the function's own samples. It is made on demand, under `mutex`.
    mutable std::optional<FunctionSamples> sum;
  };

  // `pass` applies if `whole` turns out to be flow-sensitive.
  static absl::StatusOr<ModuleProfile> Load(const Profile& whole,
                                            const llvm::Module& module,
                                            Backend backend,
                                            const std::string& remapping_file,
                                            DiscriminatorPass pass);

  const ProfileFlags& flags() const { return profile.flags(); }
  std::string ProfileName(const llvm::Function& function) const;
  LineLocation Moved(std::string_view owner, LineLocation where) const;
  std::optional<FunctionSamples> FindInlinee(FunctionSamples caller,
                                             LineLocation where,
                                             std::string_view callee) const;

  // The function's `own` samples, and those of MarkNotInlined().
  std::optional<FunctionSamples> WithOutlined(
      const llvm::Function& function, std::optional<FunctionSamples> own) const;

  // The rest is for context-sensitive profiles, and is in contexts.cc.
  std::optional<Context> FindCallee(Context caller, LineLocation where,
                                    std::string_view callee) const;
  // The function's contexts that are not inlined. One without samples may have
  // callees with some.
  Contexts ContextsOf(const llvm::Function& function) const;
  Contexts CalleesOf(const Contexts& callers, LineLocation where,
                     std::string_view callee) const;
  // All their callees, by call site and name.
  static std::map<std::pair<LineLocation, Name>, Contexts> CalleesOf(
      const Contexts& callers);
  std::optional<FunctionSamples> SumOf(const Contexts& contexts) const;
  void IndexContexts(const llvm::Module& module);
  // Whether the module or MarkInlined() has inlined `context`. The caller holds
  // `mutex`.
  bool IsInlined(Context context) const;

  Profile profile;
  Summary summary;
  // Null without a remapping file.
  std::unique_ptr<internal::Remapper> remapper;
  internal::HashSet<Guid> defined = {};
  internal::HashMap<Guid, uint64_t> checksums = {};  // Of the module's probes.
  std::map<std::string, MovedLocations, std::less<>> moved = {};
  internal::HashSet<Context> marked_inlined = {};
  std::set<std::pair<Guid, CallPath>> marked_not_inlined = {};
  // The three maps are keyed by a function's GUID.
  internal::HashMap<Guid, Outlined> outlined = {};
  internal::HashTable<absl::node_hash_map<Guid, InlineTree>> inline_trees = {};
  internal::HashMap<Guid, Contexts> contexts_without_samples = {};

  internal::SampleSums sums = {};
  mutable std::mutex mutex = {};  // For the caches below.
  // The contexts whose inlined callees are in `inlined_as` already.
  mutable internal::HashSet<Context> expanded = {};
  mutable internal::HashMap<Context, const InlineTree*> inlined_as = {};
  mutable internal::HashMap<std::string, Contexts> contexts_by_name = {};
  mutable internal::HashMap<Contexts, std::optional<FunctionSamples>>
      sum_by_contexts = {};
};

}  // namespace slimprof

#endif  // SLIMPROF_LLVM_MODULE_STATE_H_
