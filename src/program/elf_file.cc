#include "program/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <new>
#include <optional>

#include "base/bytes.h"
#include "base/errors.h"
#include "file/compression/zlib_block.h"
#include "file/read_watch.h"

namespace slimprof::internal::program {
namespace {

constexpr uint32_t kElfZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc 2.36 lacks.

// A section's compressed bytes, and what its header says of them.
struct CompressedSection {
  uint32_t method;
  uint64_t size;
  std::string_view stream;
};

std::optional<CompressedSection> FindCompressed(Elf* elf,
                                                const Section& section,
                                                std::string_view stored) {
  constexpr size_t kGnuHeader = 12;
  if (section.name.starts_with(".zdebug_") && stored.starts_with("ZLIB") &&
      stored.size() >= kGnuHeader) {
    return CompressedSection{
        ELFCOMPRESS_ZLIB, __builtin_bswap64(Load<uint64_t>(stored.data() + 4)),
        stored.substr(kGnuHeader)};
  }
  GElf_Chdr header;
  if ((section.flags & SHF_COMPRESSED) == 0 ||
      gelf_getchdr(elf_getscn(elf, section.index), &header) == nullptr)
    return std::nullopt;
  return CompressedSection{
      header.ch_type, header.ch_size,
      stored.substr(gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT))};
}

std::optional<HeapBlock> Decompress(const CompressedSection& compressed) {
  // Neither method compresses better than this, so a larger size is damage.
  constexpr uint64_t kBestRatio = uint64_t{1} << 15U;
  if (compressed.size / kBestRatio > compressed.stream.size())
    return std::nullopt;
  if (compressed.method == ELFCOMPRESS_ZLIB)
    return Inflate(compressed.stream, compressed.size);
  if (compressed.method != kElfZstd) return std::nullopt;
  HeapBlock bytes;
  bytes.Resize(compressed.size);
  const size_t result =
      ZSTD_decompress(bytes.data(), compressed.size, compressed.stream.data(),
                      compressed.stream.size());
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
    throw std::bad_alloc();
  if (result != compressed.size) return std::nullopt;
  return bytes;
}

}  // namespace

absl::Status CheckElfutilsHadMemory() {
  return errno == ENOMEM ? OutOfMemoryError() : absl::OkStatus();
}

bool ReplaceContents(Elf* elf, size_t section, std::string_view bytes) {
  Elf_Scn* const handle = elf_getscn(elf, section);
  // Which of the two libdw asks for depends on its release.
  for (Elf_Data* data :
       {elf_rawdata(handle, nullptr), elf_getdata(handle, nullptr)}) {
    if (data == nullptr) return false;
    data->d_buf = const_cast<char*>(bytes.data());
    data->d_size = bytes.size();
    data->d_type = ELF_T_BYTE;
  }
  return true;
}

absl::StatusOr<std::unique_ptr<ElfFile>> ElfFile::Open(
    const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    return error ? FileError(path, error.value())
                 : InvalidArgument(PrintablePath(path),
                                   ": a binary must be a regular file");
  }
  ASSIGN_OR_RETURN(InputPtr input, Input::Open(path, /*decompress=*/false));
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError(path, errno);
  std::unique_ptr<ElfFile> file(
      new ElfFile(path, std::move(input), descriptor));
  elf_version(EV_CURRENT);
  NoteReadOfBinary();
  errno = 0;
  file->elf_ = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  absl::Status status = file->ReadHeaders();
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  RETURN_IF_ERROR(status);
  return file;
}

ElfFile::~ElfFile() {
  elf_end(elf_);
  if (descriptor_ >= 0) close(descriptor_);
}

std::filesystem::path ElfFile::Folder() const {
  std::error_code error;
  return std::filesystem::canonical(path_, error).parent_path();
}

absl::Status ElfFile::CloseDescriptor() {
  if (elf_cntl(elf_, ELF_C_FDREAD) != 0) return LastError();
  close(std::exchange(descriptor_, -1));
  return absl::OkStatus();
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
  auto known = decompressed_.find(section.index);
  if (known == decompressed_.end()) {
    const Elf_Data* const data =
        elf_getdata(elf_getscn(elf_, section.index), nullptr);
    if (data == nullptr) return LastError();
    if (data->d_buf == nullptr) return std::string_view();
    const std::string_view stored(static_cast<const char*>(data->d_buf),
                                  data->d_size);
    const std::optional<CompressedSection> compressed =
        FindCompressed(elf_, section, stored);
    if (!compressed) return stored;
    std::optional<HeapBlock> bytes = Decompress(*compressed);
    if (!bytes) {
      return DataLoss(name(), ": its compressed section ",
                      Printable(section.name), " is damaged");
    }
    known = decompressed_.emplace(section.index, *std::move(bytes)).first;
  }
  return std::string_view(known->second.data(), known->second.size());
}

absl::StatusOr<std::string_view> ElfFile::DebugSection(
    std::string_view name) const {
  const Section* section = Find(name);
  if (section == nullptr) section = Find(Cat(".z", name.substr(1)));
  return section == nullptr ? std::string_view() : Contents(*section);
}

absl::Status ElfFile::DecompressDebugSections(Elf* elf) const {
  for (const Section& section : sections_) {
    if (!section.name.starts_with(".debug_") || section.type == SHT_NOBITS)
      continue;
    Elf_Scn* const handle = elf_getscn(elf, section.index);
    GElf_Shdr header;
    if (gelf_getshdr(handle, &header) == nullptr) return LastError();
    if ((header.sh_flags & SHF_COMPRESSED) == 0) continue;
    ASSIGN_OR_RETURN(const std::string_view bytes, Contents(section));
    header.sh_flags &= ~uint64_t{SHF_COMPRESSED};
    if (!ReplaceContents(elf, section.index, bytes) ||
        gelf_update_shdr(handle, &header) == 0)
      return LastError();
  }
  return absl::OkStatus();
}

absl::StatusOr<Elf*> ElfFile::OpenWritableCopy() const {
  Elf* const copy = elf_begin(descriptor_, ELF_C_READ_MMAP_PRIVATE, nullptr);
  if (copy == nullptr) return LastError();
  return copy;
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
