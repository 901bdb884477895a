// Parses one line of `perf script`, whichever fields it was asked for.
#ifndef SLIMPROF_TRACE_SCRIPT_LINE_H_
#define SLIMPROF_TRACE_SCRIPT_LINE_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "trace/trace.h"

namespace slimprof::internal::trace {

// The parsers load whole words, so this many bytes must be readable after any
// line. The first of them must be a blank.
inline constexpr size_t kLinePadding = 32;

// perf pads the address of a sample to this width.
inline constexpr size_t kIpColumns = 16;

// The fields that stand before a line's branches.
struct LineFields {
  uint32_t pid = kAnyProcess;
  bool pid_is_certain = false;
  std::string_view event;
  std::optional<uint64_t> ip;
  bool ip_is_aligned = false;  // Whether it is padded to kIpColumns.
  size_t words = 0;
};
LineFields ParseFields(std::string_view text);

// The address that a line of a call stack begins with.
std::optional<uint64_t> ParseFrame(std::string_view line);

// The field srcline breaks a sample's line, or follows a frame, with a line
// such as "  a.c:12". Returns the size of such a start of `text`, or 0.
size_t SourceLineSize(std::string_view text);

// Where the first 0xFROM/0xTO or 0xFROM(FILE)/0xTO(FILE) begins, or npos.
size_t FindBranches(std::string_view line);

// Appends the branches in `text`, except those on a mispredicted path. Returns
// false at a word that is not a branch.
bool ParseBranches(std::string_view text, std::vector<Branch>& branches);

// Parses the line that gives the next sample's weight: digits, not indented.
std::optional<uint64_t> ParseWeight(std::string_view line);

}  // namespace slimprof::internal::trace

#endif  // SLIMPROF_TRACE_SCRIPT_LINE_H_
