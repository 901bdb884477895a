#include "instr/formats/raw_profile.h"

#include <array>

#include "instr/formats/errors.h"

namespace slimprof::internal::instr {
namespace {

constexpr size_t kMagicAndVersionBytes = 16;

struct RawHeader {
  uint64_t ids_size = 0;
  uint64_t records = 0;
  uint64_t pad_before_counters = 0;
  uint64_t counters = 0;
  uint64_t pad_after_counters = 0;
  uint64_t bitmap_size = 0;
  uint64_t pad_after_bitmap = 0;
  uint64_t uniform_counters = 0;
  uint64_t pad_after_uniform = 0;
  uint64_t uniform_delta = 0;
  uint64_t names_size = 0;
  uint64_t counters_delta = 0;
  uint64_t bitmap_delta = 0;
  uint64_t names_delta = 0;
  uint64_t vtables = 0;
  uint64_t vtable_names_size = 0;
  uint64_t last_value_kind = 0;
};

// The fields in file order, each with the first raw version that has it.
constexpr std::array<std::pair<uint64_t RawHeader::*, uint32_t>, 17>
    kRawFields = {{
        {&RawHeader::ids_size, 7},
        {&RawHeader::records, 4},
        {&RawHeader::pad_before_counters, 5},
        {&RawHeader::counters, 4},
        {&RawHeader::pad_after_counters, 5},
        {&RawHeader::bitmap_size, 9},
        {&RawHeader::pad_after_bitmap, 9},
        {&RawHeader::uniform_counters, 11},
        {&RawHeader::pad_after_uniform, 11},
        {&RawHeader::uniform_delta, 11},
        {&RawHeader::names_size, 4},
        {&RawHeader::counters_delta, 4},
        {&RawHeader::bitmap_delta, 9},
        {&RawHeader::names_delta, 4},
        {&RawHeader::vtables, 10},
        {&RawHeader::vtable_names_size, 10},
        {&RawHeader::last_value_kind, 4},
    }};

absl::Status CutInHeader(const Input& input, std::string_view rest) {
  const bool is_first = rest.data() == input.bytes().data();
  return is_first
             ? Cut(input, kBadHeader, "its header")
             : Cut(input,
                   Cat(kMalformed, ": not enough space for another header"),
                   "the header of a later profile");
}

absl::Status ReadMagicAndVersion(std::string_view rest, RawProfile& profile) {
  const Input& input = profile.input;
  if (rest.size() < kMagicAndVersionBytes) return CutInHeader(input, rest);
  const auto magic = Load<uint64_t>(rest.data());
  if (magic != Load<uint64_t>(input.bytes().data())) {
    return Damaged(input, "invalid instrumentation profile data (bad magic)",
                   profile.OffsetOf(rest), "stray bytes follow a profile");
  }
  profile.order.swapped = magic != kRawMagic64 && magic != kRawMagic32;
  profile.pointer_size = profile.order.U64(rest.data()) == kRawMagic64 ? 8 : 4;
  const uint64_t word = profile.order.U64(rest.data() + 8);
  const auto version = static_cast<uint32_t>(word & kVersionMask);
  if (version < 4 || version == 6 || version > kNewestRawVersion) {
    return Unsupported(
        input,
        "raw profile version mismatch: Profile uses raw profile format "
        "version = ",
        version, "; expected version = 4, 5 or 7 to ", kNewestRawVersion,
        "; index it with the llvm-profdata of the compiler that made it");
  }
  if ((word & ~kVersionMask & ~kKnownFlags) != 0) {
    return Damaged(input, kBadHeader, profile.OffsetOf(rest) + 8,
                   "the version has unknown flags");
  }
  profile.version = version;
  profile.flags = word & kKnownFlags & ~kNeedsDebugInfo;
  profile.needs_debug_info = (word & kNeedsDebugInfo) != 0;
  return absl::OkStatus();
}

absl::Status TakeSections(const RawHeader& h, std::string_view& rest,
                          RawProfile& profile) {
  const char* cut_in = nullptr;
  const auto take = [&](const char* what, uint64_t count, size_t each,
                        uint64_t pad) -> std::string_view {
    if (WideSum{count} * each + pad > rest.size()) {
      if (cut_in == nullptr) cut_in = what;
      return {};
    }
    const std::string_view section = rest.substr(0, count * each);
    rest.remove_prefix(section.size() + pad);
    return section;
  };
  profile.binary_ids = take("its binary ids", h.ids_size, 1, 0);
  profile.data = take("its records", h.records, profile.layout().size,
                      h.pad_before_counters);
  profile.counters = take("its counters", h.counters, profile.counter_size(),
                          h.pad_after_counters);
  profile.bitmap = take("its bitmaps", h.bitmap_size, 1, h.pad_after_bitmap);
  profile.uniform =
      take("its uniform counters", h.uniform_counters, 8, h.pad_after_uniform);
  profile.names = take("its names", h.names_size, 1, -h.names_size % 8);
  profile.vtables = take("its vtables", h.vtables, profile.vtable_size(), 0);
  profile.vtable_names = take("its vtable names", h.vtable_names_size, 1,
                              -h.vtable_names_size % 8);
  return cut_in == nullptr ? absl::OkStatus()
                           : Cut(profile.input, kBadHeader, cut_in);
}

}  // namespace

void RawProfile::Release(std::string_view bytes) const {
  constexpr size_t kSmallFileBytes = size_t{1} << 20U;
  if (program == nullptr && input.bytes().size() > kSmallFileBytes)
    input.Release(bytes);
}

absl::StatusOr<RawProfile> TakeRawProfile(const Input& input,
                                          std::string_view& rest) {
  RawProfile profile{input};
  RETURN_IF_ERROR(ReadMagicAndVersion(rest, profile));
  RawHeader header;
  size_t size = kMagicAndVersionBytes;
  for (const auto& [field, since] : kRawFields) {
    if (profile.version < since) continue;
    if (rest.size() < size + 8) return CutInHeader(input, rest);
    header.*field = profile.order.U64(rest.data() + size);
    size += 8;
  }
  rest.remove_prefix(size);
  profile.counters_delta = header.counters_delta;
  profile.bitmap_delta = header.bitmap_delta;
  profile.uniform_delta = header.uniform_delta;
  RETURN_IF_ERROR(TakeSections(header, rest, profile));
  return profile;
}

}  // namespace slimprof::internal::instr
