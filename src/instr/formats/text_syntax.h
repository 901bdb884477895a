// What the reader and the writer of text must agree on.
#ifndef SLIMPROF_INSTR_FORMATS_TEXT_SYNTAX_H_
#define SLIMPROF_INSTR_FORMATS_TEXT_SYNTAX_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "instr/store/layout.h"

namespace slimprof::internal::instr {

struct TextFlag {
  std::string_view word;
  uint64_t bits;
  std::string_view comment = {};
};

// In the order in which they are written.
inline constexpr std::array<TextFlag, 8> kTextFlags = {{
    {":csir", kContextSensitive | kIr, "CSIR level Instrumentation Flag"},
    {":ir", kIr, "IR level Instrumentation Flag"},
    {":entry_first", kEntryFirst, "Always instrument the function entry block"},
    {":instrument_loop_entries", kLoopEntries,
     "Always instrument the loop entry blocks"},
    {":single_byte_coverage", kByteCounters, "Instrument block coverage"},
    {":temporal_prof_traces", kTemporal},
    {":fe", 0},
    {":not_entry_first", 0},
}};

// Whether a record could be read back if it had this name.
bool CanBeTextName(std::string_view name);
// Whether text that begins with this line would be taken for another format.
bool LooksLikeOtherFormat(std::string_view line);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_TEXT_SYNTAX_H_
