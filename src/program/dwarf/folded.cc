#include "program/dwarf/folded.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/hash_table.h"
#include "program/dwarf/dwarf_entries.h"
#include "program/gcc.h"

namespace slimprof::internal::program {
namespace {

absl::string_view StemOf(std::string_view name) {
  return ToAbsl(name.substr(0, name.find('.')));
}

// GNU ld cannot fold functions. lld, mold and gold can, and leave their names
// in the binary.
bool LinkerMayFold(const Image& image) {
  const ElfFile& file = image.FileWith(".comment");
  const std::string_view comment = file.DebugSection(".comment").value_or("");
  return comment.empty() || comment.find("LLD") != std::string_view::npos ||
         comment.find("mold") != std::string_view::npos ||
         image.file().Find(".note.gnu.gold-version") != nullptr;
}

// For each address, the index of its function and its other names.
struct OtherNames {
  size_t kept;
  std::vector<absl::string_view> stems = {};
};
using NamesByAddress = HashMap<Address, OtherNames>;

// Returns nothing unless there is a sign of folding, since the search that
// follows reads every line table. Constructors and destructors have aliases
// without it.
NamesByAddress FindOtherNames(const Image& image,
                              std::span<const KeptFunction> kept) {
  NamesByAddress found;
  bool has_sign = false;
  for (size_t i = 0; i < kept.size(); ++i) {
    const auto [start, name] = kept[i];
    const std::span<const CodeSymbol> symbols =
        image.SymbolsIn({start, start + 1});
    if (std::ranges::count_if(symbols, [](const CodeSymbol& symbol) {
          return symbol.size != 0;
        }) < 2)
      continue;
    for (const CodeSymbol& symbol : symbols) {
      if (symbol.size == 0 || StemOf(symbol.name) == StemOf(name)) continue;
      found.try_emplace(start, OtherNames{i})
          .first->second.stems.push_back(StemOf(symbol.name));
      has_sign = has_sign || !MayBeStructor(symbol.name);
    }
  }
  return has_sign && LinkerMayFold(image) ? found : NamesByAddress();
}

}  // namespace

absl::Status ForEachFolded(
    const Image& image, Units& units, std::span<const KeptFunction> kept,
    absl::FunctionRef<absl::Status(size_t, Units::Id, Dwarf_Die&, bool)>
        visit) {
  const NamesByAddress names = FindOtherNames(image, kept);
  HashSet<std::pair<size_t, absl::string_view>> taken;
  for (Units::Id id = 0; id < units.size() && !names.empty(); ++id) {
    units.ReleasePagesAfter(id);
    ASSIGN_OR_RETURN(const LineTable lines, units.ReadLines(id));
    std::vector<Address> starts = lines.SequenceStarts();
    starts.erase(std::ranges::unique(starts).begin(), starts.end());
    HashMap<absl::string_view, size_t> wanted;
    for (const Address start : starts) {
      const auto others = names.find(start);
      if (others == names.end()) continue;
      for (const absl::string_view stem : others->second.stems)
        wanted[stem] = others->second.kept;
    }
    if (wanted.empty()) continue;
    ASSIGN_OR_RETURN(UnitEntries* const unit, units.EntriesOf(id));
    if (unit == nullptr) continue;
    RETURN_IF_ERROR(unit->ForEachFunction([&](Dwarf_Die& entry) {
      const auto match = wanted.find(StemOf(NameOf(entry)));
      if (match == wanted.end()) return absl::OkStatus();
      bool is_here = false;
      bool has_addresses = false;
      RETURN_IF_ERROR(unit->ForEachRange(entry, [&](AddressRange range) {
        has_addresses = true;
        is_here = is_here || range.begin == kept[match->second].start;
      }));
      if (is_here == has_addresses &&
          taken.emplace(match->second, match->first).second)
        return visit(match->second, id, entry, has_addresses);
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace slimprof::internal::program
