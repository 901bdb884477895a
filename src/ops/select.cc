#include "slimprof/select.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "ops/derive.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"

namespace slimprof {
namespace internal {
namespace {

// Asks Selection::is_equivalent at most once about each name.
class EquivalentNames {
 public:
  EquivalentNames(const NameTable& names, const Selection& selection)
      : names_(names),
        selection_(selection),
        asked_(names.size()),
        answers_(names.size()) {}

  bool Contains(NameId id) {
    if (!asked_[Index(id)] && selection_.is_equivalent && names_.HasText(id)) {
      asked_[Index(id)] = true;
      answers_[Index(id)] =
          selection_.is_equivalent(names_.Get(id, scratch_).text());
    }
    return answers_[Index(id)];
  }
  void Add(NameId id) { asked_[Index(id)] = answers_[Index(id)] = true; }

 private:
  const NameTable& names_;
  const Selection& selection_;
  std::vector<bool> asked_;
  std::vector<bool> answers_;
  std::string scratch_;
};

std::vector<uint32_t> ChooseContexts(const FunctionSource& source,
                                     std::span<const std::string_view> wanted,
                                     const Selection& selection) {
  EquivalentNames names(source.names(), selection);
  for (const std::string_view name : wanted) {
    if (const auto id = source.names().Find(name)) names.Add(*id);
  }
  const ContextTrie& trie = *source.contexts();
  std::vector<bool> taken(trie.size());
  for (size_t i = 0; i < source.size(); ++i) {
    const FunctionKey key = source.key(i);
    if (names.Contains(key.name)) taken[Index(trie.Plain(key.context))] = true;
  }
  // A caller's id is below its callees'.
  for (size_t i = 1; i < trie.size(); ++i) {
    if (taken[Index(trie.vertex(ToContextId(i)).parent)]) taken[i] = true;
  }
  return FunctionsWhere(
      source, [&](uint32_t i) { return taken[Index(source.key(i).context)]; });
}

std::vector<uint32_t> Choose(const Profile& profile,
                             const Selection& selection) {
  const SourcePtr source = DataOf(profile).functions;
  std::vector<std::string_view> wanted;
  for (const std::string& name : selection.functions) {
    wanted.push_back(CanonicalName(name, selection.policy, profile.flags()));
  }
  if (source->contexts() != nullptr)
    return ChooseContexts(*source, wanted, selection);
  std::vector<uint32_t> chosen;
  for (const std::string_view name : wanted) {
    if (const auto function = source->FindName(name)) {
      chosen.push_back(static_cast<uint32_t>(*function));
    }
  }
  if (selection.is_equivalent) {
    EquivalentNames names(source->names(), selection);
    for (const uint32_t function : chosen)
      names.Add(source->key(function).name);
    for (uint32_t i = 0; i < source->size(); ++i) {
      if (names.Contains(source->key(i).name)) chosen.push_back(i);
    }
  }
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

absl::StatusOr<Profile> Copy(const Profile& from,
                             std::span<const uint32_t> functions,
                             Backend backend) {
  ProfileData data = DataOf(from);
  ASSIGN_OR_RETURN(data.properties.summary, from.GetSummary());
  data.properties.known_part |= functions.size() < from.size();
  const SourcePtr whole = data.functions;
  ASSIGN_OR_RETURN(data.functions, CopySubset(*whole, functions));
  data.properties.symbols = SymbolsOfPart(
      data.properties.symbols, whole->names(), data.functions->names());
  return MakeProfile(std::move(data), backend, {.eager = true});
}

absl::Status SelectMore(const Profile& from, const Selection& selection,
                        Profile& into) {
  RETURN_IF_ERROR(CheckSameKind(from.flags(), into.flags(), "combine"));
  const SourcePtr source = DataOf(from).functions;
  std::vector<uint32_t> chosen = Choose(from, selection);
  std::erase_if(chosen, [&](uint32_t function) {
    return PortableKey(*source, function).IsIn(into);
  });
  if (chosen.empty()) return absl::OkStatus();
  // All of it is decoded before `into` changes.
  ASSIGN_OR_RETURN(const Profile added, Copy(from, chosen, into.backend()));
  const SourcePtr copies = DataOf(added).functions;
  // The list gets back the names that the part now mentions again, unless it
  // was dropped.
  ProfileData data = DataOf(into);
  if (SymbolList& symbols = data.properties.symbols;
      symbols != nullptr || into.size() == 0) {
    const SymbolList mentioned =
        FilterSymbols(DataOf(added).properties.symbols, [&](NameRef symbol) {
          return copies->names().Find(symbol).has_value();
        });
    ASSIGN_OR_RETURN(symbols, JoinSymbolsOfParts(symbols, mentioned));
  }
  if (!data.properties.summary) {
    data.properties.summary = DataOf(added).properties.summary;
    data.properties.known_part = DataOf(added).properties.known_part;
  }
  if (!into.backend().editable()) {
    ASSIGN_OR_RETURN(data.functions,
                     UnionSource::Create({{data.functions}, {copies}}));
    ASSIGN_OR_RETURN(
        into, MakeProfile(std::move(data), into.backend(), {.eager = true}));
    return absl::OkStatus();
  }
  for (size_t i = 0; i < copies->size(); ++i) {
    ASSIGN_OR_RETURN(const FunctionSamples samples,
                     ProfileAccess::StateOf(added).storage->Open(i));
    ASSIGN_OR_RETURN(FunctionEditor editor,
                     PortableKey(*copies, i).EditIn(into));
    RETURN_IF_ERROR(editor.Merge(samples));
  }
  ProfileAccess::StateOf(into).properties = std::move(data.properties);
  return absl::OkStatus();
}

}  // namespace
}  // namespace internal

std::string_view CanonicalName(std::string_view name, SuffixPolicy policy,
                               const ProfileFlags& flags) {
  if (policy == SuffixPolicy::kNone) return name;
  if (policy == SuffixPolicy::kAll) return name.substr(0, name.find('.'));
  for (const std::string_view marker :
       {std::string_view(".llvm."), std::string_view(".part."),
        internal::kUniqueSuffix}) {
    if (marker == internal::kUniqueSuffix && flags.unique_suffixes) continue;
    const size_t at = name.rfind(marker);
    if (at != std::string_view::npos &&
        name.rfind('.') == at + marker.size() - 1) {
      name = name.substr(0, at);
    }
  }
  return name;
}

absl::StatusOr<Profile> SelectFunctions(const Profile& from,
                                        const Selection& selection,
                                        Backend backend) {
  return internal::CatchOutOfMemory([&] {
    return internal::Copy(from, internal::Choose(from, selection), backend);
  });
}

absl::Status SelectMoreFunctions(const Profile& from,
                                 const Selection& selection, Profile& into) {
  return internal::CatchOutOfMemory(internal::SelectMore, from, selection,
                                    into);
}

}  // namespace slimprof
