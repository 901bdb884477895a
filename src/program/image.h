#ifndef SLIMPROF_PROGRAM_IMAGE_H_
#define SLIMPROF_PROGRAM_IMAGE_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "program/debug_files.h"
#include "program/elf_file.h"

namespace slimprof::internal::program {

// A place in the code, counted from Image::base().
using Address = uint32_t;
inline constexpr Address kOutside = 0xffffffff;

struct AddressRange {
  Address begin;
  Address end;
};

struct CodeSymbol {
  Address address;
  uint32_t size;  // 0 unless it is a function.
  const char* name;
  bool is_local;
};

struct CodeSection {
  AddressRange range;
  std::string_view bytes;
};

// A program, shared library or kernel, with the file that has its debug
// information.
class Image {
 public:
  // Without `for_decoding`, the file may be for any little-endian processor,
  // have only dynamic symbols, or be a debug file. Its sections then have no
  // bytes.
  static absl::StatusOr<std::unique_ptr<Image>> Open(const std::string& path,
                                                     const DebugSearch& search,
                                                     bool for_decoding = true);

  const ElfFile& file() const { return *file_; }
  // The file itself, unless there is a separate one.
  const ElfFile& debug_file() const {
    return debug_ != nullptr ? *debug_ : *file_;
  }
  const DebugSearch& search() const { return search_; }
  // Whichever of file() and debug_file() has `section`, preferring file().
  const ElfFile& FileWith(std::string_view section) const;

  // Where the first executable segment's first page is linked.
  uint64_t base() const { return base_; }
  Address size() const { return size_; }
  Address ToAddress(uint64_t linked) const {
    return linked - base_ < size_ ? static_cast<Address>(linked - base_)
                                  : kOutside;
  }
  // Converts link-time addresses. Returns nullopt for a range that is empty or
  // begins outside the code, as that of a discarded function does.
  std::optional<AddressRange> ToRange(uint64_t begin, uint64_t end) const;

  // Sections and symbols are sorted by address. The PLT does not count as code.
  std::span<const CodeSection> sections() const { return sections_; }
  std::span<const CodeSymbol> symbols() const { return symbols_; }
  std::span<const CodeSymbol> SymbolsIn(AddressRange range) const;
  // Whether its discriminators are flow-sensitive.
  bool flow_sensitive() const { return flow_sensitive_; }

  // Whether a kernel's table of static keys lists the instruction there.
  bool IsStaticKey(Address address) const {
    return std::ranges::binary_search(static_keys_, address);
  }

  // The possible biases of a mapping of the file, the likeliest first. A
  // run-time address plus the bias is the address at link time. There are
  // several if segments share a page of the file.
  std::vector<uint64_t> BiasesOf(uint64_t begin, uint64_t size, uint64_t offset,
                                 bool executable) const;
  // Lets the pages of both files leave resident memory.
  void Release() const;

 private:
  Image(DebugSearch search, bool for_decoding)
      : search_(std::move(search)), for_decoding_(for_decoding) {}
  absl::Status FindCode();
  absl::Status ReadSymbols();
  absl::Status ReadStaticKeys(uint64_t begin, uint64_t end);

  DebugSearch search_;
  bool for_decoding_;
  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_;
  uint64_t base_ = 0;
  Address size_ = 0;
  std::vector<CodeSection> sections_;
  std::vector<CodeSymbol> symbols_;
  std::vector<Address> static_keys_;
  bool flow_sensitive_ = false;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_IMAGE_H_
