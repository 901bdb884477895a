#ifndef SLIMPROF_GENERATE_ATTRIBUTE_PROFILE_TRIE_H_
#define SLIMPROF_GENERATE_ATTRIBUTE_PROFILE_TRIE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "generate/counts.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal::generate {

// A profile while its counts are gathered: a body for each vertex of a trie.
// The vertices become calling contexts, or else functions and their inlinees.
class ProfileTrie {
 public:
  struct Body {
    // Line() and AddTarget() make the entry if it is new.
    uint64_t& Line(LineLocation where);
    void AddTarget(LineLocation where, NameId callee, uint64_t count);

    // Adds `count` to the line and to the total.
    void Add(LineLocation where, uint64_t count);

    // Raises each line to at least the sum of its call targets.
    void RaiseLines();
    uint64_t SumOfLines() const;

    uint64_t total = 0;
    uint64_t head = 0;
    uint32_t attributes = 0;
    bool exists = false;
    // Both lists are sorted by location. Most bodies are small inlined
    // functions.
    absl::InlinedVector<Record, 2> lines;
    absl::InlinedVector<NamedCount, 1> targets;
  };
  using ChecksumOf = absl::FunctionRef<uint64_t(NameId)>;

  const ContextTrie& trie() const { return *trie_; }
  ContextId Callee(ContextId caller, LineLocation call_site, NameId name) {
    return Intern(*trie_, ContextTrie::Vertex{caller, name, call_site});
  }
  // The vertex of a context, made if it is new. The location of the last frame
  // is not used.
  ContextId Find(std::span<const ContextFrame> frames);

  // The body of a vertex, made if it is new. A body never moves.
  Body& operator[](ContextId id);
  void AddVtable(ContextId id, const NamedCount& count) {
    vtables_[id].push_back(count);
  }
  // Calls `visit(id, body)` for each body, callees before their callers. That
  // includes the bodies of callers that `visit` makes.
  template <typename Visit>
  void ForEachUpward(Visit visit) {
    for (size_t id = bodies_.size(); id-- > 1;) {
      if (bodies_[id].exists) visit(ToContextId(id), bodies_[id]);
    }
  }

  // Adds the total of each inlinee to its caller's.
  void AddUpTotals();
  // Adds the lines, targets and totals of `other`, which has no vtables.
  absl::Status Add(ProfileTrie other);

  // Both conversions consume the trie. ToNested() gives an empty body to a
  // vertex that has none.
  absl::StatusOr<SourcePtr> ToContexts(std::shared_ptr<const NameTable> names,
                                       ChecksumOf checksum_of);
  absl::StatusOr<SourcePtr> ToNested(std::shared_ptr<const NameTable> names,
                                     ChecksumOf checksum_of);

 private:
  class Packer;

  std::shared_ptr<ContextTrie> trie_ = std::make_shared<ContextTrie>();
  std::deque<Body> bodies_;
  HashMap<ContextId, std::vector<NamedCount>> vtables_;  // With repeats.
  // The frames of the last Find(), with their ids: the next mostly shares them.
  std::vector<std::pair<ContextTrie::Vertex, ContextId>> last_path_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_ATTRIBUTE_PROFILE_TRIE_H_
