// Finds the files that hold a binary's debug information.
#ifndef SLIMPROF_PROGRAM_DEBUG_FILES_H_
#define SLIMPROF_PROGRAM_DEBUG_FILES_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "program/elf_file.h"

namespace slimprof::internal::program {

struct DebugSearch {
  std::string file = {};  // If set, no other debug file is searched.
  std::string directory = "/usr/lib/debug";
  std::string package = {};  // In place of BINARY.dwp.
};

bool HasDwarf(const ElfFile& file);

// Where `directory` has the debug file with this build id. Empty if the id is
// too short for such a path.
std::string BuildIdPath(std::string_view directory, std::string_view build_id);

// The separate debug file. Null if there is none.
absl::StatusOr<std::unique_ptr<ElfFile>> FindDebugFile(
    const ElfFile& file, const DebugSearch& search);

// The file in which dwz has put what several debug files share. Null if `file`
// needs none.
absl::StatusOr<std::unique_ptr<ElfFile>> FindSupplement(
    const ElfFile& file, const DebugSearch& search);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DEBUG_FILES_H_
