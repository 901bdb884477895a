#include "program/dwarf/dwarf_file.h"

#include <array>
#include <cerrno>
#include <cstring>

#include "base/errors.h"
#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {
namespace {

constexpr auto kDwarfSections = std::to_array<
    std::pair<std::string_view, std::string_view DwarfSections::*>>(
    {{".debug_info", &DwarfSections::info},
     {".debug_abbrev", &DwarfSections::abbrev},
     {".debug_str", &DwarfSections::str},
     {".debug_str_offsets", &DwarfSections::str_offsets},
     {".debug_line", &DwarfSections::line},
     {".debug_line_str", &DwarfSections::line_str},
     {".debug_addr", &DwarfSections::addr},
     {".debug_ranges", &DwarfSections::ranges},
     {".debug_rnglists", &DwarfSections::rnglists}});

// An ELF file whose sections from 1 on are those of kDwarfSections, with one
// byte each. ReplaceContents() then gives them their real bytes.
std::string StandInFile() {
  struct Headers {
    Elf64_Ehdr file;
    std::array<Elf64_Shdr, kDwarfSections.size() + 2> sections;
  } headers = {};
  std::string names(1, '\0');
  for (size_t i = 0; i < kDwarfSections.size(); ++i) {
    headers.sections[i + 1] = {.sh_name = static_cast<uint32_t>(names.size()),
                               .sh_type = SHT_PROGBITS,
                               .sh_offset = sizeof(headers),
                               .sh_size = 1};
    names.append(kDwarfSections[i].first).push_back('\0');
  }
  headers.sections.back() = {.sh_type = SHT_STRTAB,
                             .sh_offset = sizeof(headers),
                             .sh_size = names.size()};
  headers.file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                              ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_DYN,
                  .e_version = EV_CURRENT,
                  .e_shoff = sizeof(Elf64_Ehdr),
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_shentsize = sizeof(Elf64_Shdr),
                  .e_shnum = kDwarfSections.size() + 2,
                  .e_shstrndx = kDwarfSections.size() + 1};
  return std::string(reinterpret_cast<const char*>(&headers), sizeof(headers)) +
         names;
}

}  // namespace

absl::StatusOr<DwarfSections> DwarfSections::Of(const ElfFile& file,
                                                std::string_view suffix) {
  DwarfSections sections;
  for (const auto& [name, field] : kDwarfSections) {
    ASSIGN_OR_RETURN(sections.*field, file.DebugSection(Cat(name, suffix)));
  }
  return sections;
}

absl::StatusOr<std::unique_ptr<DwarfFile>> DwarfFile::Open(
    const DwarfSections& sections, std::string name) {
  std::unique_ptr<DwarfFile> file(new DwarfFile(sections, std::move(name)));
  file->headers_ = StandInFile();
  errno = 0;
  file->elf_ = elf_memory(file->headers_.data(), file->headers_.size());
  for (size_t i = 0; i < kDwarfSections.size(); ++i) {
    if (!ReplaceContents(file->elf_, i + 1, sections.*kDwarfSections[i].second))
      return file->LastError();
  }
  file->dwarf_ = dwarf_begin_elf(file->elf_, DWARF_C_READ, nullptr);
  if (file->dwarf_ == nullptr || errno == ENOMEM) return file->LastError();
  return file;
}

DwarfFile::~DwarfFile() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

absl::Status DwarfFile::LastError() const {
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  // Looks for an abbreviation that gives DW_AT_low_pc or DW_AT_call_return_pc
  // the form DW_FORM_LLVM_addrx_offset.
  for (const std::string_view pair : {"\x11\x81\x40", "\x7d\x81\x40"}) {
    if (sections_.abbrev.find(pair) == std::string_view::npos) continue;
    return absl::UnimplementedError(
        name_ +
        ": debug information from -mllvm -minimize-addr-in-v5=Form is not "
        "supported; build without that flag");
  }
  return DamagedDwarf(name_, dwarf_errmsg(0));
}

}  // namespace slimprof::internal::program
