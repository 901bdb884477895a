#ifndef SLIMPROF_BENCH_COMMON_PARSE_JSON_H_
#define SLIMPROF_BENCH_COMMON_PARSE_JSON_H_

#include <iosfwd>
#include <string_view>

#include "cli/framework/json.h"

namespace slimprof::bench {

// Null if `text` is not one JSON value.
internal::cli::Json ParseJson(std::string_view text);
// Takes the next value from `in`, which may hold more. Null if there is none.
internal::cli::Json ParseNextJson(std::istream& in);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_COMMON_PARSE_JSON_H_
