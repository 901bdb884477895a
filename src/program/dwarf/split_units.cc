#include "program/dwarf/split_units.h"

#include <utility>

#include "base/errors.h"
#include "file/cursor.h"
#include "program/dwarf/dwarf_entries.h"

namespace slimprof::internal::program {
namespace {

uint64_t IdOfUnit(Dwarf_CU* unit) {
  uint64_t id = 0;
  dwarf_cu_info(unit, nullptr, nullptr, nullptr, nullptr, &id, nullptr,
                nullptr);
  return id;
}

// The section that a DW_SECT column of a package's index stands for, or null if
// it is not one that is read.
std::string_view DwarfSections::* SectionOfColumn(uint32_t column,
                                                  uint32_t version) {
  switch (column) {
    case 1:
      return &DwarfSections::info;
    case 3:
      return &DwarfSections::abbrev;
    case 6:
      return &DwarfSections::str_offsets;
    case 8:
      return version >= 5 ? &DwarfSections::rnglists : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

absl::StatusOr<std::optional<SplitUnits::Found>> SplitUnits::Find(
    Dwarf_Die& skeleton) {
  if (!std::exchange(has_looked_for_package_, true))
    RETURN_IF_ERROR(OpenPackage());
  const uint64_t id = IdOfUnit(skeleton.cu);
  if (const auto unit = packaged_.find(id); unit != packaged_.end())
    return FindIn(unit->second, *package_, id);
  absl::Status first_failure;
  for (const std::filesystem::path& place : PlacesOf(skeleton)) {
    if (std::error_code error; !is_regular_file(place, error)) continue;
    const absl::StatusOr<Found> found = FindInFile(place, id);
    if (found.ok() || absl::IsResourceExhausted(found.status())) return found;
    first_failure.Update(found.status());
  }
  if (!first_failure.ok()) {
    unusable_.emplace_back(first_failure.message());
  } else if (package_ != nullptr) {
    unusable_.push_back(Cat(package_->name(), ": it lacks ",
                            Quote(SplitFileOf(skeleton)),
                            ", or is of another build"));
  } else {
    missing_.emplace_back(SplitFileOf(skeleton));
  }
  return std::nullopt;
}

absl::Status SplitUnits::OpenPackage() {
  std::string path = image_.search().package;
  for (const ElfFile* file : {&image_.debug_file(), &image_.file()}) {
    if (std::error_code error;
        path.empty() && std::filesystem::exists(file->path() + ".dwp", error))
      path = file->path() + ".dwp";
  }
  if (path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(package_, ElfFile::Open(path));
  return IndexPackage();
}

absl::Status SplitUnits::IndexPackage() {
  constexpr const char* kIndex = "the index";
  ASSIGN_OR_RETURN(const DwarfSections whole,
                   DwarfSections::Of(*package_, ".dwo"));
  ASSIGN_OR_RETURN(const std::string_view index,
                   package_->DebugSection(".debug_cu_index"));
  if (index.empty())
    return InvalidArgument(package_->name(), ": it is not a .dwp package");
  Cursor in({index, package_->name()});
  const uint32_t version = in.U32(kIndex);
  const size_t columns = in.CheckCount(4, "its columns", in.U32(kIndex), 4);
  const size_t units =
      in.CheckCount(8, "its units", in.U32(kIndex), (8 * columns) + 1);
  const size_t slots = in.CheckCount(12, "its slots", in.U32(kIndex), 12);
  Cursor ids({in.Take(8 * slots, kIndex)});
  Cursor rows({in.Take(4 * slots, kIndex)});
  const char* const titles = in.Take(4 * columns, kIndex).data();
  const char* const offsets = in.Take(4 * columns * units, kIndex).data();
  const char* const sizes = in.Take(4 * columns * units, kIndex).data();
  while (in.ok() && !ids.at_end()) {
    const uint64_t id = ids.U64(kIndex);
    const size_t row = rows.U32(kIndex);  // From 1, or 0 in an empty slot.
    if (row == 0 || row > units) continue;
    DwarfSections& unit = packaged_[id] = {.str = whole.str};
    for (size_t column = 0; column < columns; ++column) {
      const auto section =
          SectionOfColumn(Load<uint32_t>(titles + (4 * column)), version);
      if (section == nullptr) continue;
      const size_t cell = 4 * (((row - 1) * columns) + column);
      const size_t offset = Load<uint32_t>(offsets + cell);
      if (offset > (whole.*section).size()) continue;
      unit.*section =
          (whole.*section).substr(offset, Load<uint32_t>(sizes + cell));
    }
  }
  return in.status(".debug_cu_index");
}

// A reproducible build leaves a relative directory. LLVM's tools then start
// from the current one, and those of elfutils from the binary's.
std::vector<std::filesystem::path> SplitUnits::PlacesOf(
    Dwarf_Die& skeleton) const {
  namespace fs = std::filesystem;
  const fs::path folder = image_.debug_file().Folder();
  const fs::path built_in = InheritedText(skeleton, DW_AT_comp_dir);
  const fs::path name = SplitFileOf(skeleton);
  return {folder / name, folder / built_in / name, built_in / name, name,
          folder / name.filename()};
}

absl::StatusOr<SplitUnits::Found> SplitUnits::FindInFile(
    const std::string& path, uint64_t id) {
  ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> file, ElfFile::Open(path));
  RETURN_IF_ERROR(file->CloseDescriptor());
  ASSIGN_OR_RETURN(DwarfSections sections, DwarfSections::Of(*file, ".dwo"));
  // GCC gives each type unit a section of this name, before that of the code.
  for (const Section& section : file->sections()) {
    if (section.name != ".debug_info.dwo") continue;
    ASSIGN_OR_RETURN(sections.info, file->Contents(section));
  }
  ASSIGN_OR_RETURN(const Found found, FindIn(sections, *file, id));
  files_.push_back(std::move(file));
  return found;
}

absl::StatusOr<SplitUnits::Found> SplitUnits::FindIn(
    const DwarfSections& sections, const ElfFile& file, uint64_t id) {
  if (!sections.info.empty()) {
    ASSIGN_OR_RETURN(std::unique_ptr<DwarfFile> dwarf,
                     DwarfFile::Open(sections, file.name()));
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf_get_units(dwarf->handle(), unit, &unit, nullptr, nullptr,
                           &root, nullptr) == 0) {
      if (dwarf_tag(&root) == DW_TAG_compile_unit && IdOfUnit(unit) == id)
        return Found{open_.emplace_back(std::move(dwarf)).get(), root};
    }
    RETURN_IF_ERROR(CheckElfutilsHadMemory());
  }
  return DataLoss(file.name(), ": it is of another build, or damaged");
}

}  // namespace slimprof::internal::program
