// The constants of GCC's AutoFDO format.
#ifndef SLIMPROF_IO_GCOV_LAYOUT_H_
#define SLIMPROF_IO_GCOV_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace slimprof::internal {

inline constexpr std::string_view kGcovMagic = "adcg";
// The word for version 1 that LLVM insists on.
inline constexpr uint32_t kGcovLegacyVersion = 0x3430372a;
inline constexpr uint32_t kDefaultGcovVersion = 2;
inline constexpr uint32_t kLastGcovVersion = 3;

// 0 stands for another format. Only the last version holds source files.
inline uint32_t GcovVersionOfSum(uint32_t a, uint32_t b) {
  if (a == b) return a;
  return a == kLastGcovVersion || b == kLastGcovVersion ? kLastGcovVersion
                                                        : kDefaultGcovVersion;
}

inline constexpr uint32_t kGcovSummaryTag = 0xa8000000;
inline constexpr uint32_t kGcovNamesTag = 0xaa000000;
inline constexpr uint32_t kGcovFunctionsTag = 0xac000000;
inline constexpr uint32_t kGcovModulesTag = 0xae000000;
inline constexpr uint32_t kGcovWorkingSetTag = 0xaf000000;

inline constexpr uint32_t kGcovCallTarget = 7;
inline constexpr uint32_t kGcovNoFile = 0xffffffff;
inline constexpr uint32_t kGcovMaxDiscriminator = 0xffff;
inline constexpr size_t kGcovWorkingSets = 128;

// A text profile may begin with the magic too, but has no NUL byte.
inline bool IsGcov(std::string_view bytes) {
  return bytes.starts_with(kGcovMagic) &&
         (bytes.substr(0, 32).find('\0') != std::string_view::npos ||
          bytes.find(':') == std::string_view::npos);
}

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_GCOV_LAYOUT_H_
