#include "program/functions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "base/errors.h"

namespace slimprof::internal::program {
namespace {

// Cuts `name` at the last occurrence of each suffix, unless another dot
// follows.
std::string_view WithoutSuffixes(std::string_view name,
                                 std::span<const std::string_view> suffixes) {
  for (const std::string_view suffix : suffixes) {
    const size_t at = name.rfind(suffix);
    if (at != std::string_view::npos &&
        name.find('.', at + suffix.size()) == std::string_view::npos)
      name = name.substr(0, at);
  }
  return name;
}

constexpr std::array<std::string_view, 10> kSymbolSuffixes = {
    ".cleanup", ".destroy", ".resume", ".cold",       ".warm",
    ".llvm.",   ".part.",   ".isra.",  ".constprop.", ".lto_priv."};

// GCC gives a local C++ function no linkage name, so DWARF has only the plain
// one. Its symbol holds the identifier of that.
class PlainNames {
 public:
  void Add(std::string_view name) {
    if (name.starts_with("operator")) has_operators_ = true;
    name.remove_prefix(name.starts_with('~') ? 1 : 0);
    identifiers_.insert(ToAbsl(name.substr(0, name.find('<'))));
  }

  bool MayName(std::string_view symbol) const {
    if (identifiers_.empty() || !symbol.starts_with("_Z")) return false;
    if (has_operators_) return true;
    for (size_t at = 0, length = 0; at < symbol.size(); ++at) {
      if (absl::ascii_isdigit(symbol[at])) {
        length = std::min((10 * length) + (symbol[at] - '0'), symbol.size());
      } else if (length != 0) {
        if (identifiers_.contains(ToAbsl(symbol.substr(at, length))))
          return true;
        at += std::exchange(length, 0) - 1;
      }
    }
    return false;
  }

