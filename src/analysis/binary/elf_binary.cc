#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "analysis/binary/binary_reader.h"
#include "analysis/binary/probe_lines.h"
#include "base/errors.h"
#include "base/hash_table.h"
#include "demangle/demangle.h"
#include "program/probes.h"

namespace slimprof::internal::analysis {
namespace {

using program::Address;
using program::AddressRange;
using program::DebugInfo;

class ElfBinary final : public BinaryReader {
 public:
  absl::Status Load(const std::string& path, const std::string& debug_file) {
    ASSIGN_OR_RETURN(image_, program::Image::Open(path, {debug_file},
                                                  /*for_decoding=*/false));
    ASSIGN_OR_RETURN(debug_, DebugInfo::Open(*image_, names_));
    debug_->KeepDeclarations();
    for (const program::CodeSymbol& symbol : image_->symbols())
      RETURN_IF_ERROR(AddSymbol(symbol));
    ASSIGN_OR_RETURN(probes_, FindProbeSections(*image_));
    if (probes_) {
      RETURN_IF_ERROR(program::ForEachProbeDescriptor(
          probes_->descriptors,
          [this](const program::ProbeDescriptor& function) {
            ASSIGN_OR_RETURN(const NameId name, names_.Intern(function.name));
            IndexNewNames();
            std::vector<uint64_t>& known = functions_[Index(name)].checksums;
            if (std::ranges::count(known, function.checksum) == 0)
              known.push_back(function.checksum);
            return absl::OkStatus();
          }));
    }
    return absl::OkStatus();
  }

  const std::string& path() const override { return image_->file().path(); }
  const std::string& name() const override { return image_->file().name(); }
  const absl::Status& status() const override { return status_; }
  bool has_probes() const override { return probes_.has_value(); }
  const NamePool& names() const override { return names_; }

  bool has_unique_suffixes() const override { return !by_stem_.empty(); }

  bool has_debug_info() const override { return debug_->unit_count() != 0; }
  bool is_stripped() const override {
    return !has_debug_info() &&
           image_->FileWith(".symtab").Find(".symtab") == nullptr;
  }

  std::string DebugInfoProblem() const override {
    if (const auto& unusable = debug_->unusable_units(); !unusable.empty())
      return Cat("some lines and inlined functions are not known: ",
                 std::ranges::min(unusable));
    if (const auto& missing = debug_->missing_units(); !missing.empty())
      return Cat("its split debug information ",
                 Quote(std::ranges::min(missing)),
                 " cannot be found, so some lines and inlined functions are "
                 "not known");
    if (has_first_lines_ == false)
      return "its debug information does not say where functions begin; add "
             "-fdebug-info-for-profiling to -gline-tables-only";
    return "";
  }

  std::optional<Function> FindLoaded(NameRef name) const override {
    if (const std::optional<NameId> id = names_.Find(name))
      return Function{*id};
    if (const std::optional<NameId> id = FindUnified(name.text()))
      return Function{*id};
    if (by_stem_.empty()) return std::nullopt;
    const auto found = by_stem_.find(name.guid());
    if (found == by_stem_.end()) return std::nullopt;
    return Function{found->second, /*by_stem=*/true};
  }

  std::optional<Function> Find(NameRef name) override {
    while (!FindLoaded(name) && ReadNextUnit()) {
    }
    return FindLoaded(name);
  }

  void ReadInlineesOf(NameRef name) override {
    if (const std::optional<Function> function = FindLoaded(name))
      ReadUnitOf(function->name);
  }

  void ReadAll() override {
    while (ReadNextUnit()) {
    }
    GatherLines();
  }

  void GatherLines() override {
    if (!std::exchange(has_new_lines_, false)) return;
    const ContextTrie& scopes = debug_->scopes();
    for (size_t id = 1; id < scopes.size(); ++id) {
      const auto [caller, callee, site] = scopes.vertex(ToContextId(id));
      if (caller != kNoContext)
        functions_[Index(scopes.function(caller))].calls.emplace_back(
            callee, site.line);
    }
    const auto make_set = [](auto& list) {
      std::ranges::sort(list);
      list.erase(std::ranges::unique(list).begin(), list.end());
    };
    for (FunctionInfo& info : functions_) {
      make_set(info.lines);
      make_set(info.calls);
    }
  }

