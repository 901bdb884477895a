#ifndef SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_
#define SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::generate {

// The calling contexts of a profile, while the pre-inliner promotes subtrees to
// the top and adds them to what is there. The source does not change: a vertex
// keeps its id in the trie, and only its links are held here.
//
// A *profile* is a function of the source, with any that have been added to it.
class ContextTracker {
 public:
  static constexpr uint32_t kNoProfile = 0xffffffff;

  explicit ContextTracker(const FunctionSource& source);

  NameId NameOf(ContextId id) const { return vertices_[Index(id)].name; }
  Guid GuidOf(ContextId id) const { return guids_[Index(NameOf(id))]; }
  ContextId CallerOf(ContextId id) const { return vertices_[Index(id)].caller; }
  LineLocation CallSiteOf(ContextId id) const {
    return CallerOf(id) == kNoContext ? LineLocation{} : trie_.call_site(id);
  }
  // Appends the callees of `id`, in LLVM's order.
  void AppendCallees(ContextId id, std::vector<ContextId>& callees) const;
  // The top-level context of `name`, or kNoContext.
  ContextId Top(NameId name) const { return tops_[Index(name)]; }

  uint32_t ProfileAt(ContextId id) const {
    return vertices_[Index(id)].profile;
  }
  // kNoContext once the profile has been added to another.
  ContextId ContextOf(uint32_t profile) const {
    return profiles_[profile].context;
  }
  void MarkInlined(uint32_t profile) { profiles_[profile].inlined = true; }
  bool IsInlined(uint32_t profile) const { return profiles_[profile].inlined; }
  // Decodes the sum of `profile` and those added to it, with the attributes of
  // the first. The sum is kept, so that no function is decoded for it twice.
  absl::Status Decode(uint32_t profile, FunctionTree& tree);

  // Detaches `id` from its caller, and moves it to the top with its whole
  // subtree.
  void PromoteToTop(ContextId id);

  // The contexts as they are now.
  absl::StatusOr<SourcePtr> Result();

 private:
  struct Vertex {
    NameId name = kNoName;
    ContextId caller = kNoContext;
    uint32_t profile = kNoProfile;
    // A vertex's callees form a linked list, in no order.
    ContextId first_callee = kNoContext;
    ContextId next = kNoContext;
    ContextId previous = kNoContext;
    bool linked = false;
    bool moved = false;  // Whether it is in `moved_`.
    bool has_moved_callees = false;
  };
  struct Profile {
    ContextId context;
    // The profiles that have been added to this one form a linked list.
    uint32_t next = kNoProfile;
    uint32_t last;
    bool inlined = false;
    bool has_sum = false;  // Whether `sums_` has it.
  };
  using Edge = std::tuple<ContextId, uint64_t, NameId>;

  Edge EdgeTo(ContextId id) const {
    return {CallerOf(id), Ordinal(CallSiteOf(id)), NameOf(id)};
  }
  ContextId Find(ContextId caller, LineLocation call_site, NameId name) const;
  void Link(ContextId id, ContextId caller);
  void Unlink(ContextId id);
  void AddBelow(ContextId id, ContextId caller);
  void AddProfile(uint32_t profile, ContextId to);
  absl::Status DecodeOne(uint32_t profile, FunctionTree& tree);

  const FunctionSource& source_;
  const ContextTrie& trie_;
  std::vector<Vertex> vertices_;
  std::vector<Profile> profiles_;
  HashMap<uint32_t, FunctionTree> sums_;
  std::vector<FunctionTree> operands_;  // Scratch.
  // Both vectors are indexed by name id.
  std::vector<Guid> guids_;
  std::vector<ContextId> tops_;
  // The edges that moves have made. All other edges are found in the trie.
  HashMap<Edge, ContextId> moved_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_
