#include "ops/merge/rename.h"

#include <functional>
#include <utility>

#include "base/errors.h"
#include "io/decimal_guids.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/view.h"

namespace slimprof::internal {
namespace {

absl::StatusOr<std::shared_ptr<UnionSource>> RenameFunctions(
    SourcePtr& functions,
    const std::function<std::optional<NameRef>(NameRef)>& rename) {
  for (const auto [id, name] : NameReader(functions->names())) {
    if (!rename(name)) continue;
    // In key order, since the first of two functions gives the attributes.
    ASSIGN_OR_RETURN(auto renamed,
                     UnionSource::Create(
                         {{ViewSubset(functions, KeyOrder(*functions))}},
                         {.collision = Collision::kHottest, .rename = rename}));
    functions = renamed;
    return renamed;
  }
  return nullptr;
}

}  // namespace

void RenameByRules(const Renames& rules, bool hashed, MergeOptions& options) {
  if (!hashed && rules.empty()) return;
  options.rename = [&rules,
                    hashed](std::string_view name) -> std::optional<NameRef> {
    const auto rule = rules.find(ToAbsl(name));
    if (rule != rules.end()) name = rule->second;
    if (const auto guid = hashed ? ParseGuid(name) : std::nullopt)
      return NameRef(*guid);
    return rule == rules.end() ? std::nullopt : std::optional(NameRef(name));
  };
  // A rule finds a GUID by the name that it stands for, or by its digits.
  HashMap<Guid, NameRef> by_guid;
  for (const auto& [from, to] : rules) {
    const std::optional<Guid> digits = ParseGuid(from);
    const std::optional<Guid> new_digits = ParseGuid(to);
    const NameRef name = new_digits ? NameRef(*new_digits) : NameRef(to);
    if (digits) {
      by_guid.try_emplace(*digits, name).first->second = name;
    } else {
      by_guid.try_emplace(GuidOf(from), name);
    }
  }
  options.rename_guid = [by_guid = std::move(by_guid)](Guid guid) {
    const auto rule = by_guid.find(guid);
    return rule == by_guid.end() ? std::nullopt : std::optional(rule->second);
  };
}

void Renamer::Learn(const NameTable& names) {
  if (!options_.rename || options_.rename_guid) return;
  for (const auto [id, name] : NameReader(names)) {
    if (!name.has_text()) continue;
    if (const auto renamed = options_.rename(name.text())) {
      learnt_.try_emplace(name.guid(), *renamed);
    }
  }
}

std::optional<NameRef> Renamer::Learnt(NameRef name) const {
  const auto found =
      name.has_text() ? learnt_.end() : learnt_.find(name.guid());
  return found == learnt_.end() ? std::nullopt : std::optional(found->second);
}

absl::StatusOr<std::shared_ptr<UnionSource>> Renamer::Apply(
    ProfileData& input) const {
  if (!options_.rename && !options_.rename_guid) return nullptr;
  const auto rename = [this](NameRef name) {
    if (name.has_text()) {
      return options_.rename ? options_.rename(name.text()) : std::nullopt;
    }
    return options_.rename_guid ? options_.rename_guid(name.guid())
                                : Learnt(name);
  };
  const bool by_guid =
      options_.rename_guid && input.functions->names().guid_only_count() > 0;
  ASSIGN_OR_RETURN(input.properties.symbols,
                   RenameSymbols(input.properties.symbols, [&](NameRef symbol) {
                     return rename(by_guid ? symbol.guid() : symbol);
                   }));
  return RenameFunctions(input.functions, rename);
}

absl::StatusOr<std::shared_ptr<UnionSource>> Renamer::ApplyToSum(
    ProfileData& sum) const {
  if (learnt_.empty() || sum.functions->names().guid_only_count() == 0) {
    return nullptr;
  }
  return RenameFunctions(sum.functions,
                         [this](NameRef name) { return Learnt(name); });
}

}  // namespace slimprof::internal
