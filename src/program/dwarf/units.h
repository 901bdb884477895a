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
#include "program/dwarf/line_table.h"
#include "program/dwarf/range_reader.h"
#include "program/dwarf/split_units.h"
#include "program/image.h"

namespace slimprof::internal::program {

// The entries of a compilation unit, in whichever file they are.
struct UnitEntries {
  // Those that are code of the image.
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
  // Of several that claim it, the first: the linker kept that one's copy.
  std::optional<Id> At(Address address) const;
  // How many have a copy of the function that begins there.
  size_t CopiesAt(Address address) const;

  bool IsSplit(Id id) const { return units_[id].is_split; }
  // Null if it is split, and its file is missing or unusable.
  absl::StatusOr<UnitEntries*> EntriesOf(Id id);
  const SplitUnits& split() const { return split_; }
  // It is read anew each time.
  absl::StatusOr<LineTable> ReadLines(Id id);
  // The file of an entry. Its parts are empty if they are not known.
  struct Source {
    LineTable::File file;
    std::string directory;  // Where the compiler ran.
  };
  absl::StatusOr<Source> SourceOf(const Dwarf_Die& entry);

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
  // Each range of addresses, from its start on, and its unit if it has one.
  std::vector<std::pair<Address, std::optional<Id>>> owners_;
  std::vector<AddressRange> shared_ranges_;  // Of units that do not own them.
  HashMap<const Dwarf_CU*, Id> skeletons_;   // By split unit.
  HashMap<uint64_t, std::vector<LineTable::File>> files_;  // By line table.
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_UNITS_H_
