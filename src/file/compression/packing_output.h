#ifndef SLIMPROF_FILE_COMPRESSION_PACKING_OUTPUT_H_
#define SLIMPROF_FILE_COMPRESSION_PACKING_OUTPUT_H_

#include <memory>
#include <string_view>

#include "file/compression/codec.h"
#include "slimprof/output.h"

namespace slimprof::internal {

// Compresses on the way to `output`. Errors call it `name`.
std::unique_ptr<Output> PackInto(std::unique_ptr<Output> output, Codec codec,
                                 std::string_view name);

}  // namespace slimprof::internal

#endif  // SLIMPROF_FILE_COMPRESSION_PACKING_OUTPUT_H_
