#ifndef SLIMPROF_PROGRAM_DWARF_RANGE_READER_H_
#define SLIMPROF_PROGRAM_DWARF_RANGE_READER_H_

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "program/dwarf/dwarf_file.h"

namespace slimprof::internal::program {

// Reads the addresses of the entries of one unit. libdw can do that for a split
// unit only if it has found that unit itself.
class RangeReader {
 public:
  using Visit = absl::FunctionRef<void(uint64_t begin, uint64_t end)>;

  RangeReader(Dwarf_Die& root, const DwarfSections& sections);
  // The reader for the split unit whose skeleton is `root`.
  RangeReader ForSplit(Dwarf_Die& root, const DwarfSections& split) const;

  // Visits the address ranges of `entry`. Returns false if they are damaged.
  bool ForEach(Dwarf_Die& entry, Visit visit) const;

 private:
  class Values;

  // The address or section offset in `attribute`, or nullopt for another form.
  std::optional<uint64_t> ValueOf(const Dwarf_Attribute& attribute) const;
  uint64_t ValueOrZero(Dwarf_Die& entry, unsigned name) const;
  bool ReadList(uint64_t offset, Visit visit) const;
  bool ReadOldList(uint64_t offset, Visit visit) const;

  std::string_view info_;
  std::string_view addresses_;  // .debug_addr, from the unit's base on.
  std::string_view lists_;
  uint64_t first_list_ = 0;  // Where the offsets of the unit's lists are.
  uint64_t base_ = 0;
  uint16_t version_ = 0;
  uint8_t address_size_ = 8;
  uint8_t offset_size_ = 4;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_RANGE_READER_H_
