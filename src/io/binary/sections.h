// The header of an extended binary, and the bytes of its sections.
#ifndef SLIMPROF_IO_BINARY_SECTIONS_H_
#define SLIMPROF_IO_BINARY_SECTIONS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "file/cursor.h"
#include "file/input.h"
#include "io/binary/layout.h"
#include "slimprof/format.h"

namespace slimprof::internal {

// Describes the sections in `info`, then checks that they lie in the file and
// use no layout that we cannot read.
absl::StatusOr<std::vector<SectionHeader>> ReadSectionHeaders(
    const Input& input, FileInfo& info);

bool IsKnown(SectionType type);

struct SectionBytes {
  InputPtr owner;
  Region region;
};

// Inflates the section if it is compressed.
absl::StatusOr<SectionBytes> OpenSection(const InputPtr& input,
                                         const SectionHeader& header);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_SECTIONS_H_
