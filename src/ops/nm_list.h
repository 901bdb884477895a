#ifndef SLIMPROF_OPS_NM_LIST_H_
#define SLIMPROF_OPS_NM_LIST_H_

#include <string>

#include "absl/status/statusor.h"
#include "cli/framework/flags.h"
#include "file/input.h"

namespace slimprof::internal::cli {

// The names in a list that has one on each line, bare or as nm prints it in its
// BSD or POSIX format.
absl::StatusOr<Words> ReadNmList(const std::string& path, const Input& input);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_OPS_NM_LIST_H_
