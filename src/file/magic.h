// Tells sample profiles by their first bytes, for the readers of other kinds.
#ifndef SLIMPROF_FILE_MAGIC_H_
#define SLIMPROF_FILE_MAGIC_H_

#include <string_view>

namespace slimprof::internal {

// Whether the first line that is no comment ends as a function's header does.
bool StartsLikeSampleText(std::string_view start);
// Whether `start` begins a sample profile in any format.
bool StartsLikeSampleProfile(std::string_view start);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MAGIC_H_
