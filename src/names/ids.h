// The limit that 32-bit ids set.
#ifndef SLIMPROF_NAMES_IDS_H_
#define SLIMPROF_NAMES_IDS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/errors.h"
#include "slimprof/internal/name_id.h"

namespace slimprof::internal {

// The most names, contexts or functions that one source holds.
inline constexpr size_t kMaxIds = 0xfffffffe;

// The error for more than kMaxIds `things`.
inline absl::Status OutOfIds(std::string_view things) {
  return ResourceExhausted("more than ", kMaxIds, " ", things);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_NAMES_IDS_H_
