#include "program/dwarf/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

namespace slimprof::internal::program {
namespace {

constexpr const char* kWhat = "a line table";

struct Header {
  uint16_t version;
  bool wide;
  uint8_t instruction_size;
  int8_t line_base;
  uint8_t line_range;
  uint8_t opcode_base;
  std::string_view operand_counts;
  size_t program_begin;
  size_t program_end;
};

// Stops before the names of directories and files.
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
  header.version = version;
  header.wide = wide;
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

struct PathEntry {
  std::string_view path = {};
  uint64_t directory = 0;
  std::string_view md5 = {};
};

// Reads the directories, and then the files.
class PathLists {
 public:
  PathLists(Cursor& in, const Header& header, const ElfFile& file)
      : in_(in), header_(header), file_(file) {}

  std::vector<PathEntry> Next(bool of_files) {
    if (header_.version >= 5) return NextDescribed();
    // These count from 1, and end with an empty name.
    std::vector<PathEntry> entries(1);
    for (std::string_view path; !(path = in_.String(kWhat)).empty();) {
      entries.push_back({path, of_files ? in_.Uleb(kWhat) : 0});
      for (int i = 0; of_files && i < 2; ++i) in_.Uleb(kWhat);
    }
    return entries;
  }

 private:
  std::vector<PathEntry> NextDescribed() {
    std::vector<std::pair<uint64_t, uint64_t>> fields(in_.U8(kWhat));
    for (auto& [meaning, form] : fields) {
      meaning = in_.Uleb(kWhat);
      form = in_.Uleb(kWhat);
    }
    std::vector<PathEntry> entries(in_.UlebCount("the number of paths", 1));
    for (PathEntry& entry : entries) {
      for (const auto& [meaning, form] : fields) {
        const PathEntry value = ReadValue(form);
        if (meaning == DW_LNCT_path) entry.path = value.path;
        if (meaning == DW_LNCT_MD5) entry.md5 = value.path;
        if (meaning == DW_LNCT_directory_index)
          entry.directory = value.directory;
      }
    }
    return entries;
  }

  // A text, or a number.
  PathEntry ReadValue(uint64_t form) {
    switch (form) {
      case DW_FORM_string:
        return {in_.String(kWhat)};
      case DW_FORM_line_strp:
        return {StringIn(".debug_line_str")};
      case DW_FORM_strp:
        return {StringIn(".debug_str")};
      case DW_FORM_udata:
        return {.directory = in_.Uleb(kWhat)};
      case DW_FORM_data1:
        return {.directory = in_.U8(kWhat)};
      case DW_FORM_data2:
        return {.directory = in_.U16(kWhat)};
      case DW_FORM_data4:
        return {.directory = in_.U32(kWhat)};
      case DW_FORM_data8:
        return {.directory = in_.U64(kWhat)};
      case DW_FORM_data16:
        return {in_.Take(16, kWhat)};
      case DW_FORM_block:
        return {in_.Take(in_.Uleb(kWhat), kWhat)};
      default:
        in_.Fail(in_.position(), "a path has an unknown form");
        return {};
    }
  }

  std::string_view StringIn(std::string_view name) {
    const uint64_t offset = header_.wide ? in_.U64(kWhat) : in_.U32(kWhat);
    const Section* const section = file_.Find(name);
    std::string_view bytes =
        section == nullptr ? "" : file_.Contents(*section).value_or("");
    bytes.remove_prefix(std::min(offset, bytes.size()));
    return bytes.substr(0, bytes.find('\0'));
  }

  Cursor& in_;
  const Header& header_;
  const ElfFile& file_;
};

struct Registers {
  uint64_t address = 0;
  uint32_t line = 1;
  uint32_t discriminator = 0;
  uint32_t file = 1;
  bool is_statement = true;  // As every compiler begins.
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
    case DW_LNS_set_file:
      state.file = static_cast<uint32_t>(in.Uleb(kWhat));
      break;
    case DW_LNS_negate_stmt:
      state.is_statement = !state.is_statement;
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

absl::StatusOr<std::vector<LineTable::File>> LineTable::ReadFiles(
    const Region& section, uint64_t offset, const ElfFile& file) {
  Cursor in(section, std::min(offset, section.bytes.size()),
            section.bytes.size());
  const Header header = ReadHeader(in);
  PathLists lists(in, header, file);
  const std::vector<PathEntry> directories = lists.Next(/*of_files=*/false);
  const std::vector<PathEntry> files = lists.Next(/*of_files=*/true);
  if (!in.ok()) return in.status(".debug_line");
  std::vector<File> found;
  for (const auto& [path, directory, md5] : files) {
    // The first directory is where the compiler ran.
    const bool is_here = directory == 0 || directory >= directories.size();
    // An assembler writes zeros for a file whose sum it was not told.
    const bool has_sum = md5.size() == 16 &&
                         md5.find_first_not_of('\0') != std::string_view::npos;
    found.push_back(
        {std::filesystem::path(is_here ? "" : directories[directory].path) /
             path,
         std::string(has_sum ? md5 : "")});
  }
  return found;
}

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
                                                 uint32_t chosen) const {
  const auto holds = [address](const Sequence& sequence) {
    return address >= sequence.range.begin && address < sequence.range.end;
  };
  if (chosen != kAnySequence && holds(sequences_[chosen]))
    return &sequences_[chosen];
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

LineTable::Row LineTable::Find(Address address, uint32_t chosen) const {
  const Sequence* const sequence = SequenceOf(address, chosen);
  if (sequence == nullptr) return {};
  return std::ranges::upper_bound(RowsOf(*sequence).subspan(1), address, {},
                                  &Row::address)[-1];
}

std::span<const LineTable::Row> LineTable::FindAll(Address address,
                                                   uint32_t chosen) const {
  const Sequence* const sequence = SequenceOf(address, chosen);
  if (sequence == nullptr) return {};
  return std::ranges::equal_range(
      RowsOf(*sequence), Find(address, chosen).address, {}, &Row::address);
}

Address LineTable::After(Address address, uint32_t chosen) const {
  const Sequence* const sequence = SequenceOf(address, chosen);
  if (sequence == nullptr) {
    const auto after = SequenceAfter(address);
    return after == sequences_.end() ? kOutside : after->range.begin;
  }
  const auto rows = RowsOf(*sequence);
  const auto next = std::ranges::upper_bound(rows, address, {}, &Row::address);
  return next == rows.end() ? sequence->range.end : next->address;
}

}  // namespace slimprof::internal::program
