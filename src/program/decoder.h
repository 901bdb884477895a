// The length of one machine instruction, and its effect on control flow.
#ifndef SLIMPROF_PROGRAM_DECODER_H_
#define SLIMPROF_PROGRAM_DECODER_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace slimprof::internal::program {

enum class Kind : uint8_t {
  kUnknown,  // Not decoded yet.
  kNotCode,  // Before any symbol of its section, or in none.
  kInside,   // Within an instruction, or within bytes that are none.
  kPlain,
  kBranch,  // Conditional, or else an indirect jump.
  // These three end straight-line execution.
  kCall,
  kReturn,
  kJump,
};

struct Decoded {
  Kind kind = Kind::kInside;
  uint32_t size = 1;
  bool indirect = false;
  std::optional<int64_t> distance = {};  // From its first byte to its target.
  bool is_padding = false;
  bool is_trap = false;
};

// Both decode the instruction that `bytes` begin with. The kind is kInside if
// they begin with none.
Decoded DecodeX86(std::string_view bytes);
Decoded DecodeAArch64(std::string_view bytes);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DECODER_H_
