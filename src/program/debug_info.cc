#include "program/debug_info.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "base/errors.h"
#include "program/dwarf_entries.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal::program {

struct DebugInfo::Unit {
  Dwarf_Die entry;  // The skeleton, of a split unit.
  bool is_split;
  bool has_been_read = false;
  std::optional<LineTable> lines = {};
};

struct DebugInfo::Subprogram {
  // From `begin` on, the innermost function is this.
  struct Run {
    Address begin;
    ContextId scope;
    uint32_t first_line;
    // Set within a function without a name, which counts as the place of its
    // call.
    std::optional<LineLocation> fixed = {};
  };

  Dwarf_Die entry;
  UnitId unit;
  std::vector<Run> runs = {};  // Empty until they are needed.
};

struct DebugInfo::Declared {
  Dwarf_Die entry = {};
  uint32_t line = 0;  // 0 if there is none.
  bool has_namesakes = false;
};

// Finds the runs of one function: each inlined copy covers a part of its
// caller.
class DebugInfo::ScopePainter {
 public:
  explicit ScopePainter(DebugInfo& info) : info_(info) {}

  absl::Status Paint(Subprogram& function) {
    ASSIGN_OR_RETURN(const Identity own, info_.IdentityOf(&function.entry));
    ASSIGN_OR_RETURN(
        const ContextId top,
        info_.scopes_.Intern(ContextTrie::Vertex{kNoContext, own.name}));
    open_.push_back({0, {0, top, own.line}});
    runs_[0] = open_.back().second;
    absl::Status status;
    size_t foreign_depth =
        SIZE_MAX;  // Of a function that is defined in this one.
    const bool whole =
        ForEachBelow(function.entry, [&](Dwarf_Die& entry, size_t depth) {
          if (depth > foreign_depth) return true;
          const int tag = dwarf_tag(&entry);
          foreign_depth = tag == DW_TAG_subprogram ? depth : SIZE_MAX;
          while (open_.back().first >= depth) open_.pop_back();
          if (tag == DW_TAG_inlined_subroutine) status = Enter(entry, depth);
          return status.ok();
        });
    if (!whole) return status.ok() ? info_.LastError() : status;
    function.runs.reserve(runs_.size());
    for (auto [begin, run] : runs_) {
      run.begin = begin;
      function.runs.push_back(run);
    }
    return absl::OkStatus();
  }

 private:
  using Run = Subprogram::Run;

  absl::Status Enter(Dwarf_Die& entry, size_t depth) {
    if (open_.size() >= kMaxInlineDepth)
      return OutOfRange(info_.image_.debug_file().name(), ": ",
                        TooDeepMessage());
    Run run = open_.back().second;
    if (!run.fixed) {
      const LineLocation site{
          static_cast<uint32_t>(NumberOf(entry, DW_AT_call_line) -
                                run.first_line) &
              kMaxLineOffset,
          static_cast<uint32_t>(NumberOf(entry, kDiscriminatorAttribute))};
      ASSIGN_OR_RETURN(const Identity callee, OriginOf(entry));
      if (callee.name == kNoName) {
        run.fixed = site;
      } else {
        ASSIGN_OR_RETURN(run.scope, info_.scopes_.Intern(ContextTrie::Vertex{
                                        run.scope, callee.name, site}));
        run.first_line = callee.line;
      }
    }
    open_.emplace_back(depth, run);
    const bool read = ForEachRange(entry, [&](uint64_t begin, uint64_t end) {
      const std::optional<AddressRange> range =
          info_.image_.ToRange(begin, end);
      if (!range) return;
      const auto after = runs_.upper_bound(range->end);
      const auto last =
          runs_.try_emplace(after, range->end, std::prev(after)->second);
      runs_.erase(runs_.lower_bound(range->begin), last);
      runs_.emplace_hint(last, range->begin, run);
    });
    return read ? absl::OkStatus() : info_.LastError();
  }

  // Most inlined functions have many copies.
  absl::StatusOr<Identity> OriginOf(Dwarf_Die& entry) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &attribute),
                          &origin) == nullptr)
      return info_.IdentityOf(&entry);
    const auto known = info_.origins_.find(origin.addr);
    if (known != info_.origins_.end()) return known->second;
    ASSIGN_OR_RETURN(const Identity identity, info_.IdentityOf(&origin));
    return info_.origins_[origin.addr] = identity;
  }

  DebugInfo& info_;
  std::vector<std::pair<size_t, Run>> open_;  // With the depth of each entry.
  std::map<Address, Run> runs_;
};

DebugInfo::DebugInfo(const Image& image, NamePool& names)
    : image_(image), names_(names) {}

DebugInfo::~DebugInfo() { dwarf_end(dwarf_); }

size_t DebugInfo::unit_count() const { return units_.size(); }

absl::Status DebugInfo::LastError() const {
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  return DataLoss(image_.debug_file().name(),
                  ": its debug information is damaged: ", dwarf_errmsg(-1));
}

