// The fast way from a binary file into `arena`: no tree is built, and a subtree
// whose bytes occurred before is neither decoded nor stored again.
//
// It takes only functions that are valid, canonical and have no vtable counts.
// It leaves all others to the decoder, which also words the errors.

#ifndef SLIMPROF_IO_BINARY_TRANSCODER_H_
#define SLIMPROF_IO_BINARY_TRANSCODER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "storage/tree/node_packer.h"

namespace slimprof::internal {

struct TranscoderInput {
  // All functions. They stay readable until the packer seals its block.
  std::string_view section;
  // One function, without its head count: its name, then its node.
  std::string_view function;
  size_t name_count;
  // To the ids of an ordered table. Empty if the file's are those.
  std::span<const NameId> name_map;
};

// Returns the offset of the root node.
std::optional<uint32_t> Transcode(const TranscoderInput& input,
                                  NodePacker& packer);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_TRANSCODER_H_
