#ifndef SLIMPROF_CLI_REPORTS_OFFSET_H_
#define SLIMPROF_CLI_REPORTS_OFFSET_H_

#include <cstdint>
#include <string>

#include "base/strings.h"
#include "cli/framework/json.h"

namespace slimprof::internal::cli {

// A larger offset is of a line above its function, or of code without a line.
inline constexpr uint32_t kLastForwardOffset = 0x7fff;

// What every report calls the code to which a compiler has given line 0.
inline constexpr const char* kNoLine = "no line";

// What offsets count.
enum class OffsetUnit : uint8_t { kLine, kProbe, kCounter };

// A place within a function, as a profile has it.
struct Offset {
  std::string Text(OffsetUnit unit) const {
    if (unit != OffsetUnit::kLine) return Cat("#", value);
    if (has_no_line) return kNoLine;
    return Cat(value <= kLastForwardOffset ? "+" : "",
               static_cast<int16_t>(value));
  }
  Json ToJson() const {
    Json json = {{"offset", value}};
    if (has_no_line) json.Set("no_line", true);
    return json;
  }

  uint32_t value = 0;
  // Only the program knows where a function begins, and so which offset leads
  // to line 0. Without it, that is the offset farthest above the function.
  bool has_no_line = false;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_REPORTS_OFFSET_H_
