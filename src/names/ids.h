// A name travels as a 32-bit id, which is its position in a NameTable.
#ifndef SLIMPROF_NAMES_IDS_H_
#define SLIMPROF_NAMES_IDS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/errors.h"
#include "slimprof/name.h"

namespace slimprof::internal {

// The most names, contexts or functions that one source holds.
inline constexpr size_t kMaxIds = 0xfffffffe;

inline constexpr NameId kNoName{0xffffffff};

constexpr uint32_t Index(NameId id) { return static_cast<uint32_t>(id); }
constexpr NameId ToNameId(size_t index) { return static_cast<NameId>(index); }

// The error for more than kMaxIds `things`.
inline absl::Status OutOfIds(std::string_view things) {
  return ResourceExhausted("more than ", kMaxIds, " ", things);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_IDS_H_
