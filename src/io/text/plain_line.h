// Nearly every line of a file is a record without targets or an inlinee, spelled
// as writers do. These are recognised in one pass, and all else is left to the
// full grammar.

#ifndef SLIMPROF_IO_TEXT_PLAIN_LINE_H_
#define SLIMPROF_IO_TEXT_PLAIN_LINE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "io/text/grammar.h"
#include "slimprof/types.h"

namespace slimprof::internal {

struct PlainLine {
  size_t depth;
  LineLocation where;
  std::string_view inlinee;  // Empty for a record.
  uint64_t count;
};

// Null unless `at` begins with 1 to `most` digits.
inline const char* ScanDigits(const char* at, ptrdiff_t most, uint64_t& value) {
  const char* start = at;
  for (value = 0; IsDigit(*at); ++at) value = (10 * value) + (*at - '0');
  return at != start && at - start <= most ? at : nullptr;
}

// Returns the start of the next line, or null if this one is not plain. A line
// feed must lie between `at` and `end`.
inline const char* ScanPlainLine(const char* at, const char* end, PlainLine& line) {
  constexpr ptrdiff_t kCountDigits = 19;
  const char* start = at;
  while (*at == ' ') ++at;
  line.depth = at - start;
  uint64_t offset = 0;
  uint64_t discriminator = 0;
  at = ScanDigits(at, kCountDigits, offset);
  if (at != nullptr && *at == '.') at = ScanDigits(at + 1, kCountDigits, discriminator);
  if (at == nullptr || at[0] != ':' || at[1] != ' ' || offset > kMaxLineOffset || discriminator > UINT32_MAX) return nullptr;
  line.where = {static_cast<uint32_t>(offset), static_cast<uint32_t>(discriminator)};
  at += 2;
  if (IsDigit(*at)) {
    line.inlinee = {};
    at = ScanDigits(at, kCountDigits, line.count);
    if (at != nullptr && *at == '\r') ++at;
    return at != nullptr && *at == '\n' ? at + 1 : nullptr;
  }
  const auto* feed = static_cast<const char*>(std::memchr(at, '\n', end - at));
  const char* digits = feed[-1] == '\r' ? feed - 1 : feed;
  while (IsDigit(digits[-1])) --digits;
  if (digits - at < 2 || digits[-1] != ':' || ScanDigits(digits, kCountDigits, line.count) == nullptr) return nullptr;
  line.inlinee = {at, digits - 1};
  return *at == '[' || line.inlinee.starts_with(kVtablesKeyword) ? nullptr : feed + 1;
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_TEXT_PLAIN_LINE_H_
