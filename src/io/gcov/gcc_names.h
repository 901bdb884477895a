// GCC 12 cuts every name in a profile at its first dot. Of those that then
// collide it sees only the last, be that a function, an inlinee or a target.
#ifndef SLIMPROF_IO_GCOV_GCC_NAMES_H_
#define SLIMPROF_IO_GCOV_GCC_NAMES_H_

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "names/name_table.h"

namespace slimprof::internal {

std::string_view GccName(std::string_view name);

// The names that collide, in name order, under what GCC makes of them.
using GccNameClashes =
    std::map<std::string, std::vector<std::string>, std::less<>>;

// `ids` is in name order.
GccNameClashes FindGccNameClashes(const NameTable& names,
                                  std::span<const NameId> ids);

// The first few groups, for a message.
std::string ListClashes(const GccNameClashes& clashes);

// For the names of a file of version 2: what GCC will get wrong, if anything.
std::optional<std::string> DescribeGccNameClashes(const NameTable& names);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_GCOV_GCC_NAMES_H_
