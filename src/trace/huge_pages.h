// A program may move its code to huge pages: it copies a part of a segment, and
// maps the copy in its place. That mapping does not name the binary.
#ifndef SLIMPROF_TRACE_HUGE_PAGES_H_
#define SLIMPROF_TRACE_HUGE_PAGES_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "trace/address_spaces.h"

namespace slimprof::internal::trace {

// An executable segment, at the addresses that it was linked for.
struct CodeSegment {
  uint64_t begin;
  uint64_t end;
};

// Whether `path` stands for memory, and not for a file that a linker wrote.
bool IsAnonymous(std::string_view path);

// Adds `mapping` to `spaces`. An anonymous mapping counts as the binary's if it
// lies within a code segment of which the process has mapped another stretch.
// It may come after that stretch, or before it if perf attached later.
void MapWithMovedCode(uint64_t time, const Mapping& mapping,
                      bool for_any_process,
                      std::span<const CodeSegment> segments,
                      AddressSpaces& spaces);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_HUGE_PAGES_H_
