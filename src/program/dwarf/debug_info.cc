#include "program/dwarf/debug_info.h"

#include <algorithm>
#include <map>

#include "absl/container/inlined_vector.h"
#include "base/errors.h"
#include "program/dwarf/closures.h"
#include "program/dwarf/dwarf_entries.h"
#include "program/dwarf/folded.h"
#include "program/dwarf/units.h"
#include "program/gcc.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal::program {
namespace {

bool IsAssembly(UnitEntries& unit) {
  return NumberOf(unit.root, DW_AT_language) == DW_LANG_Mips_Assembler;
}

std::string_view WithoutCoroutineSuffix(std::string_view name) {
  for (const std::string_view suffix :
       {".resume", ".destroy", ".cleanup", ".noalloc"}) {
    if (name.ends_with(suffix))
      return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

struct InlinedCall {
  Dwarf_Die entry;
  size_t depth;  // 1 if it is in the function itself.
};

// Most functions inline few others, and then need no allocation.
template <typename T>
using FewPerFunction = absl::InlinedVector<T, 16>;
using InlinedCalls = FewPerFunction<InlinedCall>;

// The inlined calls in `function` in pre-order, without those of functions that
// are nested in it.
absl::StatusOr<InlinedCalls> InlinedCallsOf(Dwarf_Die& function,
                                            const UnitEntries& unit) {
  InlinedCalls calls;
  // The depths of the calls that enclose the current entry.
  FewPerFunction<size_t> open;
  size_t foreign_depth = SIZE_MAX;
  const bool whole =
      ForEachBelow(function, [&](Dwarf_Die& entry, size_t depth) {
        if (depth > foreign_depth) return true;
        const int tag = dwarf_tag(&entry);
        foreign_depth = tag == DW_TAG_subprogram ? depth : SIZE_MAX;
        while (!open.empty() && open.back() >= depth) open.pop_back();
        if (tag != DW_TAG_inlined_subroutine) return true;
        open.push_back(depth);
        calls.push_back({entry, open.size()});
        return true;
      });
  if (!whole) return unit.file->LastError();
  return calls;
}

}  // namespace

struct DebugInfo::UnitState {
  UnitEntries* entries = nullptr;
  bool has_been_read = false;
  bool lacks_first_lines = false;
  int gcc_release = 0;
  std::optional<LineTable> lines = {};
};

struct DebugInfo::Subprogram {
  // From `begin` up to the next run, the code belongs to `scope`.
  struct Run {
    Address begin;
    ContextId scope;
    uint32_t first_line;
    // Set within an inlined function that has no name, whose code counts as the
    // line of its call.
    std::optional<LineLocation> call_site = {};
  };

  Dwarf_Die entry;
  UnitId unit;
  Identity identity;
  // For a folded function whose entries have no addresses, the kept function
  // whose addresses serve.
  std::optional<SubprogramId> model = {};
  // Prepare() fills `runs` and `sequence` when they are first needed.
  std::vector<Run> runs = {};
  uint32_t sequence = LineTable::kAnySequence;
};

struct DebugInfo::Declared {
  Dwarf_Die entry = {};
  uint32_t line = 0;  // 0 if there is none.
  bool has_namesakes = false;
};

// Finds the runs of one function. Each inlined copy covers some of its caller's
// addresses.
class DebugInfo::ScopeFinder {
 public:
  explicit ScopeFinder(DebugInfo& info) : info_(info) {}

  absl::Status Find(Subprogram& function) {
    const Identity own = function.identity;
    ASSIGN_OR_RETURN(
        const ContextId top,
        info_.scopes_.Intern(ContextTrie::Vertex{kNoContext, own.name}));
    open_.push_back({0, top, own.line});
    runs_[0] = open_.back();
    const UnitEntries* unit = info_.unit_states_[function.unit].entries;
    ASSIGN_OR_RETURN(InlinedCalls calls, InlinedCallsOf(function.entry, *unit));
    InlinedCalls models;
    if (function.model) {
      Subprogram& model = info_.subprograms_[*function.model];
      unit = info_.unit_states_[model.unit].entries;
      ASSIGN_OR_RETURN(models, InlinedCallsOf(model.entry, *unit));
      if (!std::ranges::equal(calls, models, {}, &InlinedCall::depth,
                              &InlinedCall::depth))
        calls.clear();
    }
    for (size_t i = 0; i < calls.size(); ++i) {
      RETURN_IF_ERROR(Enter(calls[i].entry, calls[i].depth));
      RETURN_IF_ERROR(
          unit->ForEachRange((function.model ? models : calls)[i].entry,
                             [this](AddressRange range) { Cover(range); }));
    }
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
    open_.resize(depth);
    if (depth >= kMaxInlineDepth)
      return OutOfRange(info_.image_.debug_file().name(), ": ",
                        TooDeepMessage());
    Run run = open_.back();
    if (!run.call_site) {
      const LineLocation site{
          static_cast<uint32_t>(NumberOf(entry, DW_AT_call_line) -
                                run.first_line) &
              kMaxLineOffset,
          static_cast<uint32_t>(NumberOf(entry, kDiscriminatorAttribute))};
      ASSIGN_OR_RETURN(const Identity callee, OriginOf(entry));
      if (callee.name == kNoName) {
        run.call_site = site;
      } else if (!IsInlinedSplitBody(entry, run.scope, site, callee.name)) {
        ASSIGN_OR_RETURN(run.scope, info_.scopes_.Intern(ContextTrie::Vertex{
                                        run.scope, callee.name, site}));
        run.first_line = callee.line;
      }
    }
    open_.push_back(run);
    return absl::OkStatus();
  }

  void Cover(AddressRange range) {
    const auto after = runs_.upper_bound(range.end);
    const auto last =
        runs_.try_emplace(after, range.end, std::prev(after)->second);
    runs_.erase(runs_.lower_bound(range.begin), last);
    runs_.emplace_hint(last, range.begin, open_.back());
  }

  // GCC may split a function and inline the body back. That looks like a call
  // of itself at its own declaration, and with a profile there is no such call.
  bool IsInlinedSplitBody(Dwarf_Die& entry, ContextId caller, LineLocation site,
                          NameId callee) const {
    return info_.naming_.gcov_version != 0 && site.line == 0 &&
           info_.scopes_.function(caller) == callee &&
           NumberOf(entry, DW_AT_call_column) ==
               InheritedNumber(entry, DW_AT_decl_column);
  }

  // The identity of an inlined call's callee. It is cached, since most inlined
  // functions have many copies.
  absl::StatusOr<Identity> OriginOf(Dwarf_Die& entry) {
    Dwarf_Die origin = entry;
    if (!Follow(origin, DW_AT_abstract_origin)) return info_.IdentityOf(&entry);
    const auto known = info_.origins_.find(origin.addr);
    if (known != info_.origins_.end()) return known->second;
    ASSIGN_OR_RETURN(const Identity identity, info_.IdentityOf(&origin));
    return info_.origins_[origin.addr] = identity;
  }

  DebugInfo& info_;
  FewPerFunction<Run> open_;  // The function, and the calls that lead here.
  std::map<Address, Run> runs_;
};

DebugInfo::DebugInfo(const Image& image, NamePool& names,
                     std::unique_ptr<Units> units)
    : image_(image),
      names_(names),
      units_(std::move(units)),
      closures_(std::make_unique<Closures>()),
      unit_states_(units_->size()) {}

DebugInfo::~DebugInfo() = default;

absl::StatusOr<std::unique_ptr<DebugInfo>> DebugInfo::Open(const Image& image,
                                                           NamePool& names) {
  ASSIGN_OR_RETURN(std::unique_ptr<Units> units, Units::Open(image));
  return std::unique_ptr<DebugInfo>(
      new DebugInfo(image, names, std::move(units)));
}

size_t DebugInfo::unit_count() const { return units_->size(); }

std::optional<DebugInfo::UnitId> DebugInfo::UnitAt(Address address) const {
  return units_->At(address);
}

size_t DebugInfo::CopiesAt(Address address) const {
  return units_->CopiesAt(address);
}

const std::vector<std::string>& DebugInfo::missing_units() const {
  return units_->split().missing();
}

const std::vector<std::string>& DebugInfo::unusable_units() const {
  return units_->split().unusable();
}

absl::StatusOr<Producers> DebugInfo::FindProducers(bool until_other) {
  Producers found;
  bool has_seen_split = false;
  for (UnitId id = 0; id < units_->size(); ++id) {
    // Each split unit is a file to open, so the first speaks for all.
    if (units_->IsSplit(id) && has_seen_split) continue;
    ASSIGN_OR_RETURN(UnitEntries* const unit, units_->EntriesOf(id));
    if (unit == nullptr || IsAssembly(*unit)) continue;
    has_seen_split |= units_->IsSplit(id);
    const int release = GccReleaseIn(InheritedText(unit->root, DW_AT_producer));
    found.newest_gcc = std::max(found.newest_gcc, release);
    found.has_others |= release == 0;
    if (found.has_others && until_other) break;
    units_->ReleasePagesAfter(id);
  }
  return found;
}

int DebugInfo::GccReleaseOf(SubprogramId subprogram) const {
  return unit_states_[subprograms_[subprogram].unit].gcc_release;
}

absl::StatusOr<std::string> DebugInfo::SourceFileOf(SubprogramId subprogram) {
  ASSIGN_OR_RETURN(
      FileEntry file,
      units_->FileOf(closures_->Declaring(subprograms_[subprogram].entry)));
  return std::move(file.path);
}

absl::StatusOr<DebugInfo::Identity> DebugInfo::IdentityOf(
    void* entry, std::string_view name) {
  if (name.empty()) name = NameOf(*static_cast<Dwarf_Die*>(entry));
  if (name.empty()) return Identity{kNoName, 0};
  Dwarf_Die declaring = *static_cast<Dwarf_Die*>(entry);
  if (naming_.gcov_version != 0) {
    name = NameBeforeCloning(name, naming_.gcov_version);
    declaring = closures_->Declaring(declaring);
  } else if (naming_.joins_coroutines) {
    name = WithoutCoroutineSuffix(name);
  }
  ASSIGN_OR_RETURN(const NameId id, names_.Intern(name));
  return Identity{id, Declare(id, &declaring)};
}

absl::StatusOr<DebugInfo::Identity> DebugInfo::IdentityAt(void* entry,
                                                          Address start) {
  Dwarf_Die origin = *static_cast<Dwarf_Die*>(entry);
  if (naming_.gcov_version == 0 || !LinkageNameOf(origin).empty())
    return IdentityOf(entry);
  const char* const symbol =
      SymbolOfLocal(image_.SymbolsIn({start, start + 1}), NameOf(origin));
  if (symbol == nullptr) return IdentityOf(entry);
  ASSIGN_OR_RETURN(const Identity identity, IdentityOf(entry, symbol));
  // GCC inlines a hot call again only if the profile has the callee's symbol.
  // It knows an inlined constructor by none of that one's symbols.
  if (Follow(origin, DW_AT_abstract_origin) && !MayBeStructor(symbol))
    origins_.try_emplace(origin.addr, identity);
  return identity;
}

uint32_t DebugInfo::Declare(NameId name, void* entry) {
  const Dwarf_Die& function = *static_cast<Dwarf_Die*>(entry);
  const auto line =
      static_cast<uint32_t>(InheritedNumber(function, DW_AT_decl_line));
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

absl::StatusOr<Declaration> DebugInfo::DeclarationOf(NameId function) {
  auto [entry, line, has_namesakes] = declarations_[Index(function)];
  ASSIGN_OR_RETURN(const FileEntry file, units_->FileOf(entry));
  return Declaration{file.path, file.directory, file.md5, line, has_namesakes};
}

absl::Status DebugInfo::ReadUnit(
    UnitId id,
    absl::FunctionRef<void(NameId, SubprogramId, AddressRange)> visit) {
  UnitState& unit = unit_states_[id];
  if (std::exchange(unit.has_been_read, true)) return absl::OkStatus();
  RETURN_IF_ERROR(OpenUnit(id));
  if (unit.entries == nullptr) return absl::OkStatus();
  unit.lacks_first_lines = !IsAssembly(*unit.entries);
  std::vector<AddressRange> ranges;
  return unit.entries->ForEachFunction([&](Dwarf_Die& entry) {
    ranges.clear();
    RETURN_IF_ERROR(unit.entries->ForEachRange(entry, [&](AddressRange range) {
      if (UnitAt(range.begin).value_or(id) == id) ranges.push_back(range);
    }));
    if (ranges.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Identity identity,
                     IdentityAt(&entry, ranges[0].begin));
    if (identity.name == kNoName) return absl::OkStatus();
    unit.lacks_first_lines &= identity.line == 0;
    subprograms_.push_back({entry, id, identity});
    for (const AddressRange range : ranges)
      visit(identity.name, static_cast<SubprogramId>(subprograms_.size() - 1),
            range);
    return absl::OkStatus();
  });
}

absl::Status DebugInfo::OpenUnit(UnitId id) {
  UnitState& unit = unit_states_[id];
  ASSIGN_OR_RETURN(unit.entries, units_->EntriesOf(id));
  if (unit.entries != nullptr)
    unit.gcc_release =
        GccReleaseIn(InheritedText(unit.entries->root, DW_AT_producer));
  return absl::OkStatus();
}

bool DebugInfo::LacksFirstLines(Address address) const {
  const std::optional<UnitId> unit = UnitAt(address);
  return unit && unit_states_[*unit].lacks_first_lines;
}

absl::StatusOr<std::vector<DebugInfo::Folded>> DebugInfo::FindFoldedInto(
    std::span<const std::pair<SubprogramId, Address>> kept) {
  std::vector<KeptFunction> functions;
  for (const auto& [id, start] : kept)
    functions.push_back(
        {start, names_.Get(subprograms_[id].identity.name).text()});
  std::vector<Folded> found;
  const auto add = [&](size_t index, UnitId unit, Dwarf_Die& entry,
                       bool has_addresses) {
    RETURN_IF_ERROR(OpenUnit(unit));
    ASSIGN_OR_RETURN(const Identity identity, IdentityOf(&entry));
    found.push_back(
        {index, identity.name, static_cast<SubprogramId>(subprograms_.size())});
    subprograms_.push_back({entry, unit, identity});
    if (!has_addresses) subprograms_.back().model = kept[index].first;
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ForEachFolded(image_, *units_, functions, add));
  return found;
}

absl::Status DebugInfo::Prepare(Subprogram& function, Address address) {
  std::optional<LineTable>& lines = unit_states_[function.unit].lines;
  if (!lines) {
    ASSIGN_OR_RETURN(lines, units_->ReadLines(function.unit));
  }
  function.sequence = lines->ChooseSequence(
      address,
      static_cast<uint32_t>(InheritedNumber(function.entry, DW_AT_decl_file)),
      function.identity.line);
  return ScopeFinder(*this).Find(function);
}

absl::StatusOr<Place> DebugInfo::PlaceOf(SubprogramId id, Address address) {
  Subprogram& function = subprograms_[id];
  if (function.runs.empty()) [[unlikely]]
    RETURN_IF_ERROR(Prepare(function, address));
  const Subprogram::Run& run = std::ranges::upper_bound(
      function.runs, address, {}, &Subprogram::Run::begin)[-1];
  if (run.call_site) return Place{run.scope, *run.call_site};
  const LineTable::Row row =
      unit_states_[function.unit].lines->Find(address, function.sequence);
  return Place{
      run.scope,
      {(row.line - run.first_line) & kMaxLineOffset, row.discriminator}};
}

std::span<const LineTable::Row> DebugInfo::RowsAt(SubprogramId id,
                                                  Address address) const {
  const Subprogram& function = subprograms_[id];
  const std::optional<LineTable>& lines = unit_states_[function.unit].lines;
  if (!lines) return {};
  return lines->FindAll(address, function.sequence);
}

Address DebugInfo::EndOfPlace(SubprogramId id, Address address) const {
  const Subprogram& function = subprograms_[id];
  const auto run = std::ranges::upper_bound(function.runs, address, {},
                                            &Subprogram::Run::begin);
  const std::optional<LineTable>& lines = unit_states_[function.unit].lines;
  return std::min(run == function.runs.end() ? kOutside : run->begin,
                  lines ? lines->After(address, function.sequence) : kOutside);
}

}  // namespace slimprof::internal::program
