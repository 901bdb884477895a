#include "program/dwarf/closures.h"

#include <vector>

#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {

Dwarf_Die Closures::Declaring(Dwarf_Die function) {
  Dwarf_Attribute attribute;
  Dwarf_Die member = function;
  if (Inherited(function, DW_AT_decl_line, attribute) != nullptr ||
      !MoveToOwnerOf(member, DW_AT_artificial))
    return function;
  if (indexed_.insert(member.cu).second) Index(member);
  const auto found = classes_.find(member.addr);
  return found == classes_.end() ? function : found->second;
}

// An entry does not know its parent, so its whole unit is read, once.
void Closures::Index(Dwarf_Die& member) {
  Dwarf_Die root;
  if (dwarf_diecu(&member, &root, nullptr, nullptr) == nullptr) return;
  std::vector<Dwarf_Die> path = {root};
  ForEachBelow(root, [&](Dwarf_Die& entry, size_t depth) {
    path.resize(depth);
    const int parent = dwarf_tag(&path.back());
    if ((parent == DW_TAG_structure_type || parent == DW_TAG_class_type) &&
        dwarf_tag(&entry) == DW_TAG_subprogram &&
        dwarf_hasattr(&entry, DW_AT_artificial) != 0)
      classes_[entry.addr] = path.back();
    path.push_back(entry);
    return true;
  });
}

}  // namespace slimprof::internal::program