absl::StatusOr<std::unique_ptr<DebugInfo>> DebugInfo::Open(const Image& image,
                                                           NamePool& names) {
  std::unique_ptr<DebugInfo> info(new DebugInfo(image, names));
  const ElfFile& file = image.debug_file();
  if (!HasDwarf(file)) return info;
  RETURN_IF_ERROR(file.UnpackDebugSections());
  errno = 0;
  info->dwarf_ = dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr);
  if (info->dwarf_ == nullptr || errno == ENOMEM) return info->LastError();
  for (const char* name : {".debug_line", ".zdebug_line"}) {
    if (const Section* section = file.Find(name)) {
      ASSIGN_OR_RETURN(info->lines_.bytes, file.Contents(*section));
    }
  }
  info->lines_.file = file.name();
  RETURN_IF_ERROR(info->IndexUnits());
  return info;
}

absl::Status DebugInfo::IndexUnits() {
  std::vector<std::pair<AddressRange, UnitId>> claims;
  Dwarf_CU* handle = nullptr;
  Dwarf_Die entry;
  uint8_t type = 0;
  int result = 0;
  while ((result = dwarf_get_units(dwarf_, handle, &handle, nullptr, &type,
                                   &entry, nullptr)) == 0) {
    if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
    const auto unit = static_cast<UnitId>(units_.size());
    units_.push_back({entry, type == DW_UT_skeleton});
    if (!ForEachRange(entry, [&](uint64_t begin, uint64_t end) {
          if (const auto range = image_.ToRange(begin, end))
            claims.emplace_back(*range, unit);
        }))
      return LastError();
    // Each unit brings many pages in with the one that is read.
    if (unit % 32 == 31) image_.Release();
  }
  if (result < 0) return LastError();
  std::ranges::stable_sort(claims, {},
                           [](const auto& claim) { return claim.first.begin; });
  Address covered = 0;
  for (const auto& [range, unit] : claims) {
    if (range.begin < covered) shared_ranges_.push_back(range);
    if (range.end <= covered) continue;
    if (range.begin > covered) owners_.emplace_back(covered, std::nullopt);
    owners_.emplace_back(std::max(covered, range.begin), unit);
    covered = range.end;
  }
  owners_.emplace_back(covered, std::nullopt);
  image_.Release();
  return absl::OkStatus();
}

std::optional<DebugInfo::UnitId> DebugInfo::UnitAt(Address address) const {
  const auto after = std::ranges::upper_bound(
      owners_, address, {}, [](const auto& owner) { return owner.first; });
  return after == owners_.begin() ? std::nullopt : after[-1].second;
}

size_t DebugInfo::CopiesAt(Address address) const {
  return 1 + std::ranges::equal_range(shared_ranges_, address, {},
                                      &AddressRange::begin)
                 .size();
}

absl::StatusOr<DebugInfo::Identity> DebugInfo::IdentityOf(void* entry) {
  Dwarf_Die& function = *static_cast<Dwarf_Die*>(entry);
  const char* const text = NameOf(function);
  if (text == nullptr) return Identity{kNoName, 0};
  ASSIGN_OR_RETURN(const NameId name, names_.Intern(text));
  return Identity{name, Declare(name, entry)};
}

uint32_t DebugInfo::Declare(NameId name, void* entry) {
  Dwarf_Die& function = *static_cast<Dwarf_Die*>(entry);
  Dwarf_Attribute attribute;
  const auto line = static_cast<uint32_t>(
      NumberOf(dwarf_attr_integrate(&function, DW_AT_decl_line, &attribute)));
  if (!keeps_declarations_ || line == 0) return line;
  declarations_.resize(names_.size());
  Declared& first = declarations_[Index(name)];
  if (first.line == 0) first = {function, line};
  first.has_namesakes |= first.line != line;
  return line;
}

void DebugInfo::Declare(NameId name, SubprogramId subprogram) {
  Declare(name, &subprograms_[subprogram].entry);
}

bool DebugInfo::HasDeclaration(NameId function) const {
  return Index(function) < declarations_.size() &&
         declarations_[Index(function)].line != 0;
}

absl::StatusOr<Declaration> DebugInfo::DeclarationOf(NameId function) const {
  auto [entry, line, has_namesakes] = declarations_[Index(function)];
  Declaration found{.line = line, .has_namesakes = has_namesakes};
  Dwarf_Attribute number;
  Dwarf_Die unit;
  if (dwarf_attr_integrate(&entry, DW_AT_decl_file, &number) == nullptr ||
      dwarf_cu_info(number.cu, nullptr, nullptr, &unit, nullptr, nullptr,
                    nullptr, nullptr) != 0)
    return found;
  if (const auto split = skeletons_.find(unit.cu); split != skeletons_.end())
    unit = units_[split->second].entry;
  if (dwarf_cu_getdwarf(unit.cu) != dwarf_ ||
      dwarf_hasattr(&unit, DW_AT_stmt_list) == 0)
    return found;
  ASSIGN_OR_RETURN(LineTable::File source,
                   LineTable::ReadFile(lines_, NumberOf(unit, DW_AT_stmt_list),
                                       image_.debug_file(), NumberOf(&number)));
  found.file = std::move(source.path);
  found.md5 = std::move(source.md5);
  Dwarf_Attribute directory;
  if (const char* text =
          dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &directory)))
    found.directory = text;
  return found;
}

