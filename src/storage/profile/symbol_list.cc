#include "storage/profile/symbol_list.h"

#include <string_view>
#include <vector>

#include "base/errors.h"
#include "names/name_merge.h"
#include "names/name_pool.h"
#include "names/packed_names.h"

namespace slimprof::internal {
namespace {

constexpr std::string_view kPlaceholder = "<none>";

bool HasRealNames(const SymbolList& symbols) {
  return symbols != nullptr &&
         (symbols->size() != 1 || !symbols->Find(kPlaceholder));
}

}  // namespace

SymbolList FilterSymbols(const SymbolList& symbols,
                         absl::FunctionRef<bool(NameRef)> keep) {
  if (!HasRealNames(symbols)) return symbols;
  PackedNames::Builder kept;
  std::vector<Guid> guids;
  for (const auto [id, symbol] : NameReader(*symbols)) {
    if (!keep(symbol)) continue;
    if (symbol.has_text()) {
      kept.Add(symbol.text());
    } else {
      guids.push_back(symbol.guid());
    }
  }
  if (kept.text_count() == 0 && guids.empty()) kept.Add(kPlaceholder);
  return kept.Finish(std::move(guids));
}

absl::StatusOr<SymbolList> RenameSymbols(
    const SymbolList& symbols,
    absl::FunctionRef<std::optional<NameRef>(NameRef)> rename) {
  if (!HasRealNames(symbols)) return symbols;
  const auto renamed = std::make_shared<NamePool>();
  absl::Status status;
  SymbolList others = FilterSymbols(symbols, [&](NameRef old) {
    const std::optional<NameRef> name = rename(old);
    if (name && (name->has_text() || !old.has_text()))
      status.Update(renamed->Intern(*name).status());
    return !name;
  });
  RETURN_IF_ERROR(status);
  if (renamed->size() == 0) return others;
  return JoinSymbolsOfParts(others, renamed);
}

absl::StatusOr<SymbolList> UniteSymbols(const SymbolList& a,
                                        const SymbolList& b) {
  if (b == nullptr) return a;
  std::vector<SymbolList> lists = {b};
  if (a != nullptr) lists.push_back(a);
  ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables(lists));
  return merged.names;
}

absl::StatusOr<SymbolList> JoinSymbolsOfParts(const SymbolList& a,
                                              const SymbolList& b) {
  if (a != nullptr && !HasRealNames(b)) return a;
  return UniteSymbols(HasRealNames(a) ? a : nullptr, b);
}

SymbolList SymbolsOfPart(const SymbolList& symbols, const NameTable& whole,
                         const NameTable& part,
                         std::span<const std::string> extra_names) {
  NamePool extra;
  // A name that is too long for a pool is in no list.
  for (const std::string& name : extra_names) extra.Intern(name).IgnoreError();
  return FilterSymbols(symbols, [&](NameRef symbol) {
    return !whole.Find(symbol) || part.Find(symbol) || extra.Find(symbol);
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
  return FilterSymbols(symbols, [&](NameRef) { return !leaves[next++]; });
}

}  // namespace slimprof::internal
