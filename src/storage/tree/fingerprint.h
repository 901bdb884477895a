// Equality of functions whose names come from one table.

#ifndef SLIMPROF_STORAGE_TREE_FINGERPRINT_H_
#define SLIMPROF_STORAGE_TREE_FINGERPRINT_H_

#include <cstdint>
#include <vector>

#include "storage/tree/function_tree.h"

namespace slimprof::internal {

// Everything below the header line, as words that are equal exactly if the
// bodies are.
std::vector<uint64_t> BodyWords(const FunctionTree& tree);

// Whether the bodies, totals and head counts are equal.
bool SameTree(const FunctionTree& a, const FunctionTree& b);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_FINGERPRINT_H_
