#ifndef SLIMPROF_PROGRAM_DWARF_DWARF_FILE_H_
#define SLIMPROF_PROGRAM_DWARF_DWARF_FILE_H_

#include <elfutils/libdw.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "program/elf_file.h"

namespace slimprof::internal::program {

// The debug sections that slimprof reads, decompressed.
struct DwarfSections {
  // `suffix` is ".dwo" for those of split units.
  static absl::StatusOr<DwarfSections> Of(const ElfFile& file,
                                          std::string_view suffix = "");

  std::string_view info;
  std::string_view abbrev;
  std::string_view str;
  std::string_view str_offsets;
  std::string_view line;
  std::string_view line_str;
  std::string_view addr;
  std::string_view ranges;
  std::string_view rnglists;
};

// A libdw session on sections that may lie anywhere in memory. They must
// outlive it.
//
// Given the file, libdw 0.188 would decompress sections that are never read,
// fail on zstd, and see neither a package nor the split unit in an object file.
class DwarfFile {
 public:
  // `name` is for messages.
  static absl::StatusOr<std::unique_ptr<DwarfFile>> Open(
      const DwarfSections& sections, std::string name);
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile();

  Dwarf* handle() const { return dwarf_; }
  const DwarfSections& sections() const { return sections_; }
  // The error of the libdw call that has just failed.
  absl::Status LastError() const;

 private:
  DwarfFile(const DwarfSections& sections, std::string name)
      : sections_(sections), name_(std::move(name)) {}

  DwarfSections sections_;
  std::string name_;
  std::string headers_;  // An ELF file whose sections stand in for `sections_`.
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_DWARF_FILE_H_
