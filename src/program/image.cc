#include "program/image.h"

#include <elf.h>
#include <elfutils/libdwelf.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "absl/strings/escaping.h"
#include "base/counts.h"
#include "base/errors.h"

namespace slimprof::internal::program {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kPageMask = 4095;

// Null if there is none.
absl::StatusOr<std::unique_ptr<ElfFile>> FindDebugFile(
    const ElfFile& file, const DebugSearch& search) {
  const std::string& id = file.build_id();
  if (!search.file.empty()) {
    ASSIGN_OR_RETURN(auto debug, ElfFile::Open(search.file));
    if (id.empty() || debug->build_id().empty() || debug->build_id() == id)
      return debug;
    return InvalidArgument(debug->name(), ": it has the build id ",
                           absl::BytesToHexString(debug->build_id()), ", but ",
                           file.name(), " has ", absl::BytesToHexString(id));
  }
  if (HasDwarf(file)) return nullptr;
  std::vector<fs::path> places;
  if (const std::string hex = absl::BytesToHexString(id); hex.size() > 2)
    places.emplace_back(Cat(search.directory, "/.build-id/", hex.substr(0, 2),
                            "/", hex.substr(2), ".debug"));
  GElf_Word checksum = 0;
  if (const char* link = dwelf_elf_gnu_debuglink(file.handle(), &checksum)) {
    std::error_code error;
    const fs::path folder = fs::canonical(file.path(), error).parent_path();
    const fs::path name = fs::path(link).filename();
    places.insert(places.end(),
                  {folder / name, folder / ".debug" / name,
                   search.directory / folder.relative_path() / name});
  }
  absl::Status unreadable;
  for (const fs::path& place : places) {
    if (std::error_code error; !fs::is_regular_file(place, error)) continue;
    absl::StatusOr<std::unique_ptr<ElfFile>> debug = ElfFile::Open(place);
    unreadable.Update(debug.status());
    if (debug.ok() && HasDwarf(**debug) &&
        (id.empty() ? (*debug)->Checksum() == checksum
                    : (*debug)->build_id() == id))
      return debug;
  }
  RETURN_IF_ERROR(unreadable);
  return nullptr;
}

}  // namespace

bool HasDwarf(const ElfFile& file) {
  return file.Find(".debug_info") != nullptr ||
         file.Find(".zdebug_info") != nullptr;
}

absl::StatusOr<std::unique_ptr<Image>> Image::Open(const std::string& path,
                                                   const DebugSearch& search,
                                                   bool for_decoding) {
  std::unique_ptr<Image> image(new Image(for_decoding));
  ASSIGN_OR_RETURN(image->file_, ElfFile::Open(path));
  const ElfFile& file = *image->file_;
  if (!for_decoding &&
      elf_getident(file.handle(), nullptr)[EI_DATA] != ELFDATA2LSB) {
    return absl::UnimplementedError(file.name() +
                                    ": big-endian binaries are not supported");
  }
  if (for_decoding && file.machine() != EM_X86_64 &&
      file.machine() != EM_AARCH64) {
    return absl::UnimplementedError(
        file.name() +
        ": only 64-bit binaries for x86-64 and AArch64 are supported");
  }
  if (file.type() != ET_EXEC && file.type() != ET_DYN) {
    return InvalidArgument(file.name(),
                           ": it is not linked; object files and kernel "
                           "modules are not supported");
  }
  RETURN_IF_ERROR(image->FindCode());
  ASSIGN_OR_RETURN(image->debug_, FindDebugFile(file, search));
  RETURN_IF_ERROR(image->ReadSymbols());
  image->Release();
  return image;
}

