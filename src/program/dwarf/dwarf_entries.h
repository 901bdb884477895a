// Small conveniences over libdw's entries.
#ifndef SLIMPROF_PROGRAM_DWARF_DWARF_ENTRIES_H_
#define SLIMPROF_PROGRAM_DWARF_DWARF_ENTRIES_H_

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/errors.h"

namespace slimprof::internal::program {

// DW_AT_GNU_discriminator, which elfutils 0.188 does not name.
inline constexpr unsigned kDiscriminatorAttribute = 0x2136;

// These return 0 if there is no such attribute.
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

// These return "" if there is no such attribute.
inline std::string_view TextOf(Dwarf_Attribute* attribute) {
  const char* const text = dwarf_formstring(attribute);
  return text == nullptr ? "" : text;
}
inline std::string_view TextOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return TextOf(dwarf_attr(&entry, name, &attribute));
}

// Moves `entry` to the entry that its attribute `name` refers to, if it has
// one.
inline bool Follow(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&entry, name, &attribute) == nullptr) return false;
  // elfutils 0.188 looks for DWARF 5's form of this in the wrong file.
  if (attribute.form == DW_FORM_ref_sup4) attribute.form = DW_FORM_GNU_ref_alt;
  Dwarf_Die other;
  if (dwarf_formref_die(&attribute, &other) == nullptr) return false;
  entry = other;
  return true;
}

// Follows abstract origins and specifications until `entry` has the attribute
// `name`. Returns false if none has it.
inline bool MoveToOwnerOf(Dwarf_Die& entry, unsigned name) {
  constexpr int kLongestChain = 16;  // A damaged file may have a cycle.
  for (int i = 0; i < kLongestChain; ++i) {
    if (dwarf_hasattr(&entry, name) != 0) return true;
    if (!Follow(entry, DW_AT_abstract_origin) &&
        !Follow(entry, DW_AT_specification))
      break;
  }
  return false;
}

// Fills `attribute` from `entry` or from what it inherits, and returns it. Null
// if there is no such attribute.
inline Dwarf_Attribute* Inherited(Dwarf_Die entry, unsigned name,
                                  Dwarf_Attribute& attribute) {
  return MoveToOwnerOf(entry, name) ? dwarf_attr(&entry, name, &attribute)
                                    : nullptr;
}
inline uint64_t InheritedNumber(const Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return NumberOf(Inherited(entry, name, attribute));
}
inline std::string_view InheritedText(const Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return TextOf(Inherited(entry, name, attribute));
}

inline std::string_view LinkageNameOf(const Dwarf_Die& entry) {
  const std::string_view name = InheritedText(entry, DW_AT_linkage_name);
  return name.empty() ? InheritedText(entry, DW_AT_MIPS_linkage_name) : name;
}
// The linkage name, or else the plain one.
inline std::string_view NameOf(const Dwarf_Die& entry) {
  const std::string_view name = LinkageNameOf(entry);
  return name.empty() ? InheritedText(entry, DW_AT_name) : name;
}

// The name of the file that has the rest of a split unit, or else "".
inline std::string_view SplitFileOf(Dwarf_Die& skeleton) {
  const std::string_view name = TextOf(skeleton, DW_AT_dwo_name);
  return name.empty() ? TextOf(skeleton, DW_AT_GNU_dwo_name) : name;
}

inline absl::Status DamagedDwarf(std::string_view file, const char* cause) {
  return DataLoss(file, ": its debug information is damaged",
                  cause == nullptr ? "" : Cat(": ", cause));
}

// Calls `read(root)` for each compilation unit, which returns false for a
// damaged one. libdw finds the split units, and the skeleton of one that it
// cannot find goes to `on_missing`.
absl::Status ForEachUnit(Dwarf* dwarf, std::string_view file, auto read,
                         auto on_missing) {
  Dwarf_CU* unit = nullptr;
  uint8_t type = 0;
  Dwarf_Die root;
  Dwarf_Die split;
  int result = 0;
  while ((result = dwarf_get_units(dwarf, unit, &unit, nullptr, &type, &root,
                                   &split)) == 0) {
    if (type == DW_UT_skeleton && split.cu == nullptr) {
      RETURN_IF_ERROR(on_missing(root));
    } else if (type == DW_UT_compile || type == DW_UT_skeleton) {
      if (!read(type == DW_UT_compile ? root : split)) break;
    }
  }
  return result > 0 ? absl::OkStatus() : DamagedDwarf(file, dwarf_errmsg(-1));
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

#endif  // SLIMPROF_PROGRAM_DWARF_DWARF_ENTRIES_H_
