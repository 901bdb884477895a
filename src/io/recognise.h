#ifndef SLIMPROF_IO_RECOGNISE_H_
#define SLIMPROF_IO_RECOGNISE_H_

#include <string_view>

namespace slimprof::internal {

// Whether a file that begins with `bytes` is read as text: it has the magic
// number of no binary format and of no compression format.
bool StartsLikeText(std::string_view bytes);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_RECOGNISE_H_