// libdw does not tell why it has no split unit, so this looks where it looked.
absl::Status DebugInfo::NoteMissing(Unit& unit) {
  namespace fs = std::filesystem;
  RETURN_IF_ERROR(CheckElfutilsHadMemory());
  const char* const name = SplitFileOf(unit.entry);
  std::error_code error;
  const fs::path folder =
      fs::canonical(image_.debug_file().path(), error).parent_path();
  Dwarf_Attribute attribute;
  const char* const built_in =
      dwarf_formstring(dwarf_attr(&unit.entry, DW_AT_comp_dir, &attribute));
  for (const fs::path& place :
       {folder / name, folder / (built_in == nullptr ? "" : built_in) / name}) {
    if (!fs::is_regular_file(place, error)) continue;
    const absl::Status status = ElfFile::Open(place).status();
    if (absl::IsResourceExhausted(status)) return status;
    unusable_units_.push_back(status.ok()
                                  ? PrintablePath(place.native()) +
                                        ": it is of another build, or damaged"
                                  : std::string(status.message()));
    return absl::OkStatus();
  }
  missing_units_.emplace_back(name);
  return absl::OkStatus();
}

absl::Status DebugInfo::ReadUnit(
    UnitId id,
    absl::FunctionRef<void(NameId, SubprogramId, AddressRange)> visit) {
  Unit& unit = units_[id];
  if (std::exchange(unit.has_been_read, true)) return absl::OkStatus();
  Dwarf_Die root = unit.entry;
  if (unit.is_split && (dwarf_cu_info(unit.entry.cu, nullptr, nullptr, nullptr,
                                      &root, nullptr, nullptr, nullptr) != 0 ||
                        root.cu == nullptr))
    return NoteMissing(unit);
  if (unit.is_split && keeps_declarations_) skeletons_[root.cu] = id;
  absl::Status status;
  std::vector<AddressRange> ranges;
  const bool whole = ForEachBelow(root, [&](Dwarf_Die& entry, size_t) {
    if (dwarf_tag(&entry) != DW_TAG_subprogram ||
        (dwarf_hasattr(&entry, DW_AT_low_pc) == 0 &&
         dwarf_hasattr(&entry, DW_AT_ranges) == 0))
      return true;
    ranges.clear();
    if (!ForEachRange(entry, [&](uint64_t begin, uint64_t end) {
          const std::optional<AddressRange> range = image_.ToRange(begin, end);
          if (range && UnitAt(range->begin).value_or(id) == id)
            ranges.push_back(*range);
        }))
      return false;
    if (ranges.empty()) return true;
    const absl::StatusOr<Identity> identity = IdentityOf(&entry);
    status = identity.status();
    if (!status.ok() || identity->name == kNoName) return status.ok();
    subprograms_.push_back({entry, id});
    for (const AddressRange range : ranges)
      visit(identity->name, static_cast<SubprogramId>(subprograms_.size() - 1),
            range);
    return true;
  });
  return whole || !status.ok() ? status : LastError();
}

absl::StatusOr<Place> DebugInfo::PlaceOf(SubprogramId id, Address address) {
  Subprogram& function = subprograms_[id];
  Unit& unit = units_[function.unit];
  if (function.runs.empty()) [[unlikely]] {
    if (!unit.lines && dwarf_hasattr(&unit.entry, DW_AT_stmt_list) != 0) {
      ASSIGN_OR_RETURN(
          unit.lines,
          LineTable::Read(lines_, NumberOf(unit.entry, DW_AT_stmt_list),
                          image_));
    }
    RETURN_IF_ERROR(ScopePainter(*this).Paint(function));
  }
  const Subprogram::Run& run = std::ranges::upper_bound(
      function.runs, address, {}, &Subprogram::Run::begin)[-1];
  if (run.fixed) return Place{run.scope, *run.fixed};
  const LineTable::Row row =
      unit.lines ? unit.lines->Find(address) : LineTable::Row{};
  return Place{
      run.scope,
      {(row.line - run.first_line) & kMaxLineOffset, row.discriminator}};
}

Address DebugInfo::EndOfPlace(SubprogramId id, Address address) const {
  const Subprogram& function = subprograms_[id];
  const auto run = std::ranges::upper_bound(function.runs, address, {},
                                            &Subprogram::Run::begin);
  const std::optional<LineTable>& lines = units_[function.unit].lines;
  return std::min(run == function.runs.end() ? kOutside : run->begin,
                  lines ? lines->After(address) : kOutside);
}

}  // namespace slimprof::internal::program
