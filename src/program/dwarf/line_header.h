// The header of a DWARF line table, with its list of source files.
#ifndef SLIMPROF_PROGRAM_DWARF_LINE_HEADER_H_
#define SLIMPROF_PROGRAM_DWARF_LINE_HEADER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "file/cursor.h"
#include "program/elf_file.h"

namespace slimprof::internal::program {

// What errors call the bytes that are being read.
inline constexpr const char* kLineTable = "a line table";

struct LineHeader {
  uint16_t version;
  bool wide;  // Whether it is 64-bit DWARF.
  uint8_t instruction_size;
  int8_t line_base;
  uint8_t line_range;
  uint8_t opcode_base;
  std::string_view operand_counts;
  size_t program_begin;
  size_t program_end;
};

// Leaves `in` before the names of directories and files.
LineHeader ReadLineHeader(Cursor& in);

struct FileEntry {
  std::string path = {};  // May be relative to `directory`.
  std::string md5 = {};   // Of its contents: 16 bytes, or none.
  // Where the compiler ran, which only the file's unit tells.
  std::string directory = {};
};

// The files of the table at `offset` in .debug_line. libdw gives none for a
// table with a discriminator of over 24 bits, as those of probes are.
absl::StatusOr<std::vector<FileEntry>> ReadFileEntries(const Region& section,
                                                       uint64_t offset,
                                                       const ElfFile& file);

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_LINE_HEADER_H_