  std::optional<Declaration> DeclarationOf(NameId function) override {
    ReadUnitOf(function);
    function = OriginalOf(function);
    if (!HasSymbol(function)) {
      while (!debug_->HasDeclaration(function) && ReadNextUnit()) {
      }
    }
    if (!debug_->HasDeclaration(function)) return std::nullopt;
    absl::StatusOr<Declaration> found = debug_->DeclarationOf(function);
    status_.Update(found.status());
    if (!found.ok() || found->file.empty()) return std::nullopt;
    found->has_namesakes |= functions_[Index(function)].has_namesakes;
    return *std::move(found);
  }

  bool HasSymbol(NameId function) const override {
    return functions_[Index(function)].address != program::kOutside;
  }
  std::span<const uint16_t> LinesOf(NameId function) const override {
    return functions_[Index(OriginalOf(function))].lines;
  }
  std::span<const InlinedCall> CallsOf(NameId function) const override {
    return functions_[Index(OriginalOf(function))].calls;
  }
  std::span<const uint64_t> ChecksumsOf(NameId function) const override {
    return functions_[Index(OriginalOf(function))].checksums;
  }

  std::vector<ProbeLines> LinesOfProbes(
      std::span<const NameId> functions) override {
    ProbeLineFinder::Functions search;
    for (const NameId function : functions) {
      if (const auto start = DeclarationOf(function))
        search[OriginalOf(function)].first_line = start->line;
    }
    if (probes_ && !search.empty())
      status_.Update(ProbeLineFinder{*image_, *debug_, names_, pieces_}.Find(
          *probes_, search));
    IndexNewNames();
    std::vector<ProbeLines> lines;
    for (const NameId function : functions)
      lines.push_back(search[OriginalOf(function)].lines);
    return lines;
  }

  std::string_view CounterRecords() override {
    return EitherSection("__llvm_prf_data", "__llvm_covdata");
  }
  std::string_view CounterNames() override {
    return EitherSection("__llvm_prf_names", "__llvm_covnames");
  }

 private:
  struct FunctionInfo {
    Address address = program::kOutside;  // Of a symbol.
    NameId original = kNoName;            // Of a clone, such as "f.cold".
    bool has_namesakes = false;
    std::vector<uint64_t> checksums = {};
    std::vector<uint16_t> lines = {};
    std::vector<InlinedCall> calls = {};
  };

  std::string_view EitherSection(const char* first, const char* second) {
    for (const char* title : {first, second}) {
      const program::Section* const section = image_->file().Find(title);
      if (section == nullptr) continue;
      const absl::StatusOr<std::string_view> bytes =
          image_->file().Contents(*section);
      status_.Update(bytes.status());
      return bytes.value_or("");
    }
    return "";
  }

  absl::Status AddSymbol(const program::CodeSymbol& symbol) {
    // ARM marks code and data with symbols such as "$t".
    if (symbol.name[0] == '\0' || symbol.name[0] == '$')
      return absl::OkStatus();
    const std::string_view text = symbol.name;
    ASSIGN_OR_RETURN(const NameId name, names_.Intern(text));
    const NameParts parts(text);
    ASSIGN_OR_RETURN(
        const NameId original,
        parts.clone.empty() ? name : names_.Intern(parts.original));
    IndexNewNames();
    FunctionInfo& info = functions_[Index(name)];
    info.has_namesakes |=
        info.original != kNoName && info.address != symbol.address;
    info.original = original;
    info.address = symbol.address;
    if (functions_[Index(original)].address == program::kOutside)
      functions_[Index(original)].address = symbol.address;
    return absl::OkStatus();
  }

  // GCC calls a constructor C4, and a destructor D4, where it has inlined any
  // of their forms.
  std::optional<NameId> FindUnified(std::string_view name) const {
    if (!name.starts_with("_Z")) return std::nullopt;
    for (size_t at = 0;
         (at = name.find_first_of("CD", at + 1)) < name.size() - 2;) {
      if (name[at + 1] < '0' || name[at + 1] > '4' ||
          absl::ascii_islower(name[at + 2]))
        continue;
      for (const char* form = name[at + 1] == '4' ? "21" : "4"; *form != '\0';
           ++form) {
        std::string other(name);
        other[at + 1] = *form;
        if (const std::optional<NameId> id = names_.Find(other)) return id;
      }
    }
    return std::nullopt;
  }

  void IndexNewNames() {
    for (size_t id = functions_.size(); id < names_.size(); ++id) {
      const NameParts parts(names_.Get(ToNameId(id)).text());
      if (!parts.unique.empty())
        by_stem_.try_emplace(GuidOf(parts.stem), ToNameId(id));
    }
    functions_.resize(names_.size());
  }

