#ifndef SLIMPROF_BENCH_REPORT_HTML_H_
#define SLIMPROF_BENCH_REPORT_HTML_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "heap/baseline.h"

namespace slimprof::bench {

// `text` as the content of an element or of an attribute in double quotes.
std::string Escape(std::string_view text);

// "12.3 MB" and so on.
std::string Bytes(double bytes);

// The style attribute that gives a box `share` of the width.
std::string Width(double share);

// The CSS class that colours a purpose.
std::string ClassOf(std::string_view purpose);

// `stacks` is as AddStacks() makes it, and `value` chooses one of its two
// figures.
std::string FlameGraph(const Row& stacks, size_t value);

extern const char* const kStyle;

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_HTML_H_
