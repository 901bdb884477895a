// The reader of each format, and the blocks that the binary formats share.
#ifndef SLIMPROF_INSTR_FORMATS_READERS_H_
#define SLIMPROF_INSTR_FORMATS_READERS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/bytes.h"
#include "instr/formats/read.h"

namespace slimprof::internal::instr {

absl::Status ReadRaw(FileBuilder& builder, const Correlation* correlation);
absl::Status ReadIndexed(FileBuilder& builder);
absl::Status ReadText(FileBuilder& builder);

bool StartsLikeInstrText(std::string_view start);

// A raw file has the byte order of the machine that wrote it.
struct ByteOrder {
  uint16_t U16(const char* at) const {
    return swapped ? __builtin_bswap16(Load<uint16_t>(at)) : Load<uint16_t>(at);
  }
  uint32_t U32(const char* at) const {
    return swapped ? __builtin_bswap32(Load<uint32_t>(at)) : Load<uint32_t>(at);
  }
  uint64_t U64(const char* at) const {
    return swapped ? __builtin_bswap64(Load<uint64_t>(at)) : Load<uint64_t>(at);
  }

  bool swapped = false;
};

// Gives `record` the sites of `block`, which is a whole value block of `input`.
absl::Status ReadValueBlock(const Input& input, std::string_view block,
                            ByteOrder order, Record& record,
                            RecordTable& table);

// Appends the ids in `section`, which lies within `input`.
absl::Status ReadBinaryIds(const Input& input, std::string_view section,
                           ByteOrder order, bool padded,
                           std::vector<std::string>& ids);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_READERS_H_