 private:
  HashSet<absl::string_view> identifiers_;
  bool has_operators_ = false;
};

}  // namespace

std::string_view WithoutCloneSuffix(std::string_view name) {
  return WithoutSuffixes(name,
                         std::array<std::string_view, 2>{".llvm.", ".part."});
}

Function& Functions::Named(NameId name) {
  Function*& function = by_name_[name];
  if (function == nullptr) function = &functions_.emplace_back(Function{name});
  return *function;
}

Function* Functions::Find(NameId name) {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void Functions::ReadUnit(DebugInfo::UnitId unit) {
  if (!status_.ok()) return;
  std::vector<AddressRange> added;
  status_ = debug_.ReadUnit(
      unit, [&](NameId name, DebugInfo::SubprogramId id, AddressRange range) {
        Function& function = Named(name);
        function.ranges.push_back(range);
        pieces_.try_emplace(range.begin, Piece{range, &function, id});
        added.push_back(range);
        last_ = nullptr;
      });
  if (!from_symbols_) return;
  for (const AddressRange range : added) {
    for (const CodeSymbol& symbol : image_.SymbolsIn(range)) AddSymbol(symbol);
  }
}

Piece* Functions::KnownPieceAt(Address address) {
  const auto after = pieces_.upper_bound(address);
  if (after == pieces_.begin() || address >= std::prev(after)->second.range.end)
    return nullptr;
  return &std::prev(after)->second;
}

void Functions::AddSymbol(const CodeSymbol& symbol) {
  if (symbol.size == 0 || !added_symbols_.insert(&symbol).second) return;
  const absl::StatusOr<NameId> name =
      names_.Intern(WithoutSuffixes(symbol.name, kSymbolSuffixes));
  if (!name.ok()) return status_.Update(name.status());
  if (Piece* const piece = KnownPieceAt(symbol.address)) {
    if (piece->function->name == *name) return;
    piece->function->known_by_symbol = true;
    piece->function->aliases.push_back(*name);
    return;
  }
  Function& function = Named(*name);
  function.known_by_symbol = true;
  function.ranges.push_back({symbol.address, symbol.address + symbol.size});
  pieces_.try_emplace(symbol.address,
                      Piece{function.ranges.back(), &function, std::nullopt});
  last_ = nullptr;
}

// Adds the symbols of the last function that begins at or before `address`.
void Functions::ReadSymbolsBefore(Address address) {
  std::span<const CodeSymbol> before = image_.SymbolsIn({0, address + 1});
  while (!before.empty() && before.back().size == 0)
    before = before.first(before.size() - 1);
  if (before.empty()) return;
  const Address start = before.back().address;
  if (const auto unit = debug_.UnitAt(start)) ReadUnit(*unit);
  for (const CodeSymbol& symbol : image_.SymbolsIn({start, start + 1}))
    AddSymbol(symbol);
}

const Piece* Functions::PieceAt(Address address) {
  if (last_ != nullptr && address >= last_->range.begin && address < last_end_)
    return last_;
  if (address == kOutside) return nullptr;
  if (const auto unit = debug_.UnitAt(address)) ReadUnit(*unit);
  const Piece* piece = KnownPieceAt(address);
  if (piece == nullptr && from_symbols_) {
    ReadSymbolsBefore(address);
    piece = KnownPieceAt(address);
  }
  if (piece == nullptr) return nullptr;
  const auto next = pieces_.upper_bound(address);
  last_end_ = std::min(piece->range.end,
                       next == pieces_.end() ? kOutside : next->first);
  return last_ = piece;
}

Place Functions::PlaceOf(Address address) {
  const Piece* const piece = PieceAt(address);
  if (piece == nullptr || !piece->subprogram || !status_.ok()) return {};
  const absl::StatusOr<Place> place =
      debug_.PlaceOf(*piece->subprogram, address);
  if (!place.ok()) status_ = place.status();
  return place.value_or(Place{});
}

void Functions::Complete(const HashSet<NameId>& names) {
  HashSet<absl::string_view> texts;
  HashSet<Guid> guids;
  PlainNames plain;
  for (const NameId id : names) {
    const NameRef name = names_.Get(id);
    if (!name.has_text()) guids.insert(name.guid());
    if (!name.has_text()) continue;
    texts.insert(ToAbsl(name.text()));
    if (!name.text().starts_with("_Z") && !name.text().starts_with("_R"))
      plain.Add(name.text());
  }
  const auto is_wanted = [&](std::string_view name) {
    return texts.contains(ToAbsl(name)) ||
           (!guids.empty() && guids.contains(GuidOf(name)));
  };
  std::vector<Address> found;
  for (const CodeSymbol& symbol : image_.symbols()) {
    const std::string_view name = symbol.name;
    bool wanted = is_wanted(name) || (symbol.is_local && plain.MayName(name));
    for (size_t dot = name.find('.'); !wanted && dot != std::string_view::npos;
         dot = name.find('.', dot + 1))
      wanted = is_wanted(name.substr(0, dot));
    if (wanted) found.push_back(symbol.address);
    constexpr ptrdiff_t kSymbolsPerRelease = 16384;
    if ((&symbol - image_.symbols().data() + 1) % kSymbolsPerRelease == 0)
      image_.Release();
  }
  for (const Address address : found) PieceAt(address);
}

void Functions::ReadAll() {
  for (DebugInfo::UnitId unit = 0; unit < debug_.unit_count(); ++unit) {
    ReadUnit(unit);
    image_.Release();
  }
  if (!from_symbols_) return;
  for (const CodeSymbol& symbol : image_.symbols()) AddSymbol(symbol);
}

std::vector<Piece> Functions::FoldedInto(std::span<const Piece* const> pieces) {
  std::vector<std::pair<DebugInfo::SubprogramId, Address>> kept;
  for (const Piece* piece : pieces)
    kept.emplace_back(*piece->subprogram, piece->range.begin);
  const auto found = debug_.FindFoldedInto(kept);
  status_.Update(found.status());
  std::vector<Piece> folded;
  if (!found.ok()) return folded;
  for (const auto& [index, name, subprogram] : *found) {
    const AddressRange range = pieces[index]->range;
    Function& function = Named(name);
    if (std::ranges::count(function.ranges, range.begin,
                           &AddressRange::begin) == 0)
      function.ranges.push_back(range);
    folded.push_back({range, &function, subprogram});
  }
  return folded;
}

Piece Functions::Exchange(const Piece& piece) {
  return std::exchange(pieces_.at(piece.range.begin), piece);
}

bool Functions::IsEntry(const Piece& piece) const {
  const Function& function = *piece.function;
  const bool any_will_do =
      function.known_by_symbol ||
      (function.ranges.size() == 1 && debug_.CopiesAt(piece.range.begin) == 1);
  return std::ranges::any_of(
      image_.SymbolsIn(piece.range), [&](const CodeSymbol& symbol) {
        return any_will_do || WithoutCloneSuffix(symbol.name) ==
                                  names_.Get(function.name).text();
      });
}

}  // namespace slimprof::internal::program
