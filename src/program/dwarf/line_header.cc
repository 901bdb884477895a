#include "program/dwarf/line_header.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace slimprof::internal::program {
namespace {

struct PathEntry {
  std::string_view path = {};
  uint64_t directory = 0;
  std::string_view md5 = {};
};

// Reads the directories, and then the files.
class PathLists {
 public:
  PathLists(Cursor& in, const LineHeader& header, const ElfFile& file)
      : in_(in), header_(header), file_(file) {}

  std::vector<PathEntry> Next(bool of_files) {
    if (header_.version >= 5) return NextDescribed();
    // Before DWARF 5, the entries count from 1, and an empty name ends them.
    std::vector<PathEntry> entries(1);
    for (std::string_view path; !(path = in_.String(kLineTable)).empty();) {
      entries.push_back({path, of_files ? in_.Uleb(kLineTable) : 0});
      for (int i = 0; of_files && i < 2; ++i) in_.Uleb(kLineTable);
    }
    return entries;
  }

 private:
  std::vector<PathEntry> NextDescribed() {
    std::vector<std::pair<uint64_t, uint64_t>> fields(in_.U8(kLineTable));
    for (auto& [meaning, form] : fields) {
      meaning = in_.Uleb(kLineTable);
      form = in_.Uleb(kLineTable);
    }
    std::vector<PathEntry> entries(in_.UlebCount("the number of paths", 1));
    for (PathEntry& entry : entries) {
      for (const auto& [meaning, form] : fields) {
        const PathEntry value = ReadValue(form);
        if (meaning == DW_LNCT_path) entry.path = value.path;
        if (meaning == DW_LNCT_MD5) entry.md5 = value.path;
        if (meaning == DW_LNCT_directory_index)
          entry.directory = value.directory;
      }
    }
    return entries;
  }

  // Returns a string in `path`, or a number in `directory`.
  PathEntry ReadValue(uint64_t form) {
    switch (form) {
      case DW_FORM_string:
        return {in_.String(kLineTable)};
      case DW_FORM_line_strp:
        return {StringIn(".debug_line_str")};
      case DW_FORM_strp:
        return {StringIn(".debug_str")};
      case DW_FORM_udata:
        return {.directory = in_.Uleb(kLineTable)};
      case DW_FORM_data1:
        return {.directory = in_.U8(kLineTable)};
      case DW_FORM_data2:
        return {.directory = in_.U16(kLineTable)};
      case DW_FORM_data4:
        return {.directory = in_.U32(kLineTable)};
      case DW_FORM_data8:
        return {.directory = in_.U64(kLineTable)};
      case DW_FORM_data16:
        return {in_.Take(16, kLineTable)};
      case DW_FORM_block:
        return {in_.Take(in_.Uleb(kLineTable), kLineTable)};
      default:
        in_.Fail(in_.position(), "a path has an unknown form");
        return {};
    }
  }

  std::string_view StringIn(std::string_view name) {
    const uint64_t offset =
        header_.wide ? in_.U64(kLineTable) : in_.U32(kLineTable);
    const Section* const section = file_.Find(name);
    std::string_view bytes =
        section == nullptr ? "" : file_.Contents(*section).value_or("");
    bytes.remove_prefix(std::min(offset, bytes.size()));
    return bytes.substr(0, bytes.find('\0'));
  }

  Cursor& in_;
  const LineHeader& header_;
  const ElfFile& file_;
};

}  // namespace

LineHeader ReadLineHeader(Cursor& in) {
  const size_t start = in.position();
  uint64_t length = in.U32(kLineTable);
  const bool wide = length == 0xffffffff;
  if (wide) length = in.U64(kLineTable);
  LineHeader header{};
  header.program_end =
      in.position() +
      in.CheckCount(start, "the size of a line table", length, 1);
  const uint16_t version = in.U16(kLineTable);
  header.version = version;
  header.wide = wide;
  if (version >= 5) in.U16(kLineTable);
  length = wide ? in.U64(kLineTable) : in.U32(kLineTable);
  header.program_begin =
      in.position() + in.CheckCount(start, "the size of a header", length, 1);
  header.instruction_size = in.U8(kLineTable);
  in.Take(version >= 4 ? 2 : 1, kLineTable);
  header.line_base = static_cast<int8_t>(in.U8(kLineTable));
  header.line_range = in.U8(kLineTable);
  header.opcode_base = in.U8(kLineTable);
  header.operand_counts =
      in.Take(std::max(header.opcode_base - 1, 0), kLineTable);
  if (version < 2 || version > 5 || header.line_range == 0 ||
      header.opcode_base == 0 || header.program_begin > header.program_end)
    in.Fail(start, "the header of a line table is damaged");
  return header;
}

absl::StatusOr<std::vector<FileEntry>> ReadFileEntries(const Region& section,
                                                       uint64_t offset,
                                                       const ElfFile& file) {
  Cursor in(section, std::min(offset, section.bytes.size()),
            section.bytes.size());
  const LineHeader header = ReadLineHeader(in);
  PathLists lists(in, header, file);
  const std::vector<PathEntry> directories = lists.Next(/*of_files=*/false);
  const std::vector<PathEntry> files = lists.Next(/*of_files=*/true);
  if (!in.ok()) return in.status(".debug_line");
  std::vector<FileEntry> found;
  for (const auto& [path, directory, md5] : files) {
    // The first directory is where the compiler ran.
    const bool is_here = directory == 0 || directory >= directories.size();
    // An assembler writes zeros for a file whose sum it was not told.
    const bool has_sum = md5.size() == 16 &&
                         md5.find_first_not_of('\0') != std::string_view::npos;
    found.push_back(
        {std::filesystem::path(is_here ? "" : directories[directory].path) /
             path,
         std::string(has_sum ? md5 : "")});
  }
  return found;
}

}  // namespace slimprof::internal::program
