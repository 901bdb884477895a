#include "program/dwarf/units.h"

#include <algorithm>

#include "base/errors.h"
#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {

absl::Status UnitEntries::ForEachRange(
    Dwarf_Die& entry, absl::FunctionRef<void(AddressRange)> visit) const {
  const bool read = ranges.ForEach(entry, [&](uint64_t begin, uint64_t end) {
    if (const auto range = image->ToRange(begin, end)) visit(*range);
  });
  return read ? absl::OkStatus() : file->LastError();
}

absl::Status UnitEntries::ForEachFunction(
    absl::FunctionRef<absl::Status(Dwarf_Die&)> visit) {
  absl::Status status;
  const bool whole = ForEachBelow(root, [&](Dwarf_Die& entry, size_t) {
    if (dwarf_tag(&entry) != DW_TAG_subprogram ||
        (dwarf_hasattr(&entry, DW_AT_low_pc) == 0 &&
         dwarf_hasattr(&entry, DW_AT_ranges) == 0))
      return true;
    status = visit(entry);
    return status.ok();
  });
  return whole || !status.ok() ? status : file->LastError();
}

absl::StatusOr<std::unique_ptr<Units>> Units::Open(const Image& image) {
  std::unique_ptr<Units> units(new Units(image));
  if (!HasDwarf(image.debug_file())) return units;
  RETURN_IF_ERROR(units->OpenFiles());
  RETURN_IF_ERROR(units->IndexAddresses());
  return units;
}

absl::Status Units::OpenFiles() {
  const auto open =
      [](const ElfFile& file) -> absl::StatusOr<std::unique_ptr<DwarfFile>> {
    ASSIGN_OR_RETURN(DwarfSections sections, DwarfSections::Of(file));
    // A supplement may have only strings, which libdw would refuse.
    if (sections.info.empty() && sections.line.empty())
      sections.line = sections.str;
    return DwarfFile::Open(sections, file.name());
  };
  ASSIGN_OR_RETURN(file_, open(image_.debug_file()));
  ASSIGN_OR_RETURN(supplement_file_,
                   FindSupplement(image_.debug_file(), image_.search()));
  if (supplement_file_ == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(supplement_, open(*supplement_file_));
  dwarf_setalt(file_->handle(), supplement_->handle());
  return absl::OkStatus();
}

UnitEntries Units::InBinary(Dwarf_Die& root) const {
  return {&image_, file_.get(), root, RangeReader(root, file_->sections())};
}

absl::Status Units::IndexAddresses() {
  std::vector<std::pair<AddressRange, Id>> claims;
  Dwarf_CU* handle = nullptr;
  Dwarf_Die root;
  uint8_t type = 0;
  int result = 0;
  while ((result = dwarf_get_units(file_->handle(), handle, &handle, nullptr,
                                   &type, &root, nullptr)) == 0) {
    // libdw reports a DWARF 4 skeleton that has children as a split unit.
    if (type != DW_UT_compile && type != DW_UT_skeleton &&
        type != DW_UT_split_compile)
      continue;
    const auto id = static_cast<Id>(units_.size());
    units_.push_back({root, type != DW_UT_compile});
    RETURN_IF_ERROR(InBinary(root).ForEachRange(
        root, [&](AddressRange range) { claims.emplace_back(range, id); }));
    ReleasePagesAfter(id);
  }
  if (result < 0) return file_->LastError();
  std::ranges::stable_sort(claims, {},
                           [](const auto& claim) { return claim.first.begin; });
  Address covered = 0;
  for (const auto& [range, id] : claims) {
    if (range.begin < covered) shared_ranges_.push_back(range);
    if (range.end <= covered) continue;
    if (range.begin > covered) owners_.emplace_back(covered, std::nullopt);
    owners_.emplace_back(std::max(covered, range.begin), id);
    covered = range.end;
  }
  owners_.emplace_back(covered, std::nullopt);
  image_.Release();
  return absl::OkStatus();
}

std::optional<Units::Id> Units::At(Address address) const {
  const auto after = std::ranges::upper_bound(
      owners_, address, {}, [](const auto& owner) { return owner.first; });
  return after == owners_.begin() ? std::nullopt : after[-1].second;
}

size_t Units::CopiesAt(Address address) const {
  return 1 + std::ranges::equal_range(shared_ranges_, address, {},
                                      &AddressRange::begin)
                 .size();
}

absl::StatusOr<UnitEntries*> Units::EntriesOf(Id id) {
  Unit& unit = units_[id];
  if (std::exchange(unit.has_been_opened, true)) return unit.entries.get();
  UnitEntries entries = InBinary(unit.root);
  if (unit.is_split) {
    ASSIGN_OR_RETURN(const auto found, split_.Find(unit.root));
    if (!found) return nullptr;
    entries = {&image_, found->file, found->root,
               entries.ranges.ForSplit(unit.root, found->file->sections())};
    skeletons_[found->root.cu] = id;
  }
  unit.entries = std::make_unique<UnitEntries>(entries);
  return unit.entries.get();
}

absl::StatusOr<LineTable> Units::ReadLines(Id id) {
  Dwarf_Die& root = units_[id].root;
  if (dwarf_hasattr(&root, DW_AT_stmt_list) == 0) return LineTable();
  return LineTable::Read(lines(), NumberOf(root, DW_AT_stmt_list), image_);
}

absl::StatusOr<FileEntry> Units::FileOf(const Dwarf_Die& entry) {
  FileEntry found;
  Dwarf_Attribute number;
  Dwarf_Die root;
  if (Inherited(entry, DW_AT_decl_file, number) == nullptr ||
      dwarf_cu_info(number.cu, nullptr, nullptr, &root, nullptr, nullptr,
                    nullptr, nullptr) != 0)
    return found;
  if (const auto split = skeletons_.find(root.cu); split != skeletons_.end())
    root = units_[split->second].root;
  if (dwarf_cu_getdwarf(root.cu) != file_->handle() ||
      dwarf_hasattr(&root, DW_AT_stmt_list) == 0)
    return found;
  const uint64_t table = NumberOf(root, DW_AT_stmt_list);
  std::vector<FileEntry>& files = files_[table];
  if (files.empty()) {
    ASSIGN_OR_RETURN(files,
                     ReadFileEntries(lines(), table, image_.debug_file()));
  }
  if (NumberOf(&number) < files.size()) found = files[NumberOf(&number)];
  found.directory = InheritedText(root, DW_AT_comp_dir);
  return found;
}

}  // namespace slimprof::internal::program
