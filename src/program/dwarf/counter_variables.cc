#include "program/dwarf/counter_variables.h"

#include <cerrno>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/errors.h"
#include "program/debug_files.h"
#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {
namespace {

constexpr int kAnnotationTag = 0x6000;  // DW_TAG_LLVM_annotation.

std::optional<uint64_t> AddressOfVariable(Dwarf_Die& variable) {
  Dwarf_Attribute location;
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_attr(&variable, DW_AT_location, &location) == nullptr ||
      dwarf_getlocation(&location, &steps, &count) != 0 || count == 0)
    return std::nullopt;
  if (steps->atom == DW_OP_addr) return steps->number;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if ((steps->atom != DW_OP_addrx && steps->atom != DW_OP_GNU_addr_index) ||
      dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
      dwarf_formaddr(&indexed, &address) != 0)
    return std::nullopt;
  return address;
}

CounterVariable ReadAnnotations(Dwarf_Die& variable) {
  CounterVariable found;
  Dwarf_Die note;
  for (int end = dwarf_child(&variable, &note); end == 0;
       end = dwarf_siblingof(&note, &note)) {
    if (dwarf_tag(&note) != kAnnotationTag) continue;
    const std::string_view key = TextOf(note, DW_AT_name);
    if (key == "Function Name") {
      found.function = TextOf(note, DW_AT_const_value);
    } else if (key == "CFG Hash") {
      found.hash = NumberOf(note, DW_AT_const_value);
    } else if (key == "Num Counters") {
      found.counters = NumberOf(note, DW_AT_const_value);
    } else if (key == "Num BitmapBits") {
      found.bitmap_bits = NumberOf(note, DW_AT_const_value);
    }
  }
  return found;
}

// Tells whether the unit could be read.
bool VisitCountersOfUnit(
    Dwarf_Die& unit, absl::FunctionRef<void(const CounterVariable&)> visit) {
  std::vector<CounterVariable> counters;
  std::map<std::string_view, CounterVariable> bitmaps;
  const bool whole = ForEachBelow(unit, [&](Dwarf_Die& entry, size_t) {
    if (dwarf_tag(&entry) != DW_TAG_variable || dwarf_haschildren(&entry) <= 0)
      return true;
    const std::string_view name = TextOf(entry, DW_AT_name);
    const bool is_bitmap = name.starts_with("__profbm_");
    if (!is_bitmap && !name.starts_with("__profc_")) return true;
    CounterVariable variable = ReadAnnotations(entry);
    const std::optional<uint64_t> address = AddressOfVariable(entry);
    if (!address || variable.function.empty()) return true;
    variable.address = *address;
    if (is_bitmap) {
      bitmaps.emplace(variable.function, variable);
    } else {
      counters.push_back(variable);
    }
    return true;
  });
  for (CounterVariable& variable : counters) {
    if (const auto bitmap = bitmaps.find(variable.function);
        bitmap != bitmaps.end()) {
      variable.bitmap_address = bitmap->second.address;
      variable.bitmap_bits = bitmap->second.bitmap_bits;
    }
    visit(variable);
  }
  return whole;
}

}  // namespace

absl::Status ForEachCounterVariable(
    const ElfFile& file,
    absl::FunctionRef<void(const CounterVariable&)> visit) {
  if (!HasDwarf(file)) return absl::OkStatus();
  RETURN_IF_ERROR(file.DecompressDebugSections(file.handle()));
  errno = 0;
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr), dwarf_end);
  const auto read = [visit](Dwarf_Die& unit) {
    return VisitCountersOfUnit(unit, visit);
  };
  const auto refuse = [&file](Dwarf_Die& skeleton) {
    return FailedPrecondition(
        file.name(), ": a part of its debug information is in ",
        PrintablePath(SplitFileOf(skeleton)),
        ", which is missing, damaged or of another build");
  };
  absl::Status status =
      dwarf == nullptr ? DamagedDwarf(file.name(), dwarf_errmsg(-1))
                       : ForEachUnit(dwarf.get(), file.name(), read, refuse);
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  return status;
}

}  // namespace slimprof::internal::program
