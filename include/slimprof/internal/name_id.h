// Internal: no part of the API, and free to change.
//
// A name travels as a 32-bit id, which is its position in a NameTable.
#ifndef SLIMPROF_INTERNAL_NAME_ID_H_
#define SLIMPROF_INTERNAL_NAME_ID_H_

#include <cstddef>
#include <cstdint>

#include "slimprof/name.h"

namespace slimprof::internal {

inline constexpr NameId kNoName{0xffffffff};

constexpr uint32_t Index(NameId id) { return static_cast<uint32_t>(id); }
constexpr NameId ToNameId(size_t index) { return static_cast<NameId>(index); }

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_NAME_ID_H_
