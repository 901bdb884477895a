#ifndef SLIMPROF_PROGRAM_LINE_TABLE_H_
#define SLIMPROF_PROGRAM_LINE_TABLE_H_

#include <cstdint>
#include <span>
#include <string>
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
    uint32_t line = 0;
    uint32_t discriminator = 0;
  };

  struct File {
    std::string path = {};  // May be relative to where the compiler ran.
    std::string md5 = {};   // Of its contents: 16 bytes, or none.
  };

  // Of the table at `offset` in .debug_line.
  static absl::StatusOr<LineTable> Read(const Region& section, uint64_t offset,
                                        const Image& image);

  // One of that table's files. Empty if there is no such file. libdw gives none
  // for a table with a discriminator of over 24 bits, as those of probes are.
  static absl::StatusOr<File> ReadFile(const Region& section, uint64_t offset,
                                       const ElfFile& file, uint64_t number);

  // The last row at or before `address` in its sequence, or else line 0.
  Row Find(Address address) const;
  // The next address at which Find() may give another row, or else kOutside.
  Address After(Address address) const;

 private:
  struct Sequence {
    AddressRange range;
    uint32_t first_row;
    uint32_t row_count;
  };

  // The first that begins after `address`.
  std::vector<Sequence>::const_iterator SequenceAfter(Address address) const;
  std::span<const Row> RowsOf(const Sequence& sequence) const {
    return std::span(rows_).subspan(sequence.first_row, sequence.row_count);
  }

  std::vector<Sequence> sequences_;  // By address.
  std::vector<Row> rows_;
};

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_LINE_TABLE_H_
