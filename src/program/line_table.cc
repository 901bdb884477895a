#include "program/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <span>

namespace slimprof::internal::program {
namespace {

constexpr const char* kWhat = "a line table";

struct Header {
  uint8_t instruction_size;
  int8_t line_base;
  uint8_t line_range;
  uint8_t opcode_base;
  std::string_view operand_counts;
  size_t program_begin;
  size_t program_end;
};

// The names of files are not needed, and are skipped.
Header ReadHeader(Cursor& in) {
  const size_t start = in.position();
  uint64_t length = in.U32(kWhat);
  const bool wide = length == 0xffffffff;
  if (wide) length = in.U64(kWhat);
  Header header{};
  header.program_end =
      in.position() +
      in.CheckCount(start, "the size of a line table", length, 1);
  const uint16_t version = in.U16(kWhat);
  if (version >= 5) in.U16(kWhat);
  length = wide ? in.U64(kWhat) : in.U32(kWhat);
  header.program_begin =
      in.position() + in.CheckCount(start, "the size of a header", length, 1);
  header.instruction_size = in.U8(kWhat);
  in.Take(version >= 4 ? 2 : 1, kWhat);
  header.line_base = static_cast<int8_t>(in.U8(kWhat));
  header.line_range = in.U8(kWhat);
  header.opcode_base = in.U8(kWhat);
  header.operand_counts = in.Take(std::max(header.opcode_base - 1, 0), kWhat);
  if (version < 2 || version > 5 || header.line_range == 0 ||
      header.opcode_base == 0 || header.program_begin > header.program_end)
    in.Fail(start, "the header of a line table is damaged");
  return header;
}

struct Registers {
  uint64_t address = 0;
  uint32_t line = 1;
  uint32_t discriminator = 0;
};

enum class Step : uint8_t { kNothing, kRow, kEnd };

Step RunExtended(Cursor& in, Registers& state) {
  const std::string_view bytes = in.Take(in.Uleb(kWhat), kWhat);
  Cursor operands({bytes});
  switch (operands.U8(kWhat)) {
    case DW_LNE_end_sequence:
      return Step::kEnd;
    case DW_LNE_set_address:
      state.address =
          operands.left() == 8 ? operands.U64(kWhat) : operands.U32(kWhat);
      break;
    case DW_LNE_set_discriminator:
      state.discriminator = static_cast<uint32_t>(operands.Uleb(kWhat));
      break;
    default:
      break;
  }
  return Step::kNothing;
}

Step RunOpcode(Cursor& in, const Header& header, Registers& state) {
  const uint8_t opcode = in.U8(kWhat);
  const auto advance = [&](uint64_t steps) {
    state.address += steps * header.instruction_size;
  };
  if (opcode >= header.opcode_base) {
    const int special = opcode - header.opcode_base;
    advance(special / header.line_range);
    state.line += header.line_base + (special % header.line_range);
    return Step::kRow;
  }
  switch (opcode) {
    case 0:
      return RunExtended(in, state);
    case DW_LNS_copy:
      return Step::kRow;
    case DW_LNS_advance_pc:
      advance(in.Uleb(kWhat));
      break;
    case DW_LNS_advance_line:
      state.line += static_cast<uint32_t>(in.Sleb(kWhat));
      break;
    case DW_LNS_const_add_pc:
      advance((255 - header.opcode_base) / header.line_range);
      break;
    case DW_LNS_fixed_advance_pc:
      state.address += in.U16(kWhat);
      break;
    default:
      for (auto left = static_cast<uint8_t>(header.operand_counts[opcode - 1]);
           left > 0; --left)
        in.Uleb(kWhat);
  }
  return Step::kNothing;
}

}  // namespace

absl::StatusOr<LineTable> LineTable::Read(const Region& section,
                                          uint64_t offset, const Image& image) {
  Cursor front(section, std::min(offset, section.bytes.size()),
               section.bytes.size());
  const Header header = ReadHeader(front);
  if (!front.ok()) return front.status(".debug_line");
  Cursor in(section, header.program_begin, header.program_end);
  LineTable table;
  Registers state;
  size_t first_row = 0;
  uint64_t first_address = 0;
  while (!in.at_end()) {
    const Step step = RunOpcode(in, header, state);
    if (step == Step::kRow) {
      if (table.rows_.size() == first_row) first_address = state.address;
      table.rows_.push_back(
          {image.ToAddress(state.address), state.line, state.discriminator});
      state.discriminator = 0;
    } else if (step == Step::kEnd) {
      const auto range = image.ToRange(first_address, state.address);
      if (range && table.rows_.size() > first_row) {
        table.sequences_.push_back(
            {*range, static_cast<uint32_t>(first_row),
             static_cast<uint32_t>(table.rows_.size() - first_row)});
        first_row = table.rows_.size();
      }
      table.rows_.resize(first_row);
      state = {};
    }
  }
  if (!in.ok()) return in.status(".debug_line");
  table.rows_.shrink_to_fit();
  std::ranges::stable_sort(table.sequences_, {},
                           [](const Sequence& s) { return s.range.begin; });
  return table;
}

LineTable::Row LineTable::Find(Address address) const {
  const auto after = std::ranges::upper_bound(
      sequences_, address, {}, [](const Sequence& s) { return s.range.begin; });
  if (after == sequences_.begin() || address >= after[-1].range.end) return {};
  const auto rows =
      std::span(rows_).subspan(after[-1].first_row, after[-1].row_count);
  return std::ranges::upper_bound(rows.subspan(1), address, {},
                                  &Row::address)[-1];
}

}  // namespace slimprof::internal::program
