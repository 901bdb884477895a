// The constants of LLVM's instrumentation formats.
#ifndef SLIMPROF_INSTR_STORE_LAYOUT_H_
#define SLIMPROF_INSTR_STORE_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/counts.h"

namespace slimprof::internal::instr {

inline constexpr uint64_t kRawMagic64 = 0xff6c70726f667281;
inline constexpr uint64_t kRawMagic32 = 0xff6c70726f665281;
inline constexpr uint64_t kIndexedMagic = 0x8169666f72706cff;
inline constexpr uint32_t kNewestRawVersion = 11;
inline constexpr uint32_t kOldestWrittenVersion = 4;
inline constexpr uint32_t kNewestIndexedVersion = 14;
// For inputs that tell nothing of their compiler. LLVM 22 and 23 read it.
inline constexpr uint32_t kUsualIndexedVersion = 13;

// The first indexed version that has each feature.
inline constexpr uint32_t kValuesVersion = 3;
inline constexpr uint32_t kSummaryVersion = 4;
inline constexpr uint32_t kMemProfVersion = 8;
inline constexpr uint32_t kBinaryIdsVersion = 9;
inline constexpr uint32_t kTracesVersion = 10;
inline constexpr uint32_t kBitmapsVersion = 11;
inline constexpr uint32_t kVtablesVersion = 12;
// Since this version, clang clears the top four bits of a front-end hash.
inline constexpr uint32_t kShortHashesVersion = 13;
// This version also stores each byte of a bitmap as a byte, and not as a word.
inline constexpr uint32_t kUniformityVersion = 14;

// Flags share a word with the version.
inline constexpr uint64_t kVersionMask = 0xffffffff;
inline constexpr uint64_t kLoopEntries = uint64_t{1} << 55U;
inline constexpr uint64_t kIr = uint64_t{1} << 56U;
inline constexpr uint64_t kContextSensitive = uint64_t{1} << 57U;
inline constexpr uint64_t kEntryFirst = uint64_t{1} << 58U;
inline constexpr uint64_t kNeedsDebugInfo = uint64_t{1} << 59U;
inline constexpr uint64_t kByteCounters = uint64_t{1} << 60U;
inline constexpr uint64_t kEntryOnly = uint64_t{1} << 61U;
inline constexpr uint64_t kMemProf = uint64_t{1} << 62U;
inline constexpr uint64_t kTemporal = uint64_t{1} << 63U;
inline constexpr uint64_t kKnownFlags = ~(kLoopEntries - 1);

// Whether a record is of the second round of context-sensitive PGO.
constexpr bool IsCsHash(uint64_t hash) { return (hash >> 60U & 1U) != 0; }

// A first counter above the cap is a pseudo count, which marks its function as
// hot or warm.
inline constexpr uint64_t kPseudoHot = kMaxCount;
inline constexpr uint64_t kPseudoWarm = kMaxCount - 1;
inline constexpr uint64_t kCounterCap = kMaxCount - 2;
// No run counts this far, so a larger counter has been overwritten.
inline constexpr uint64_t kLargestSaneCounter = uint64_t{1} << 56U;

// The kinds of value profile, numbered as in LLVM.
inline constexpr size_t kValueKinds = 3;
inline constexpr size_t kCallTargets = 0;
inline constexpr size_t kMemorySizes = 1;
inline constexpr size_t kVtables = 2;
inline constexpr size_t kMaxSiteValues = 255;

inline constexpr char kNameSeparator = '\1';
// What the text format calls a target without a name.
inline constexpr std::string_view kUnknownTarget = "** External Symbol **";

// The header of an indexed file. Older versions have fewer of the last fields.
struct IndexedHeader {
  static constexpr size_t SizeIn(uint32_t version) {
    if (version < kMemProfVersion)
      return offsetof(IndexedHeader, memprof_offset);
    if (version < kBinaryIdsVersion)
      return offsetof(IndexedHeader, binary_ids_offset);
    if (version < kTracesVersion) return offsetof(IndexedHeader, traces_offset);
    if (version < kVtablesVersion)
      return offsetof(IndexedHeader, vtable_names_offset);
    return sizeof(IndexedHeader);
  }

  uint64_t magic = kIndexedMagic;
  uint64_t version = 0;  // With the flags.
  uint64_t unused = 0;
  uint64_t hash_type = 0;  // 0 is MD5.
  uint64_t table_offset = 0;
  uint64_t memprof_offset = 0;
  uint64_t binary_ids_offset = 0;
  uint64_t traces_offset = 0;
  uint64_t vtable_names_offset = 0;
};

constexpr uint64_t PadTo8(uint64_t size) { return (size + 7) & ~uint64_t{7}; }

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_LAYOUT_H_
