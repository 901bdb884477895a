#ifndef SLIMPROF_FILE_MAGIC_H_
#define SLIMPROF_FILE_MAGIC_H_

#include <string_view>

namespace slimprof::internal {

// What a file that begins with `bytes` is, as in "it is a web page", if that is
// something that people mistake for a profile. Null for anything else.
const char* DescribeOtherFile(std::string_view bytes);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_MAGIC_H_
