#include "program/dwarf/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <span>
#include <utility>

#include "program/dwarf/line_header.h"

namespace slimprof::internal::program {
namespace {

// The state machine of a line program.
struct Registers {
  uint64_t address = 0;
  uint32_t line = 1;
  uint32_t discriminator = 0;
  uint32_t file = 1;
  bool is_statement = true;  // Every compiler sets default_is_stmt.
};

enum class Step : uint8_t { kNothing, kRow, kEnd };

Step RunExtended(Cursor& in, Registers& state) {
  const std::string_view bytes = in.Take(in.Uleb(kLineTable), kLineTable);
  Cursor operands({bytes});
  switch (operands.U8(kLineTable)) {
    case DW_LNE_end_sequence:
      return Step::kEnd;
    case DW_LNE_set_address:
      state.address = operands.left() == 8 ? operands.U64(kLineTable)
                                           : operands.U32(kLineTable);
      break;
    case DW_LNE_set_discriminator:
      state.discriminator = static_cast<uint32_t>(operands.Uleb(kLineTable));
      break;
    default:
      break;
  }
  return Step::kNothing;
}

Step RunOpcode(Cursor& in, const LineHeader& header, Registers& state) {
  const uint8_t opcode = in.U8(kLineTable);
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
      advance(in.Uleb(kLineTable));
      break;
    case DW_LNS_advance_line:
      state.line += static_cast<uint32_t>(in.Sleb(kLineTable));
      break;
    case DW_LNS_set_file:
      state.file = static_cast<uint32_t>(in.Uleb(kLineTable));
      break;
    case DW_LNS_negate_stmt:
      state.is_statement = !state.is_statement;
      break;
    case DW_LNS_const_add_pc:
      advance((255 - header.opcode_base) / header.line_range);
      break;
    case DW_LNS_fixed_advance_pc:
      state.address += in.U16(kLineTable);
      break;
    default:
      for (auto left = static_cast<uint8_t>(header.operand_counts[opcode - 1]);
           left > 0; --left)
        in.Uleb(kLineTable);
  }
  return Step::kNothing;
}

}  // namespace

absl::StatusOr<LineTable> LineTable::Read(const Region& section,
                                          uint64_t offset, const Image& image) {
  Cursor front(section, std::min(offset, section.bytes.size()),
               section.bytes.size());
  const LineHeader header = ReadLineHeader(front);
  if (!front.ok()) return front.status(".debug_line");
  Cursor in(section, header.program_begin, header.program_end);
  LineTable table;
  Registers state;
  size_t first_row = 0;
  Registers first;
  while (!in.at_end()) {
    const Step step = RunOpcode(in, header, state);
    if (step == Step::kRow) {
      if (table.rows_.size() == first_row) first = state;
      table.rows_.push_back({image.ToAddress(state.address),
                             state.line & INT32_MAX, state.is_statement,
                             state.discriminator});
      state.discriminator = 0;
    } else if (step == Step::kEnd) {
      const auto range = image.ToRange(first.address, state.address);
      if (range && table.rows_.size() > first_row) {
        table.sequences_.push_back(
            {*range, static_cast<uint32_t>(first_row),
             static_cast<uint32_t>(table.rows_.size() - first_row),
             first.file});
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

std::vector<LineTable::Sequence>::const_iterator LineTable::SequenceAfter(
    Address address) const {
  return std::ranges::upper_bound(
      sequences_, address, {}, [](const Sequence& s) { return s.range.begin; });
}

const LineTable::Sequence* LineTable::SequenceOf(Address address,
                                                 uint32_t preferred) const {
  const auto holds = [address](const Sequence& sequence) {
    return address >= sequence.range.begin && address < sequence.range.end;
  };
  if (preferred != kAnySequence && holds(sequences_[preferred]))
    return &sequences_[preferred];
  const auto after = SequenceAfter(address);
  return after != sequences_.begin() && holds(after[-1]) ? &after[-1] : nullptr;
}

uint32_t LineTable::ChooseSequence(Address address, uint32_t file,
                                   uint32_t line) const {
  const Sequence* const last = SequenceOf(address, kAnySequence);
  if (last == nullptr) return kAnySequence;
  const auto alike =
      std::ranges::equal_range(sequences_, last->range.begin, {},
                               [](const Sequence& s) { return s.range.begin; });
  if (alike.size() == 1) return kAnySequence;
  // A function's first row is on its declaration, or soon after.
  const auto best =
      std::ranges::min_element(alike, {}, [&](const Sequence& sequence) {
        return std::pair(sequence.first_file != file,
                         rows_[sequence.first_row].line - line);
      });
  return static_cast<uint32_t>(best - sequences_.begin());
}

std::vector<Address> LineTable::SequenceStarts() const {
  std::vector<Address> starts;
  starts.reserve(sequences_.size());
  for (const Sequence& sequence : sequences_)
    starts.push_back(sequence.range.begin);
  return starts;
}

LineTable::Row LineTable::Find(Address address, uint32_t preferred) const {
  const Sequence* const sequence = SequenceOf(address, preferred);
  if (sequence == nullptr) return {};
  return std::ranges::upper_bound(RowsOf(*sequence).subspan(1), address, {},
                                  &Row::address)[-1];
}

std::span<const LineTable::Row> LineTable::FindAll(Address address,
                                                   uint32_t preferred) const {
  const Sequence* const sequence = SequenceOf(address, preferred);
  if (sequence == nullptr) return {};
  return std::ranges::equal_range(
      RowsOf(*sequence), Find(address, preferred).address, {}, &Row::address);
}

Address LineTable::After(Address address, uint32_t preferred) const {
  const Sequence* const sequence = SequenceOf(address, preferred);
  if (sequence == nullptr) {
    const auto after = SequenceAfter(address);
    return after == sequences_.end() ? kOutside : after->range.begin;
  }
  const auto rows = RowsOf(*sequence);
  const auto next = std::ranges::upper_bound(rows, address, {}, &Row::address);
  return next == rows.end() ? sequence->range.end : next->address;
}

}  // namespace slimprof::internal::program
