// The file formats, and what a file says about its own encoding.
#ifndef SLIMPROF_FORMAT_H_
#define SLIMPROF_FORMAT_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace slimprof {

enum class Format : uint8_t {
  kText,
  kRawBinary,
  kCompactBinary,
  kExtendedBinary,
  kGcov,
};

// "text", "raw binary" and so on.
std::string_view FormatName(Format format);

// One entry of an extended binary's header.
struct SectionInfo {
  std::string name;                // As llvm-profdata prints it.
  std::vector<std::string> flags;  // As llvm-profdata prints them, in order.
  uint64_t offset = 0;
  uint64_t size = 0;  // As stored, so after compression.
};

struct FileInfo {
  Format format = Format::kText;
  // 103 to 105 for LLVM's binary formats, 1 to 3 for gcov; 0 for text.
  uint32_t version = 0;
  uint64_t size = 0;
  // Only an extended binary has a header and sections.
  uint64_t header_size = 0;
  std::vector<SectionInfo> sections;
};

}  // namespace slimprof

#endif  // SLIMPROF_FORMAT_H_
