#ifndef SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_
#define SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::generate {

// The contexts of a source, while subtrees of them move to the top and are
// added to what is there. The source does not change: a vertex keeps its id in
// the trie, and only its links are held here.
//
// A *profile* is a function of the source, with any that have been added to it.
class ContextMoves {
 public:
  static constexpr uint32_t kNoProfile = 0xffffffff;

  explicit ContextMoves(const FunctionSource& source);

  NameId NameOf(ContextId id) const { return vertices_[Index(id)].name; }
  Guid GuidOf(ContextId id) const { return guids_[Index(NameOf(id))]; }
  ContextId CallerOf(ContextId id) const { return vertices_[Index(id)].caller; }
  LineLocation CallSiteOf(ContextId id) const {
    return CallerOf(id) == kNoContext ? LineLocation{} : trie_.call_site(id);
  }
  // In LLVM's order.
  void AppendCallees(ContextId id, std::vector<ContextId>& callees) const;
  // kNoContext if there is none.
  ContextId Top(NameId name) const { return tops_[Index(name)]; }

  uint32_t ProfileAt(ContextId id) const {
    return vertices_[Index(id)].profile;
  }
  // kNoContext once it has been added to another.
  ContextId PlaceOf(uint32_t profile) const { return profiles_[profile].place; }
  void MarkInlined(uint32_t profile) { profiles_[profile].inlined = true; }
  bool IsInlined(uint32_t profile) const { return profiles_[profile].inlined; }
  // The sum, with the attributes of the first. It is kept, so that no function
  // is
  // decoded for a sum twice.
  absl::Status Decode(uint32_t profile, FunctionTree& tree);

  // Takes `id` from its caller, with all below it.
  void MoveToTop(ContextId id);

  // The contexts as they are now.
  absl::StatusOr<SourcePtr> Result();

 private:
  struct Vertex {
    NameId name = kNoName;
    ContextId caller = kNoContext;
    uint32_t profile = kNoProfile;
    // Its callees are a list, in no order.
    ContextId first_callee = kNoContext;
    ContextId next = kNoContext;
    ContextId previous = kNoContext;
    bool linked = false;
    bool moved = false;  // It is in `moved_`.
    bool has_moved_callees = false;
  };
  struct Profile {
    ContextId place;
    // The functions that are added to it are a list.
    uint32_t next = kNoProfile;
    uint32_t last;
    bool inlined = false;
    bool has_sum = false;  // In place of its function.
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
  std::vector<FunctionTree> parts_;  // Scratch.
  // These two are by name.
  std::vector<Guid> guids_;
  std::vector<ContextId> tops_;
  HashMap<Edge, ContextId> moved_;  // The others are found in the trie.
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_PREINLINE_CONTEXT_TRACKER_H_
