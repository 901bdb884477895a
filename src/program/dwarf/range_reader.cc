#include "program/dwarf/range_reader.h"

#include <dwarf.h>

#include <algorithm>
#include <cstring>

#include "file/cursor.h"
#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {
namespace {

std::string_view From(std::string_view bytes, uint64_t offset) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()));
}

}  // namespace

// A cursor for the values of a unit. Its failure sticks.
class RangeReader::Values {
 public:
  Values(const RangeReader& unit, std::string_view bytes)
      : unit_(unit), in_({bytes}) {}

  bool ok() const { return in_.ok(); }
  uint64_t Uleb() { return in_.Uleb("a number"); }
  uint64_t Fixed(size_t size) { return Number(in_.Take(size, "a number")); }
  uint64_t Direct() { return Fixed(unit_.address_size_); }
  uint64_t Indexed(uint64_t index) {
    const size_t size = unit_.address_size_;
    if (size != 0 && index < unit_.addresses_.size() / size)
      return Number(unit_.addresses_.substr(index * size, size));
    in_.Fail(0, "no such address");
    return 0;
  }

 private:
  static uint64_t Number(std::string_view bytes) {
    uint64_t number = 0;
    bytes.copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
  }

  const RangeReader& unit_;
  Cursor in_;
};

RangeReader::RangeReader(Dwarf_Die& root, const DwarfSections& sections)
    : info_(sections.info) {
  dwarf_cu_info(root.cu, &version_, nullptr, nullptr, nullptr, nullptr,
                &address_size_, &offset_size_);
  addresses_ = From(
      sections.addr,
      ValueOrZero(root, version_ >= 5 ? DW_AT_addr_base : DW_AT_GNU_addr_base));
  lists_ = version_ >= 5 ? sections.rnglists : sections.ranges;
  first_list_ = ValueOrZero(root, DW_AT_rnglists_base);
  base_ = ValueOrZero(root, DW_AT_low_pc);
}

RangeReader RangeReader::ForSplit(Dwarf_Die& root,
                                  const DwarfSections& split) const {
  RangeReader reader = *this;
  reader.info_ = split.info;
  if (version_ < 5) {
    reader.lists_ = From(lists_, ValueOrZero(root, DW_AT_GNU_ranges_base));
  } else if (!split.rnglists.empty()) {
    reader.lists_ = split.rnglists;
    reader.first_list_ = offset_size_ == 4 ? 12 : 20;  // After the header.
  }
  return reader;
}

std::optional<uint64_t> RangeReader::ValueOf(
    const Dwarf_Attribute& attribute) const {
  Values in(*this, From(info_, reinterpret_cast<uintptr_t>(attribute.valp) -
                                   reinterpret_cast<uintptr_t>(info_.data())));
  uint64_t value = 0;
  switch (attribute.form) {
    case DW_FORM_addr:
      value = in.Direct();
      break;
    case DW_FORM_addrx:
    case DW_FORM_GNU_addr_index:
      value = in.Indexed(in.Uleb());
      break;
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
      value = in.Indexed(in.Fixed(attribute.form - DW_FORM_addrx1 + 1));
      break;
    case DW_FORM_sec_offset:
      value = in.Fixed(offset_size_);
      break;
    case DW_FORM_rnglistx: {
      Values table(*this,
                   From(From(lists_, first_list_), in.Uleb() * offset_size_));
      value = first_list_ + table.Fixed(offset_size_);
      if (!table.ok()) return std::nullopt;
      break;
    }
    case DW_FORM_data4:  // Offsets before DWARF 4.
    case DW_FORM_data8:
      value = in.Fixed(attribute.form == DW_FORM_data4 ? 4 : 8);
      break;
    default:
      return std::nullopt;
  }
  return in.ok() ? std::optional(value) : std::nullopt;
}

uint64_t RangeReader::ValueOrZero(Dwarf_Die& entry, unsigned name) const {
  Dwarf_Attribute attribute;
  return dwarf_attr(&entry, name, &attribute) == nullptr
             ? 0
             : ValueOf(attribute).value_or(0);
}

bool RangeReader::ForEach(Dwarf_Die& entry, Visit visit) const {
  Dwarf_Attribute low;
  Dwarf_Attribute other;
  if (dwarf_attr(&entry, DW_AT_high_pc, &other) != nullptr &&
      dwarf_attr(&entry, DW_AT_low_pc, &low) != nullptr) {
    const std::optional<uint64_t> begin = ValueOf(low);
    if (!begin) return false;
    // The end is an address, or else a size.
    const std::optional<uint64_t> end =
        other.form == DW_FORM_data4 || other.form == DW_FORM_data8
            ? std::nullopt
            : ValueOf(other);
    visit(*begin, end ? *end : *begin + NumberOf(&other));
    return true;
  }
  if (dwarf_attr(&entry, DW_AT_ranges, &other) == nullptr) return true;
  const std::optional<uint64_t> offset = ValueOf(other);
  return offset && (version_ >= 5 ? ReadList(*offset, visit)
                                  : ReadOldList(*offset, visit));
}

bool RangeReader::ReadList(uint64_t offset, Visit visit) const {
  Values in(*this, From(lists_, offset));
  for (uint64_t base = base_;;) {
    uint64_t begin = 0;
    uint64_t end = 0;
    switch (const uint64_t kind = in.Fixed(1)) {
      case DW_RLE_end_of_list:
        return in.ok();
      case DW_RLE_base_addressx:
        base = in.Indexed(in.Uleb());
        continue;
      case DW_RLE_base_address:
        base = in.Direct();
        continue;
      case DW_RLE_offset_pair:
        begin = base + in.Uleb();
        end = base + in.Uleb();
        break;
      case DW_RLE_startx_endx:
      case DW_RLE_startx_length:
        begin = in.Indexed(in.Uleb());
        end = kind == DW_RLE_startx_endx ? in.Indexed(in.Uleb())
                                         : begin + in.Uleb();
        break;
      case DW_RLE_start_end:
      case DW_RLE_start_length:
        begin = in.Direct();
        end = kind == DW_RLE_start_end ? in.Direct() : begin + in.Uleb();
        break;
      default:
        return false;
    }
    if (in.ok()) visit(begin, end);
  }
}

bool RangeReader::ReadOldList(uint64_t offset, Visit visit) const {
  const uint64_t new_base = address_size_ == 4 ? UINT32_MAX : UINT64_MAX;
  Values in(*this, From(lists_, offset));
  for (uint64_t base = base_;;) {
    const uint64_t begin = in.Direct();
    const uint64_t end = in.Direct();
    if (!in.ok() || (begin == 0 && end == 0)) return in.ok();
    if (begin == new_base) {
      base = end;
    } else {
      visit(base + begin, base + end);
    }
  }
}

}  // namespace slimprof::internal::program
