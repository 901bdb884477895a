#include "instr/formats/raw_profile.h"

#include "instr/formats/errors.h"

namespace slimprof::internal::instr {
namespace {

constexpr size_t kMagicAndVersionBytes = 16;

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
  size_t header_size = kMagicAndVersionBytes;
  // The next field, which is 0 before the raw version that introduced it.
  const auto field = [&](uint32_t since) -> uint64_t {
    if (profile.version < since) return 0;
    header_size += 8;
    return header_size > rest.size()
               ? 0
               : profile.order.U64(&rest[header_size - 8]);
  };
  const uint64_t ids_size = field(7);
  const uint64_t records = field(4);
  const uint64_t data_padding = field(5);
  const uint64_t counters = field(4);
  const uint64_t counters_padding = field(5);
  const uint64_t bitmap_size = field(9);
  const uint64_t bitmap_padding = field(9);
  const uint64_t uniform_counters = field(11);
  const uint64_t uniform_padding = field(11);
  profile.uniform_delta = field(11);
  const uint64_t names_size = field(4);
  profile.counters_delta = field(4);
  profile.bitmap_delta = field(9);
  field(4);  // The address of the names.
  const uint64_t vtables = field(10);
  const uint64_t vtable_names_size = field(10);
  field(4);  // The last value kind.
  if (header_size > rest.size()) return CutInHeader(input, rest);
  rest.remove_prefix(header_size);

  const char* cut_in = nullptr;
  const auto take = [&](const char* what, uint64_t count, size_t each,
                        uint64_t padding) -> std::string_view {
    if (WideSum{count} * each + padding > rest.size()) {
      if (cut_in == nullptr) cut_in = what;
      return {};
    }
    const std::string_view section = rest.substr(0, count * each);
    rest.remove_prefix(section.size() + padding);
    return section;
  };
  profile.binary_ids = take("its binary ids", ids_size, 1, 0);
  profile.data =
      take("its records", records, profile.layout().size, data_padding);
  profile.counters =
      take("its counters", counters, profile.counter_size(), counters_padding);
  profile.bitmap = take("its bitmaps", bitmap_size, 1, bitmap_padding);
  profile.uniform =
      take("its uniform counters", uniform_counters, 8, uniform_padding);
  profile.names = take("its names", names_size, 1, -names_size % 8);
  profile.vtables = take("its vtables", vtables, profile.vtable_size(), 0);
  profile.vtable_names =
      take("its vtable names", vtable_names_size, 1, -vtable_names_size % 8);
  if (cut_in != nullptr) return Cut(input, kBadHeader, cut_in);
  return profile;
}

}  // namespace slimprof::internal::instr
