#ifndef SLIMPROF_STORAGE_PROFILE_NAME_ROLE_H_
#define SLIMPROF_STORAGE_PROFILE_NAME_ROLE_H_

#include <cstdint>

namespace slimprof::internal {

// The places where a name can stand, as bits.
enum NameRole : uint8_t {
  kFunctionRole = 1,
  kFrameRole = 2,
  kLastFrameRole = 4,
  kInlineeRole = 8,
  kTargetRole = 16,
  kVtableRole = 32,
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_NAME_ROLE_H_
