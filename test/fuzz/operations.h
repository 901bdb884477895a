// What must hold of every operation, on any two profiles.

#ifndef SLIMPROF_TEST_FUZZ_OPERATIONS_H_
#define SLIMPROF_TEST_FUZZ_OPERATIONS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/round_trip.h"

namespace slimprof::test {

// Inputs for TryOperation: each operation on this many seeded pairs of `files`,
// most of them neighbours and so likely to be of one kind.
std::vector<std::string> OperationInputs(const std::vector<std::string>& files,
                                         size_t pairs);

// Accepts `bytes` if they hold two readable profiles, and runs one operation.
Trial TryOperation(std::string_view bytes);

}  // namespace slimprof::test

#endif  // SLIMPROF_TEST_FUZZ_OPERATIONS_H_
