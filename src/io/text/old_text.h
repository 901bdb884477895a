// The text forms of 2013, whose records are not indented. The first has a
// "symbol table" preamble and a count of lines in each header; the last has
// neither.
#ifndef SLIMPROF_IO_TEXT_OLD_TEXT_H_
#define SLIMPROF_IO_TEXT_OLD_TEXT_H_

#include <string_view>

#include "absl/status/status.h"
#include "file/input.h"
#include "io/text/line_parser.h"

namespace slimprof::internal {

// `text` begins at its first line that is not blank or a comment.
bool IsOldText(std::string_view text);
absl::Status ParseOldText(const Input& input, std::string_view text,
                          LineParser& parser);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_OLD_TEXT_H_
