#include "file/cursor.h"

#include <utility>

#include "base/errors.h"

namespace slimprof::internal {

absl::Status Cursor::status(std::string_view within) const {
  if (ok()) return absl::OkStatus();
  const std::string place =
      region_.inflated
          ? Cat("byte ", failure_position_,
                " of the section compressed at byte ", region_.offset)
          : Cat("byte ", region_.offset + failure_position_);
  return DataLoss(region_.file, ": ", place, within.empty() ? "" : ", in ",
                  within, ": ", cause_);
}

void Cursor::Stop(size_t position, std::string cause) {
  next_ = end_;
  if (failed_) return;
  failed_ = true;
  failure_position_ = position;
  cause_ = std::move(cause);
}

void Cursor::ExpectEnd(const char* what) {
  if (at_end()) return;
  Fail(position(), left(), " stray bytes follow ", what);
}

uint64_t Cursor::LongUleb(const char* what) {
  const size_t start = position();
  uint64_t value = 0;
  for (size_t shift = 0; !at_end(); shift += 7) {
    const uint64_t bits = *next_ & 0x7fU;
    if (bits != 0) {  // Padding with zeros is allowed.
      if (shift >= 64 || (bits << shift) >> shift != bits) {
        Fail(start, what, " does not fit in 64 bits");
        return 0;
      }
      value |= bits << shift;
    }
    if (*next_++ < 0x80) return value;
  }
  Truncated(start, what);
  return 0;
}

int64_t Cursor::Sleb(const char* what) {
  const size_t start = position();
  uint64_t value = 0;
  for (size_t shift = 0; !at_end(); shift += 7) {
    const uint64_t byte = *next_++;
    if (shift < 64) value |= (byte & 0x7fU) << shift;
    if (byte >= 0x80) continue;
    if (byte >= 0x40 && shift < 57) value |= ~uint64_t{0} << (shift + 7);
    return static_cast<int64_t>(value);
  }
  Truncated(start, what);
  return 0;
}

void Cursor::Truncated(size_t start, const char* what) {
  if (ok()) Fail(start, "truncated: the data ends in ", what);
}

uint64_t Cursor::TooLarge(const uint8_t* start, const char* what,
                          uint64_t value, uint64_t max) {
  Fail(start - Begin(), what, " is ", value, ", outside the range 0-", max);
  return 0;
}

uint32_t Cursor::OutsideTable(size_t start, const char* what, uint64_t index,
                              size_t size) {
  if (ok()) {
    Fail(start, what, " has index ", index, ", outside its table (", size,
         " entries)");
  }
  return 0;
}

size_t Cursor::TooMany(size_t start, const char* what, uint64_t count) {
  Fail(start, "truncated or damaged: ", what, " is ", count, ", but only ",
       left(), " bytes are left");
  return 0;
}

std::string_view Cursor::BadString(const char* what) {
  if (left() > kMaxNameBytes) {
    Fail(position(), what, " is longer than the limit of ", kMaxNameBytes,
         " bytes");
  }
  Truncated(position(), what);
  return {};
}

}  // namespace slimprof::internal
