#include "file/cursor.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/strings.h"

namespace slimprof::internal {

absl::Status Cursor::status(std::string_view within) const {
  if (ok()) return absl::OkStatus();
  const std::string place =
      region_.inflated
          ? absl::StrCat("byte ", failure_position_,
                         " of the section compressed at byte ", region_.offset)
          : absl::StrCat("byte ", region_.offset + failure_position_);
  return absl::DataLossError(absl::StrCat(ToAbsl(region_.file), ": ", place,
                                          within.empty() ? "" : ", in ",
                                          ToAbsl(within), ": ", cause_));
}

void Cursor::Fail(size_t position, std::string cause) {
  next_ = end_;
  if (failed_) return;
  failed_ = true;
  failure_position_ = position;
  cause_ = std::move(cause);
}

void Cursor::ExpectEnd(const char* what) {
  if (at_end()) return;
  Fail(position(), absl::StrCat(left(), " stray bytes follow ", what));
}

uint64_t Cursor::LongUleb(const char* what) {
  const size_t start = position();
  uint64_t value = 0;
  for (size_t shift = 0; !at_end(); shift += 7) {
    const uint64_t bits = *next_ & 0x7fU;
    if (bits != 0) {  // Padding with zeros is allowed.
      if (shift >= 64 || (bits << shift) >> shift != bits) {
        Fail(start, absl::StrCat(what, " does not fit in 64 bits"));
        return 0;
      }
      value |= bits << shift;
    }
    if (*next_++ < 0x80) return value;
  }
  Truncated(start, what);
  return 0;
}

void Cursor::Truncated(size_t start, const char* what) {
  if (ok()) Fail(start, absl::StrCat("truncated: the data ends in ", what));
}

uint64_t Cursor::TooLarge(const uint8_t* start, const char* what,
                          uint64_t value, uint64_t max) {
  Fail(start - Begin(),
       absl::StrCat(what, " is ", value, ", outside the range 0-", max));
  return 0;
}

uint32_t Cursor::OutsideTable(size_t start, const char* what, uint64_t index,
                              size_t size) {
  if (ok()) {
    Fail(start, absl::StrCat(what, " has index ", index,
                             ", outside its table (", size, " entries)"));
  }
  return 0;
}

size_t Cursor::TooMany(size_t start, const char* what, uint64_t count) {
  Fail(start, absl::StrCat("truncated or damaged: ", what, " is ", count,
                           ", but only ", left(), " bytes are left"));
  return 0;
}

std::string_view Cursor::Take(uint64_t size, const char* what) {
  if (size > left()) {
    Truncated(position(), what);
    return {};
  }
  const std::string_view bytes = rest().substr(0, size);
  next_ += size;
  return bytes;
}

uint32_t Cursor::U32(const char* what) {
  const std::string_view bytes = Take(4, what);
  return bytes.empty() ? 0 : Load<uint32_t>(bytes.data());
}

uint64_t Cursor::U64(const char* what) {
  const std::string_view bytes = Take(8, what);
  return bytes.empty() ? 0 : Load<uint64_t>(bytes.data());
}

std::string_view Cursor::BadString(const char* what) {
  if (left() > kMaxNameBytes) {
    Fail(position(), absl::StrCat(what, " is longer than the limit of ",
                                  kMaxNameBytes, " bytes"));
  }
  Truncated(position(), what);
  return {};
}

}  // namespace slimprof::internal
