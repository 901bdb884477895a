#ifndef SLIMPROF_PROGRAM_DWARF_LINE_TABLE_H_
#define SLIMPROF_PROGRAM_DWARF_LINE_TABLE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "file/cursor.h"
#include "program/image.h"

namespace slimprof::internal::program {

// The lines of one compilation unit.
//
// libdw sorts all the rows of a unit together. Those of functions that the
// linker has discarded begin at 0, and would then lie among the rows of real
// code.
class LineTable {
 public:
  struct Row {
    Address address = 0;
    uint32_t line : 31 = 0;
    bool is_statement : 1 = false;  // DWARF's is_stmt.
    uint32_t discriminator = 0;
  };

  // Reads the table at `offset` in .debug_line.
  static absl::StatusOr<LineTable> Read(const Region& section, uint64_t offset,
                                        const Image& image);

  // Where a linker has folded functions into one, each keeps its sequence of
  // rows. Returns the sequence of the function that is declared in file number
  // `file` on `line`, or kAnySequence if there is only one.
  uint32_t ChooseSequence(Address address, uint32_t file, uint32_t line) const;
  static constexpr uint32_t kAnySequence = UINT32_MAX;
  // The first address of each sequence, in ascending order.
  std::vector<Address> SequenceStarts() const;

  // The last row at or before `address` in its sequence, or else line 0.
  Row Find(Address address, uint32_t preferred = kAnySequence) const;
  // All the rows of the address that Find() gives. The last describes the code.
  std::span<const Row> FindAll(Address address,
                               uint32_t preferred = kAnySequence) const;
  // The next address at which Find() may give another row, or else kOutside.
  Address After(Address address, uint32_t preferred = kAnySequence) const;

 private:
  struct Sequence {
    AddressRange range;
    uint32_t first_row;
    uint32_t row_count;
    uint32_t first_file;
  };

  // The first sequence that begins after `address`.
  std::vector<Sequence>::const_iterator SequenceAfter(Address address) const;
  // The sequence that holds `address`, or null.
  const Sequence* SequenceOf(Address address, uint32_t preferred) const;
  std::span<const Row> RowsOf(const Sequence& sequence) const {
    return std::span(rows_).subspan(sequence.first_row, sequence.row_count);
  }

  std::vector<Sequence> sequences_;  // By address.
  std::vector<Row> rows_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_LINE_TABLE_H_
