// x86 instructions that are newer than the decoder, Zydis 4.0. Their encodings
// are regular, so a length needs no knowledge of the instruction.
#ifndef SLIMPROF_PROGRAM_DECODER_H_
#define SLIMPROF_PROGRAM_DECODER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace slimprof::internal::program {

// Of an instruction with VEX or EVEX, or of the maps 0F 38 and 0F 3A. None of
// these branches. 0 for any other bytes.
uint32_t LengthByEncoding(std::string_view bytes);

// An instruction with APX's prefix REX2, as it would be without APX's
// registers.
struct WithoutRex2 {
  std::string bytes;
  uint32_t shorter_by;
  bool is_absolute_jump;  // Which has the length of the load in `bytes`.
};
std::optional<WithoutRex2> RemoveRex2(std::string_view bytes);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DECODER_H_
