#include "program/image.h"

#include <elf.h>
#include <libelf.h>

#include <algorithm>
#include <cstring>

#include "base/bytes.h"
#include "base/counts.h"
#include "base/errors.h"

namespace slimprof::internal::program {
namespace {

constexpr uint64_t kPageMask = 4095;

}  // namespace

absl::StatusOr<std::unique_ptr<Image>> Image::Open(const std::string& path,
                                                   const DebugSearch& search,
                                                   bool for_decoding) {
  std::unique_ptr<Image> image(new Image(search, for_decoding));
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
  uint64_t keys_begin = 0;
  uint64_t keys_end = 0;
  const auto add = [&](const ElfSymbol& symbol) {
    if (symbol.section > file.sections().size()) return;
    const Section& section = file.sections()[symbol.section - 1];
    if ((section.flags & SHF_EXECINSTR) == 0) {
      flow_sensitive_ |=
          symbol.size == 1 &&
          std::strcmp(symbol.name, "__llvm_fs_discriminator__") == 0;
      if (symbol.size != 0) return;
      if (std::strcmp(symbol.name, "__start___jump_table") == 0)
        keys_begin = symbol.address;
      if (std::strcmp(symbol.name, "__stop___jump_table") == 0)
        keys_end = symbol.address;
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
  return for_decoding_ && keys_begin < keys_end
             ? ReadStaticKeys(keys_begin, keys_end)
             : absl::OkStatus();
}

// Each entry of the kernel's jump table begins with the distance from itself to
// its instruction.
absl::Status Image::ReadStaticKeys(uint64_t begin, uint64_t end) {
  constexpr uint64_t kEntrySize = 16;
  for (const Section& section : file_->sections()) {
    if ((section.flags & SHF_ALLOC) == 0 || section.type == SHT_NOBITS ||
        begin - section.address >= section.size)
      continue;
    ASSIGN_OR_RETURN(std::string_view table, file_->Contents(section));
    table = table.substr(
        std::min<uint64_t>(begin - section.address, table.size()), end - begin);
    for (uint64_t at = 0; at + kEntrySize <= table.size(); at += kEntrySize)
      static_keys_.push_back(ToAddress(begin + at + Load<int32_t>(&table[at])));
  }
  std::ranges::sort(static_keys_);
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

std::vector<uint64_t> Image::BiasesOf(uint64_t begin, uint64_t size,
                                      uint64_t offset, bool executable) const {
  // A program without -pie lies where it was linked, even if a tool such as
  // patchelf has since moved its segments within the file.
  const bool is_fixed = file_->type() == ET_EXEC;
  const uint64_t first = is_fixed ? begin : offset;
  const WideSum end = WideSum{first} + size;
  std::vector<uint64_t> whole;
  std::vector<uint64_t> partial;
  for (const Segment& segment : file_->segments()) {
    const uint64_t start = is_fixed ? segment.address : segment.offset;
    const WideSum stop = WideSum{start} + segment.file_size;
    if (segment.executable != executable || first >= stop || end <= start)
      continue;
    if (is_fixed) return {0};
    const uint64_t bias = segment.address - segment.offset + offset - begin;
    if (first <= start && end >= stop) {
      whole.push_back(bias);
    } else {
      partial.insert(
          (start & ~kPageMask) == first ? partial.begin() : partial.end(),
          bias);
    }
  }
  whole.insert(whole.end(), partial.begin(), partial.end());
  return whole;
}

void Image::Release() const {
  file_->Release();
  if (debug_ != nullptr) debug_->Release();
}

}  // namespace slimprof::internal::program
