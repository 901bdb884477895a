// What a trace comes to before any name is looked up: how often each range ran,
// and each branch was taken.
#ifndef SLIMPROF_GENERATE_COUNTS_H_
#define SLIMPROF_GENERATE_COUNTS_H_

#include <algorithm>
#include <cstdint>
#include <new>
#include <span>
#include <tuple>
#include <vector>

#include "base/counts.h"
#include "program/program.h"
#include "storage/tree/context_trie.h"

namespace slimprof::internal::generate {

using program::Address;
using program::kOutside;

// A branch, or a range from one instruction to another, both included.
struct Count {
  auto place() const { return std::tuple(key, from, to); }

  ContextId key;
  Address from;
  Address to;
  uint64_t count;
};

struct Counts {
  // Sorts the lists by key and addresses, and adds up what is equal.
  void Normalise();
  // Forgets the calling contexts.
  void Flatten();
  // The counts of one key.
  struct Block {
    ContextId key;
    std::span<const Count> ranges;
    std::span<const Count> branches;
  };
  // The keys that have counts. Those with a common prefix are adjacent.
  std::vector<Block> ByKey() const;

  std::vector<Count> ranges;
  std::vector<Count> branches;
  // From the stacks of samples without branches: a call instruction, and where
  // its callee then was. These count samples, so they follow time, not calls.
  std::vector<Count> stack_calls;
  bool has_contexts = false;
  // With lines, a key's frames are those of the source. With probes, each frame
  // has the address of a call in place of a name.
  ContextTrie keys;
  // By key: whether its last function had been inlined. Missing entries are
  // false.
  std::vector<bool> inlined;
};

// Addresses that the same sampled ranges cover, and the sum of their counts.
struct DisjointRange {
  program::AddressRange range;
  uint64_t count;
};

// Replaces `disjoint` with the parts into which `ranges` cut each other, sorted
// by address.
void FindDisjointRanges(std::span<const Count> ranges,
                        std::vector<DisjointRange>& disjoint);

// Memory runs out long before the ids of a trie do, so running out of ids is
// reported as that.
template <typename What>
ContextId Intern(ContextTrie& trie, const What& what) {
  const absl::StatusOr<ContextId> id = trie.Intern(what);
  if (!id.ok()) throw std::bad_alloc();
  return *id;
}

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNTS_H_
