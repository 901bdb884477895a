// The constants of LLVM's binary formats.
#ifndef SLIMPROF_IO_BINARY_LAYOUT_H_
#define SLIMPROF_IO_BINARY_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace slimprof::internal {

inline constexpr std::string_view kRawMagic =
    "\xff\xe5\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view kCompactMagic =
    "\x82\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";
inline constexpr std::string_view kExtendedMagic =
    "\x84\xe4\xd0\xb1\xf4\xc9\x94\xa8\x53";

// The version that we write. The later ones have the same layout, and the last
// may also have composite profiles.
inline constexpr uint64_t kBinaryVersion = 103;
inline constexpr uint64_t kLastBinaryVersion = 105;

// NOLINTNEXTLINE(performance-enum-size): as wide as the field in the file.
enum class SectionType : uint64_t {
  kInvalid = 0,
  kSummary = 1,
  kNameTable = 2,
  kSymbolList = 3,
  kOffsetTable = 4,
  kMetadata = 5,
  kContextTable = 6,
  kCompositeOffsetTable = 7,
  kProfile = 32,
  kCompositeProfile = 33,
};

// Takes a composite type to the ordinary one that does its job.
constexpr SectionType RoleOf(SectionType type) {
  if (type == SectionType::kCompositeProfile) return SectionType::kProfile;
  return type == SectionType::kCompositeOffsetTable ? SectionType::kOffsetTable
                                                    : type;
}

struct SectionHeader {
  SectionType type = SectionType::kInvalid;
  uint64_t flags = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};
inline constexpr size_t kSectionHeaderBytes = 32;

constexpr uint64_t FlagBit(unsigned bit) { return uint64_t{1} << bit; }

// Any section.
inline constexpr uint64_t kFlagCompressed = FlagBit(0);
inline constexpr uint64_t kFlagFlat = FlagBit(1);
// The summary.
inline constexpr uint64_t kFlagPartial = FlagBit(32);
inline constexpr uint64_t kFlagContext = FlagBit(33);
inline constexpr uint64_t kFlagFlowSensitive = FlagBit(34);
inline constexpr uint64_t kFlagPreinlined = FlagBit(36);
inline constexpr uint64_t kFlagVtables = FlagBit(37);
// The name table.
inline constexpr uint64_t kFlagMd5 = FlagBit(32);
inline constexpr uint64_t kFlagFixedMd5 = FlagBit(33);
inline constexpr uint64_t kFlagUnique = FlagBit(34);
inline constexpr uint64_t kFlagIndexedNames = FlagBit(35);
// The offset table.
inline constexpr uint64_t kFlagOrdered = FlagBit(32);
inline constexpr uint64_t kFlagIndexedOffsets = FlagBit(33);
// The symbol list.
inline constexpr uint64_t kFlagMd5Symbols = FlagBit(32);
// The metadata.
inline constexpr uint64_t kFlagProbe = FlagBit(32);
inline constexpr uint64_t kFlagAttributes = FlagBit(33);

// What an entry of the metadata section holds.
struct MetadataLayout {
  bool checksums = false;
  bool attributes = false;
  bool inlinees = false;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_LAYOUT_H_
