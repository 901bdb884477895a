// A raw profile is a dump of the profile sections of one executable or shared
// library. A .profraw file has one for each library that wrote to it.
#ifndef SLIMPROF_INSTR_FORMATS_RAW_PROFILE_H_
#define SLIMPROF_INSTR_FORMATS_RAW_PROFILE_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "instr/formats/readers.h"

namespace slimprof::internal::instr {

// The offsets of the fields of a data record (LLVM's __llvm_profile_data).
struct RawRecordLayout {
  RawRecordLayout(uint32_t version, size_t pointer)
      : uniform(kCounters + pointer),
        bitmap(uniform + (version >= 11 ? pointer : 0)),
        function(bitmap + (version >= 9 ? pointer : 0)),
        counter_count(function + (2 * pointer)),
        sites(counter_count + 4),
        site_bytes(version >= 10 ? 6 : 4),
        bitmap_size(version >= 9 ? sites + (version >= 10 ? 8 : 4) : 0),
        size(PadTo8(version >= 9 ? bitmap_size + 4 : sites + 4)) {}

  static constexpr size_t kCounters = 16;  // After the GUID and the hash.
  size_t uniform;
  size_t bitmap;
  size_t function;
  size_t counter_count;
  size_t sites;
  size_t site_bytes;   // The width of `sites`: two bytes for each value kind.
  size_t bitmap_size;  // 0 if the version has no such field.
  size_t size;         // Of the whole record.
};

// The header and the sections of one raw profile, which point into `input`.
struct RawProfile {
  uint64_t OffsetOf(std::string_view bytes) const {
    return bytes.data() - input.bytes().data();
  }
  uint64_t PointerAt(const char* at) const {
    return pointer_size == 8 ? order.U64(at) : order.U32(at);
  }
  size_t counter_size() const { return (flags & kByteCounters) != 0 ? 1 : 8; }
  size_t vtable_size() const { return PadTo8(8 + pointer_size + 4); }
  RawRecordLayout layout() const { return {version, pointer_size}; }
  // Lets the pages of `bytes`, from `data` or `names`, leave resident memory.
  void Release(std::string_view bytes) const;

  const Input& input;
  ByteOrder order = {};
  size_t pointer_size = 8;
  uint32_t version = 0;
  uint64_t flags = 0;  // Without kNeedsDebugInfo.
  bool needs_debug_info = false;
  // A record's pointer, less the delta, is an offset into the section.
  uint64_t counters_delta = 0;
  uint64_t bitmap_delta = 0;
  uint64_t uniform_delta = 0;
  std::string_view binary_ids = {};
  std::string_view data = {};
  std::string_view counters = {};
  std::string_view bitmap = {};
  std::string_view uniform = {};
  std::string_view names = {};
  std::string_view vtables = {};
  std::string_view vtable_names = {};
  // Set for a correlated profile, whose `data` and `names` are the program's.
  const CorrelatedProgram* program = nullptr;
};

// Reads the header at the start of `rest`, and advances `rest` past the
// sections to the value blocks, whose total size no header gives.
absl::StatusOr<RawProfile> TakeRawProfile(const Input& input,
                                          std::string_view& rest);

// What the reader carries from one profile of a file to the next.
struct RawFile {
  FileBuilder& builder;
  std::string_view rest;  // The bytes that are not yet read.
  // When each function was first called, in a temporal profile.
  std::vector<std::pair<uint64_t, Guid>> timestamps = {};
  // The names of the current profile, as marks by name id and as a list.
  std::vector<uint8_t> is_named = {};
  std::vector<NameId> names = {};
};

// Reads the records of `profile`, and their value blocks from `raw.rest`.
absl::Status ReadRawRecords(const RawProfile& profile, RawFile& raw);

// Replaces the addresses of call targets and vtables by GUIDs, or by 0 if they
// are unknown. An address means something only within its own profile, whose
// records have the extras of `table` from `first_extras` on.
void ResolveRawAddresses(const RawProfile& profile, size_t first_extras,
                         RecordTable& table);

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_FORMATS_RAW_PROFILE_H_
