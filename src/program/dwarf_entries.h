// Small conveniences over libdw's entries.
#ifndef SLIMPROF_PROGRAM_DWARF_ENTRIES_H_
#define SLIMPROF_PROGRAM_DWARF_ENTRIES_H_

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>

namespace slimprof::internal::program {

// DW_AT_GNU_discriminator, which elfutils 0.188 does not name.
inline constexpr unsigned kDiscriminatorAttribute = 0x2136;

// 0 if it has no such attribute.
inline uint64_t NumberOf(Dwarf_Attribute* attribute) {
  Dwarf_Word number = 0;
  return attribute != nullptr && dwarf_formudata(attribute, &number) == 0
             ? number
             : 0;
}
inline uint64_t NumberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return NumberOf(dwarf_attr(&entry, name, &attribute));
}

// The linkage name, or else the plain one, also of what the entry is a copy or
// the definition of. Null if it has none.
inline const char* NameOf(Dwarf_Die& entry) {
  for (const unsigned name :
       {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute;
    const char* const text =
        dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
    if (text != nullptr && *text != '\0') return text;
  }
  return nullptr;
}

// The name of the file that has the rest of a split unit, or else "".
inline const char* SplitFileOf(Dwarf_Die& skeleton) {
  for (const unsigned name : {DW_AT_dwo_name, DW_AT_GNU_dwo_name}) {
    Dwarf_Attribute attribute;
    if (const char* text =
            dwarf_formstring(dwarf_attr(&skeleton, name, &attribute)))
      return text;
  }
  return "";
}

// Calls `visit(begin, end)`, and tells whether the ranges could be read.
template <typename Visit>
bool ForEachRange(Dwarf_Die& entry, Visit visit) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  ptrdiff_t next = 0;
  while ((next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0)
    visit(begin, end);
  return next == 0;
}

// Calls `visit(entry, depth)` for all below `root`, in pre-order and from depth
// 1, while it returns true. Tells whether it came to their end.
//
// Clang does not link siblings, so libdw would read each subtree again to find
// what follows it. Here the zeros that end lists of children are counted.
template <typename Visit>
bool ForEachBelow(Dwarf_Die& root, Visit visit) {
  Dwarf_Off unit_end = 0;
  const Dwarf_Off root_offset = dwarf_dieoffset(&root);
  if (dwarf_next_unit(dwarf_cu_getdwarf(root.cu),
                      root_offset - dwarf_cuoffset(&root), &unit_end, nullptr,
                      nullptr, nullptr, nullptr, nullptr, nullptr,
                      nullptr) != 0)
    return false;
  const auto* const end =
      static_cast<const char*>(root.addr) + (unit_end - root_offset);
  Dwarf_Die entry;
  if (const int result = dwarf_child(&root, &entry); result != 0)
    return result > 0;
  for (size_t depth = 1; visit(entry, depth);) {
    Dwarf_Die next = {};
    int result = dwarf_child(&entry, &next);
    if (result == 0) ++depth;
    if (result > 0) result = dwarf_siblingof(&entry, &next);
    if (result < 0) return false;
    if (result > 0) {
      auto* at = static_cast<char*>(next.addr);
      for (; at != nullptr && at < end && *at == 0 && depth > 0; ++at) --depth;
      if (at == nullptr || at >= end || depth == 0) return true;
      next = {.addr = at, .cu = root.cu};
    }
    entry = next;
  }
  return false;
}

}  // namespace slimprof::internal::program

#endif  // SLIMPROF_PROGRAM_DWARF_ENTRIES_H_
