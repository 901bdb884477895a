#include "storage/profile/symbol_list.h"

#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "names/name_merge.h"
#include "names/name_pool.h"
#include "names/packed_names.h"

namespace slimprof::internal {

SymbolList FilterSymbols(const SymbolList& symbols,
                         absl::FunctionRef<bool(std::string_view)> keep) {
  if (symbols == nullptr) return nullptr;
  PackedNames::Builder kept;
  for (const auto [id, symbol] : NameReader(*symbols)) {
    if (keep(symbol.text())) kept.Add(symbol.text());
  }
  return kept.text_count() == 0 ? nullptr : kept.Finish();
}

absl::StatusOr<SymbolList> RenameSymbols(
    const SymbolList& symbols,
    absl::FunctionRef<std::optional<NameRef>(std::string_view)> rename) {
  const auto renamed = std::make_shared<NamePool>();
  absl::Status status;
  SymbolList others = FilterSymbols(symbols, [&](std::string_view old) {
    const std::optional<NameRef> name = rename(old);
    if (name && name->has_text())
      status.Update(renamed->Intern(*name).status());
    return !name;
  });
  RETURN_IF_ERROR(status);
  if (renamed->size() == 0) return others;
  std::vector<SymbolList> lists = {renamed};
  if (others != nullptr) lists.push_back(others);
  ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables(lists));
  return merged.names;
}

SymbolList SymbolsOfPart(const SymbolList& symbols, const NameTable& whole,
                         const NameTable& part,
                         std::span<const std::string> sorted_extra_names) {
  return FilterSymbols(symbols, [&](std::string_view symbol) {
    return !whole.Find(symbol) || part.Find(symbol) ||
           std::ranges::binary_search(sorted_extra_names, symbol);
  });
}

SymbolList WithoutUnusedNames(const SymbolList& symbols, const NameTable& names,
                              absl::FunctionRef<bool(NameId)> in_use) {
  if (symbols == nullptr) return nullptr;
  std::vector<bool> leaves;
  const auto mark = [&](bool used) {
    NameReader reader(names);
    for (size_t i = 0; i < names.size(); ++i) {
      if (in_use(ToNameId(i)) != used) continue;
      if (const auto symbol = symbols->Find(reader.Get(ToNameId(i)))) {
        leaves.resize(symbols->size());
        leaves[Index(*symbol)] = !used;
      }
    }
  };
  mark(/*used=*/false);
  if (leaves.empty()) return symbols;
  // Such a table may hold a name twice, and only one of the two be in use.
  if (!names.ordered()) mark(/*used=*/true);
  size_t next = 0;
  return FilterSymbols(symbols,
                       [&](std::string_view) { return !leaves[next++]; });
}

}  // namespace slimprof::internal
