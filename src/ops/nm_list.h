#ifndef SLIMPROF_OPS_NM_LIST_H_
#define SLIMPROF_OPS_NM_LIST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "file/input.h"

namespace slimprof::internal {

// The names in a list that has one on each line, bare or as nm prints it in its
// BSD or POSIX format. Refuses an object file that is not ELF, with advice.
absl::StatusOr<std::vector<std::string>> ReadNmList(const std::string& path,
                                                    const Input& input);

}  // namespace slimprof::internal

#endif  // SLIMPROF_OPS_NM_LIST_H_
