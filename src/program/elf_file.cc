#include "program/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/errors.h"
#include "file/read_watch.h"

namespace slimprof::internal::program {

absl::Status CheckElfutilsHadMemory() {
  return errno == ENOMEM ? OutOfMemoryError() : absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<ElfFile>> ElfFile::Open(
    const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    return error ? FileError(path, error.value())
                 : InvalidArgument(PrintablePath(path),
                                   ": a binary must be a regular file");
  }
  ASSIGN_OR_RETURN(InputPtr input, Input::Open(path, /*unpack=*/false));
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(path, errno);
  std::unique_ptr<ElfFile> file(
      new ElfFile(path, std::move(input), descriptor));
  elf_version(EV_CURRENT);
  NoteReadOfBinary();
  errno = 0;
  file->elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  const absl::Status status = file->ReadHeaders();
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  RETURN_IF_ERROR(status);
  return file;
}

ElfFile::~ElfFile() {
  elf_end(elf_);
  close(descriptor_);
}

absl::Status ElfFile::LastError() const {
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  return DataLoss(name(), ": the ELF file is damaged: ", elf_errmsg(-1));
}

absl::Status ElfFile::ReadHeaders() {
  GElf_Ehdr header;
  if (elf_ == nullptr || gelf_getehdr(elf_, &header) == nullptr) {
    const char* const other = DescribeOtherFile(input_->bytes());
    return InvalidArgument(
        name(), ": not an ELF file",
        other != nullptr && !input_->bytes().starts_with(ELFMAG)
            ? Cat(": it is ", other)
            : "");
  }
  type_ = header.e_type;
  const bool plain = header.e_ident[EI_CLASS] == ELFCLASS64 &&
                     header.e_ident[EI_DATA] == ELFDATA2LSB;
  machine_ = plain ? header.e_machine : EM_NONE;
  const uint64_t size = input_->bytes().size();
  if (header.e_shoff > size ||
      uint64_t{header.e_shnum} * header.e_shentsize > size - header.e_shoff)
    return DataLoss(name(), ": byte ", size,
                    ": the file is cut before its table of sections");
  size_t names = 0;
  size_t segment_count = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0 ||
      elf_getphdrnum(elf_, &segment_count) != 0)
    return LastError();
  for (Elf_Scn* section = nullptr;
       (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr entry;
    if (gelf_getshdr(section, &entry) == nullptr) return LastError();
    const char* const title = elf_strptr(elf_, names, entry.sh_name);
    sections_.push_back({title == nullptr ? "" : title, elf_ndxscn(section),
                         entry.sh_type, entry.sh_flags, entry.sh_addr,
                         entry.sh_size});
  }
  for (size_t i = 0; i < segment_count; ++i) {
    GElf_Phdr entry;
    if (gelf_getphdr(elf_, static_cast<int>(i), &entry) == nullptr)
      return LastError();
    if (entry.p_type != PT_LOAD) continue;
    segments_.push_back({entry.p_vaddr, entry.p_offset, entry.p_filesz,
                         (entry.p_flags & PF_X) != 0});
  }
  const void* id = nullptr;
  const ssize_t id_size = dwelf_elf_gnu_build_id(elf_, &id);
  if (id_size > 0) build_id_.assign(static_cast<const char*>(id), id_size);
  return absl::OkStatus();
}

const Section* ElfFile::Find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() || found->type == SHT_NOBITS ? nullptr
                                                               : &*found;
}

absl::StatusOr<std::string_view> ElfFile::Contents(
    const Section& section) const {
  constexpr uint32_t kZstd = 2;
  Elf_Scn* const handle = elf_getscn(elf_, section.index);
  GElf_Chdr packing;
  if (gelf_getchdr(handle, &packing) != nullptr &&
      elf_compress(handle, 0, 0) < 0) {
    if (packing.ch_type != kZstd || errno == ENOMEM) return LastError();
    return absl::UnimplementedError(Cat(
        name(), ": its section ", Printable(section.name),
        " is compressed with zstd, which the installed elfutils cannot read; "
        "link with -gz=zlib, or run objcopy --decompress-debug-sections"));
  }
  const Elf_Data* const data = elf_getdata(handle, nullptr);
  if (data == nullptr) return LastError();
  if (data->d_buf == nullptr) return std::string_view();
  return std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
}

absl::Status ElfFile::UnpackDebugSections() const {
  for (const Section& section : sections_) {
    if (section.name.starts_with(".debug_") && section.type != SHT_NOBITS &&
        (section.flags & SHF_COMPRESSED) != 0)
      RETURN_IF_ERROR(Contents(section).status());
  }
  return absl::OkStatus();
}

absl::Status ElfFile::ForEachSymbol(
    absl::FunctionRef<void(const ElfSymbol&)> visit, Symbols which) const {
  const Section* const table =
      Find(which == Symbols::kExported ? ".dynsym" : ".symtab");
  if (table == nullptr) return absl::OkStatus();
  Elf_Scn* const handle = elf_getscn(elf_, table->index);
  GElf_Shdr header;
  Elf_Data* const data = elf_getdata(handle, nullptr);
  if (data == nullptr || gelf_getshdr(handle, &header) == nullptr)
    return LastError();
  if (header.sh_link == 0 || header.sh_link > sections_.size())
    return DataLoss(name(), ": its symbols' names are in no section");
  // Not through elf_strptr(), which would touch every name.
  ASSIGN_OR_RETURN(const std::string_view names,
                   Contents(sections_[header.sh_link - 1]));
  if (!names.ends_with('\0'))
    return DataLoss(name(), ": its symbols' names are damaged");
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const bool defined =
        symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
    if ((which != Symbols::kAll && !defined) || symbol.st_name >= names.size())
      continue;
    visit({&names[symbol.st_name], symbol.st_value, symbol.st_size,
           symbol.st_shndx, GELF_ST_TYPE(symbol.st_info) == STT_FUNC,
           GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return absl::OkStatus();
}

uint32_t ElfFile::Checksum() const {
  size_t size = 0;
  const char* const bytes = elf_rawfile(elf_, &size);
  const auto checksum = static_cast<uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size));
  Release();
  return checksum;
}

void ElfFile::Release() const {
  size_t size = 0;
  char* const bytes = elf_rawfile(elf_, &size);
  // Where libelf could not map the file it has read it, and that has no page to
  // itself.
  if (reinterpret_cast<uintptr_t>(bytes) % getpagesize() == 0)
    madvise(bytes, size, MADV_DONTNEED);
}

bool SameBuildId(std::string_view a, std::string_view b) {
  constexpr size_t kPerfBytes = 20;
  const auto as_perf_has_it = [](std::string_view id) {
    std::string padded(id);
    padded.resize(kPerfBytes);
    return padded;
  };
  return as_perf_has_it(a) == as_perf_has_it(b);
}

}  // namespace slimprof::internal::program
