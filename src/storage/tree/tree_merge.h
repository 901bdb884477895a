// Adds function trees together, and puts a tree in canonical form, which is the
// same work: sort each list, and add the entries that are equal.
#ifndef SLIMPROF_STORAGE_TREE_TREE_MERGE_H_
#define SLIMPROF_STORAGE_TREE_TREE_MERGE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "names/name_table.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// What happens to the metadata of two nodes with one key.
enum class Collision : uint8_t {
  // As between profiles: the first gives the attributes, the first non-zero
  // checksum stays, and a later node with another is left out whole. If terms
  // have ranks, the first rank with samples settles the checksum, as in
  // kHottest.
  kMerge,
  // As within a file: all counts add, and the last non-zero value of each
  // stays.
  kRepeat,
  // As within a profile, where no order says which build is current: as kMerge,
  // but the checksum with the most samples stays, and nodes without one add.
  kHottest,
  // As kHottest, but a node with another checksum is added all the same, and
  // the first attributes that are not 0 stay.
  kFold,
};

// The first thing that could not be kept exactly.
enum class MergeProblem : uint8_t { kNone, kSaturated, kChecksumMismatch };

// In LLVM's words, which scripts look for.
std::string_view Describe(MergeProblem problem);

// One of the trees that are added up.
struct MergeTerm {
  const FunctionTree* tree = nullptr;
  uint64_t weight = 1;
  uint32_t rank = 0;  // 0 is none. Terms that share one stand together.
  // MergeTrees() sets the remaining fields.
  MergeProblem problem = MergeProblem::kNone;
  uint64_t samples_left_out = 0;
  const MergeTerm* winner = nullptr;  // What won its first conflict.
};

// Replaces `sum`, which is none of the terms. The terms are canonical, use
// `names`, and are not empty. The first gives the root its name.
void MergeTrees(std::span<MergeTerm> terms, const NameTable& names,
                Collision collision, FunctionTree& sum);

// Makes `tree` canonical. Costs one pass if it already is.
[[nodiscard]] MergeProblem Canonicalize(FunctionTree& tree,
                                        const NameTable& names,
                                        Collision collision);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_TREE_MERGE_H_
