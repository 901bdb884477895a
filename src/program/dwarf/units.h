#ifndef SLIMPROF_PROGRAM_DWARF_UNITS_H_
#define SLIMPROF_PROGRAM_DWARF_UNITS_H_

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "program/dwarf/dwarf_file.h"
#include "program/dwarf/line_header.h"
#include "program/dwarf/line_table.h"
#include "program/dwarf/range_reader.h"
#include "program/dwarf/split_units.h"
#include "program/image.h"

namespace slimprof::internal::program {

// The entries of a compilation unit, in whichever file they are.
struct UnitEntries {
  // Visits those address ranges of `entry` that are code of the image.
  absl::Status ForEachRange(Dwarf_Die& entry,
                            absl::FunctionRef<void(AddressRange)> visit) const;
  // Calls `visit` for each function that has code, or had until it was linked.
  absl::Status ForEachFunction(
      absl::FunctionRef<absl::Status(Dwarf_Die&)> visit);

  const Image* image;
  const DwarfFile* file;
  Dwarf_Die root;
  RangeReader ranges;
};

// The compilation units of an image. Opening them reads only their ranges.
class Units {
 public:
  using Id = uint32_t;

  // `image` must outlive the result.
  static absl::StatusOr<std::unique_ptr<Units>> Open(const Image& image);

  size_t size() const { return units_.size(); }
  // The unit with the code at `address`. If several claim it, the linker kept
  // the copy of the first.
  std::optional<Id> At(Address address) const;
  // How many units have a copy of the function that begins at `address`.
  size_t CopiesAt(Address address) const;

  bool IsSplit(Id id) const { return units_[id].is_split; }
  // Null for a split unit whose file is missing or unusable.
  absl::StatusOr<UnitEntries*> EntriesOf(Id id);
  const SplitUnits& split() const { return split_; }
  // Reads a unit's line table, which is not cached here.
  absl::StatusOr<LineTable> ReadLines(Id id);
  // The file that declares `entry`. Fields that are not known are empty.
  absl::StatusOr<FileEntry> FileOf(const Dwarf_Die& entry);
  // For loops over all units. Reading one brings many neighbouring pages into
  // memory, so this releases the image's pages after every few.
  void ReleasePagesAfter(Id id) const {
    constexpr Id kUnitsPerRelease = 32;
    if ((id + 1) % kUnitsPerRelease == 0) image_.Release();
  }

 private:
  struct Unit {
    Dwarf_Die root;  // The skeleton, of a split unit.
    bool is_split;
    bool has_been_opened = false;
    std::unique_ptr<UnitEntries> entries = nullptr;
  };

  explicit Units(const Image& image) : image_(image), split_(image) {}
  absl::Status OpenFiles();
  absl::Status IndexAddresses();
  UnitEntries InBinary(Dwarf_Die& root) const;
  Region lines() const {
    return {file_->sections().line, image_.debug_file().name()};
  }

  const Image& image_;
  std::unique_ptr<ElfFile> supplement_file_;
  std::unique_ptr<DwarfFile> supplement_;
  std::unique_ptr<DwarfFile> file_;
  SplitUnits split_;
  std::vector<Unit> units_;
  // The start of each range of addresses, and its unit if it has one.
  std::vector<std::pair<Address, std::optional<Id>>> owners_;
  // The ranges that an earlier unit also claims.
  std::vector<AddressRange> shared_ranges_;
  HashMap<const Dwarf_CU*, Id> skeletons_;           // By split unit.
  HashMap<uint64_t, std::vector<FileEntry>> files_;  // By line table.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_UNITS_H_