  // A name with a dot is no clone if the compiler has described it.
  NameId OriginalOf(NameId function) const {
    const FunctionInfo& info = functions_[Index(function)];
    return info.original == kNoName || !info.checksums.empty() ||
                   debug_->HasDeclaration(function)
               ? function
               : info.original;
  }

  bool ReadNextUnit() {
    if (next_unit_ == debug_->unit_count() || !status_.ok()) return false;
    status_.Update(ReadUnit(next_unit_++));
    return true;
  }

  void ReadUnitOf(NameId function) {
    const Address address = functions_[Index(function)].address;
    if (const auto unit = debug_->UnitAt(address))
      status_.Update(ReadUnit(*unit));
  }

  absl::Status ReadUnit(DebugInfo::UnitId unit) {
    std::vector<std::pair<Address, CodePiece>> pieces;
    has_new_lines_ = true;
    has_first_lines_ = has_first_lines_ == true;
    absl::Status status = debug_->ReadUnit(
        unit, [&](NameId name, DebugInfo::SubprogramId id, AddressRange range) {
          pieces.push_back({range.begin, {range.end, id, name}});
          has_first_lines_ =
              has_first_lines_ == true || debug_->HasDeclaration(name);
        });
    IndexNewNames();
    for (size_t i = 0; i < pieces.size() && status.ok(); ++i)
      status = ReadLines(pieces[i].first, pieces[i].second);
    if (probes_) pieces_.insert(pieces.begin(), pieces.end());
    IndexNewNames();  // A failed unit may have added names too.
    return status;
  }

  // The other names of the function that begins at `address`: those of a
  // constructor, and the mangled one that GCC's DWARF lacks for a local
  // function. A linker may have put unrelated functions there too.
  std::vector<NameId> AliasesOf(NameId function, Address address) {
    std::vector<NameId> aliases;
    for (const program::CodeSymbol& symbol :
         image_->SymbolsIn({address, address + 1})) {
      const std::optional<NameId> name = names_.Find(symbol.name);
      if (!name || OriginalOf(*name) == function) continue;
      const std::string known = ShortName(names_.Get(function).text());
      if (("::" + ShortName(names_.Get(OriginalOf(*name)).text()))
              .ends_with("::" + known.substr(0, known.find('<'))))
        aliases.push_back(OriginalOf(*name));
    }
    return aliases;
  }

  absl::Status ReadLines(Address address, CodePiece piece) {
    const std::vector<NameId> aliases = AliasesOf(piece.function, address);
    for (const NameId alias : aliases) debug_->Declare(alias, piece.subprogram);
    const ContextTrie& scopes = debug_->scopes();
    for (ContextId last_scope = kNoContext; address < piece.end;
         address = NextPlace(*debug_, piece, address)) {
      ASSIGN_OR_RETURN(program::Place place,
                       debug_->PlaceOf(piece.subprogram, address));
      IndexNewNames();
      const bool has_entered =
          std::exchange(last_scope, place.scope) != place.scope;
      do {
        AddLine(scopes.function(place.scope), place.where);
        if (scopes.caller(place.scope) == kNoContext) {
          for (const NameId alias : aliases) AddLine(alias, place.where);
        }
        place = CallOf(*debug_, place);
      } while (has_entered && place.scope != kNoContext);
    }
    return absl::OkStatus();
  }

  void AddLine(NameId function, LineLocation where) {
    std::vector<uint16_t>& lines = functions_[Index(function)].lines;
    if (debug_->HasDeclaration(function) &&
        (lines.empty() || lines.back() != where.line))
      lines.push_back(static_cast<uint16_t>(where.line));
  }

  std::unique_ptr<program::Image> image_;
  NamePool names_;
  std::unique_ptr<DebugInfo> debug_;
  std::optional<program::ProbeSections> probes_;
  absl::Status status_;
  std::vector<FunctionInfo> functions_;  // By name id.
  HashMap<Guid, NameId> by_stem_;
  std::map<Address, CodePiece> pieces_;  // Kept only with probes.
  DebugInfo::UnitId next_unit_ = 0;
  bool has_new_lines_ = false;
  // Whether any unit read so far says where a function begins. None until one
  // has been read.
  std::optional<bool> has_first_lines_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<BinaryReader>> OpenBinaryReader(
    const std::string& path, const std::string& debug_file) {
  auto binary = std::make_unique<ElfBinary>();
  RETURN_IF_ERROR(binary->Load(path, debug_file));
  return binary;
}

}  // namespace slimprof::internal::analysis
