#include <algorithm>
#include <vector>

#include "base/errors.h"
#include "base/hash_table.h"
#include "slimprof/backends/arena.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/view.h"

namespace slimprof {
namespace internal {
namespace {

// The functions that some names lead to through calls and inlinees. An object
// file does not list a helper that was inlined away, and the compiler finds a
// renamed function by the old name at its call site.
class CallClosure {
 public:
  explicit CallClosure(const FunctionSource& source)
      : source_(source),
        taken_(source.size()),
        seen_(source.names().size()),
        entered_(source.contexts() == nullptr ? 0 : source.contexts()->size()) {
  }

  void Add(NameId name) {
    if (seen_[Index(name)]) return;
    seen_[Index(name)] = true;
    pending_.push_back(name);
  }

  absl::StatusOr<std::vector<uint32_t>> Functions() {
    std::string scratch;
    while (!pending_.empty()) {
      const NameRef name = source_.names().Get(pending_.back(), scratch);
      pending_.pop_back();
      RETURN_IF_ERROR(source_.contexts() == nullptr
                          ? Take(source_.FindName(name))
                          : TakeContexts(name));
    }
    return FunctionsWhere(source_, [&](uint32_t i) { return taken_[i]; });
  }

 private:
  absl::Status Take(std::optional<size_t> function) {
    if (!function || taken_[*function]) return absl::OkStatus();
    taken_[*function] = true;
    RETURN_IF_ERROR(source_.Decode(*function, tree_));
    for (const Node& node : tree_.nodes) Add(node.name);
    for (const NamedCount& target : tree_.targets) Add(target.name);
    return absl::OkStatus();
  }

  // Takes the contexts that a compiler loads: those that end in `name`, and all
  // below those.
  absl::Status TakeContexts(NameRef name) {
    const ContextTrie& trie = *source_.contexts();
    const NameTable& names = source_.names();
    std::vector<ContextId> below;
    for (const ContextId id : trie.EndingIn(*names.Find(name), names)) {
      if (source_.FindContext(id)) below.push_back(trie.Plain(id));
    }
    while (!below.empty()) {
      const ContextId id = below.back();
      below.pop_back();
      if (entered_[Index(id)]) continue;
      entered_[Index(id)] = true;
      RETURN_IF_ERROR(Take(source_.FindContext(id)));
      for (const ContextId callee : trie.Children(id, names))
        below.push_back(callee);
    }
    return absl::OkStatus();
  }

  const FunctionSource& source_;
  std::vector<bool> taken_;    // By function.
  std::vector<bool> seen_;     // By name.
  std::vector<bool> entered_;  // By context.
  std::vector<NameId> pending_;
  FunctionTree tree_;
};

// The names under every suffix policy, since a list of functions does not tell
// which policy each has.
std::vector<std::string> Spellings(std::span<const std::string> functions,
                                   const ProfileFlags& flags) {
  std::vector<std::string> spellings;
  for (const std::string& function : functions) {
    for (const auto policy :
         {SuffixPolicy::kNone, SuffixPolicy::kSelected, SuffixPolicy::kAll}) {
      spellings.emplace_back(CanonicalName(function, policy, flags));
    }
    // LLVM 24 cuts this off first.
    if (const std::string_view cfi = ".cfi"; function.ends_with(cfi)) {
      spellings.emplace_back(
          CanonicalName(function.substr(0, function.size() - cfi.size()),
                        SuffixPolicy::kSelected, flags));
    }
  }
  std::ranges::sort(spellings);
  spellings.erase(std::ranges::unique(spellings).begin(), spellings.end());
  return spellings;
}

SymbolList SymbolsAmong(const SymbolList& symbols,
                        const std::vector<std::string>& names) {
  HashSet<Guid> wanted;
  for (const std::string& name : names) wanted.insert(GuidOf(name));
  return FilterSymbols(symbols, [&](NameRef symbol) {
    return symbol.has_text() ? std::ranges::binary_search(names, symbol.text())
                             : wanted.contains(symbol.guid());
  });
}

absl::StatusOr<size_t> Extract(const Profile& whole,
                               std::span<const std::string> functions,
                               Output& output, WriteOptions options,
                               const ExtractOptions& extract) {
  ProfileData data = DataOf(whole);
  const SourcePtr source = data.functions;
  CallClosure closure(*source);
  // Clang takes a symbol for cold unless the name table has it.
  std::vector<std::string> mentioned;
  const std::vector<std::string> spellings =
      Spellings(functions, whole.flags());
  for (const std::string& name : spellings) {
    if (const auto id = source->names().Find(name)) {
      closure.Add(*id);
      mentioned.push_back(name);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<uint32_t> reached, closure.Functions());
  ASSIGN_OR_RETURN(data.functions, CopySubset(*source, reached));
  ASSIGN_OR_RETURN(data.properties.summary,
                   extract.summary
                       ? *extract.summary
                       : whole.GetSummary({.threads = options.threads}));
  SymbolList& symbols = data.properties.symbols;
  if (extract.cut_symbols) symbols = SymbolsAmong(symbols, spellings);
  symbols = SymbolsOfPart(symbols, source->names(), data.functions->names(),
                          mentioned);
  ASSIGN_OR_RETURN(const Profile part,
                   MakeProfile(std::move(data), ArenaBackend()));
  options.format = Format::kExtendedBinary;
  options.extra_names = mentioned;
  options.keep_summary = true;
  // Clang goes by the flag alone, however wide the whole's discriminators are.
  options.infer_flow_sensitive = false;
  RETURN_IF_ERROR(WriteProfile(part, output, options));
  return part.size();
}

}  // namespace
}  // namespace internal

absl::StatusOr<size_t> ExtractProfile(const Profile& whole,
                                      absl::Span<const std::string> functions,
                                      Output& output, WriteOptions options,
                                      const ExtractOptions& extract) {
  return internal::CatchOutOfMemory(internal::Extract, whole, functions, output,
                                    std::move(options), extract);
}

}  // namespace slimprof