absl::Status Image::FindCode() {
  const auto first =
      std::ranges::find(file_->segments(), true, &Segment::executable);
  if (first == file_->segments().end())
    return InvalidArgument(file_->name(), ": it has no executable segment");
  base_ = first->address & ~kPageMask;
  for (const Section& section : file_->sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0 ||
        (for_decoding_ && section.type == SHT_NOBITS) ||
        section.name == ".plt" || section.address < base_)
      continue;
    std::string_view bytes;
    if (for_decoding_) {
      ASSIGN_OR_RETURN(bytes, file_->Contents(section));
    }
    const uint64_t size = for_decoding_ ? bytes.size() : section.size;
    constexpr uint64_t kMostBytes = uint64_t{0xf} << 28U;
    if (WideSum{section.address - base_} + size > kMostBytes)
      return OutOfRange(file_->name(),
                        ": its code spans more than the limit of ", kMostBytes,
                        " bytes");
    const auto begin = static_cast<Address>(section.address - base_);
    sections_.push_back({{begin, static_cast<Address>(begin + size)}, bytes});
    size_ = std::max(size_, sections_.back().range.end);
  }
  if (size_ == 0) {
    return InvalidArgument(
        file_->name(),
        ": it has no code; a debug file goes with --debug-binary");
  }
  std::ranges::sort(sections_, {}, [](const CodeSection& section) {
    return section.range.begin;
  });
  return absl::OkStatus();
}

const ElfFile& Image::FileWith(std::string_view section) const {
  return file_->Find(section) == nullptr &&
                 debug_file().Find(section) != nullptr
             ? debug_file()
             : *file_;
}

absl::Status Image::ReadSymbols() {
  const ElfFile& file = FileWith(".symtab");
  const auto add = [&](const ElfSymbol& symbol) {
    if (symbol.section > file.sections().size()) return;
    const Section& section = file.sections()[symbol.section - 1];
    if ((section.flags & SHF_EXECINSTR) == 0) {
      flow_sensitive_ |=
          symbol.size == 1 &&
          std::strcmp(symbol.name, "__llvm_fs_discriminator__") == 0;
    } else if (const Address address = ToAddress(symbol.address);
               address != kOutside && section.name != ".plt") {
      const uint64_t size =
          symbol.is_function ? std::min<uint64_t>(symbol.size, size_ - address)
                             : 0;
      symbols_.push_back(
          {address, static_cast<uint32_t>(size), symbol.name, symbol.is_local});
    }
  };
  RETURN_IF_ERROR(file.ForEachSymbol(add));
  if (symbols_.empty() && !for_decoding_)
    RETURN_IF_ERROR(file.ForEachSymbol(add, ElfFile::Symbols::kExported));
  if (symbols_.empty() && for_decoding_) {
    return FailedPrecondition(
        file_->name(),
        ": it is stripped, and has no debug information; give the "
        "unstripped binary, or its debug file with --debug-binary");
  }
  std::ranges::stable_sort(symbols_, {}, &CodeSymbol::address);
  return absl::OkStatus();
}

std::optional<AddressRange> Image::ToRange(uint64_t begin, uint64_t end) const {
  // A linker puts what it has discarded at 0, where the code of a binary
  // without a separate segment for its headers also seems to begin.
  if (begin <= 1 || begin >= end || ToAddress(begin) == kOutside)
    return std::nullopt;
  return AddressRange{ToAddress(begin), static_cast<Address>(std::min<uint64_t>(
                                            end - base_, size_))};
}

std::span<const CodeSymbol> Image::SymbolsIn(AddressRange range) const {
  return {
      std::ranges::lower_bound(symbols_, range.begin, {}, &CodeSymbol::address),
      std::ranges::lower_bound(symbols_, range.end, {}, &CodeSymbol::address)};
}

std::optional<uint64_t> Image::BiasOf(uint64_t begin, uint64_t size,
                                      uint64_t offset, bool executable) const {
  // Neighbouring segments may share a page of the file, so one that begins
  // where the mapping does wins.
  const Segment* best = nullptr;
  for (const Segment& segment : file_->segments()) {
    if (segment.executable != executable ||
        offset >= segment.offset + segment.file_size ||
        WideSum{offset} + size <= segment.offset)
      continue;
    if (best == nullptr || (segment.offset & ~kPageMask) == offset)
      best = &segment;
  }
  if (best == nullptr) return std::nullopt;
  return best->address - best->offset + offset - begin;
}

void Image::Release() const {
  file_->Release();
  if (debug_ != nullptr) debug_->Release();
}

}  // namespace slimprof::internal::program
