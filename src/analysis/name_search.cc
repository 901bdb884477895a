#include "analysis/name_search.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"
#include "cli/framework/printer.h"
#include "cli/shared/report_command.h"
#include "spelling/demangle.h"

namespace slimprof::internal::cli {
namespace {

// The words that a demangler may print without finding them in the name.
constexpr std::string_view kOwnWords =
    "std allocator basic_string basic_istream basic_ostream basic_iostream "
    "char_traits "
    "operator new delete co_await const volatile restrict noexcept throw "
    "decltype sizeof "
    "alignof typeid nullptr auto void bool true false unsigned signed short "
    "long int "
    "wchar_t char8_t char16_t char32_t __int128 __float128 _Float double half "
    "_Complex __vector anonymous namespace lambda unnamed type default arg "
    "parm this abi "
    "non virtual covariant return thunk to TLS init wrapper function for "
    "transaction "
    "clone static_cast dynamic_cast const_cast reinterpret_cast "
    "closure shim as dyn mut fn unsafe extern str usize isize u8 u16 u32 u64 "
    "u128 i8 i16 i32 i64 i128 f32 f64 ull";

bool IsIdentifier(char c) { return absl::ascii_isalnum(c) || c == '_'; }

enum class Source : uint8_t { kProfile, kSymbolList, kProgram };

void ForEachName(const NameSources& sources,
                 absl::FunctionRef<void(std::string_view, Source)> visit) {
  const auto visit_table = [&](const NameTable& table, Source source) {
    for (const auto [id, name] : NameReader(table)) {
      if (name.has_text()) {
        if (!name.text().starts_with("_ZTV")) visit(name.text(), source);
      } else if (sources.binary != nullptr) {
        if (const auto function = sources.binary->Find(name))
          visit(NameInProfile(*sources.binary, *function), source);
      }
    }
  };
  for (const NameTable* table : sources.profiles)
    visit_table(*table, Source::kProfile);
  if (sources.symbols != nullptr)
    visit_table(*sources.symbols, Source::kSymbolList);
  if (sources.binary == nullptr) return;
  for (const auto [id, name] : NameReader(sources.binary->names())) {
    if (name.has_text() && NameParts(name.text()).clone.empty())
      visit(name.text(), Source::kProgram);
  }
}

enum class Match : uint8_t {
  kStored,
  kWhole,
  kLastPart,
  kPartOfShort,
  kPart,
  kNone
};

// `needs_more` tells whether a match that takes the full text is of any use.
Match MatchOf(std::string_view query, std::string_view name, bool needs_more) {
  const std::string_view own = WithoutFile(name);
  if (name == query || own == query) return Match::kStored;
  const bool has_file = own.size() != name.size();
  const NameParts parts(own);
  std::string brief = ShortName(name);
  if (brief.ends_with(kUnreadArguments) && brief != query)
    brief.resize(brief.size() - kUnreadArguments.size());
  if (brief == query || (has_file && ShortName(own) == query) ||
      (parts.stem == query && parts.clone.empty()))
    return Match::kWhole;
  if (brief.ends_with(Cat("::", query))) return Match::kLastPart;
  if (brief.find(query) != std::string::npos) return Match::kPartOfShort;
  const bool has_more = query.find_first_of("(<[") != std::string_view::npos;
  if (!has_more && !needs_more) return Match::kNone;
  const std::string full = Demangle(name);
  if (full == query || (has_file && Demangle(own) == query))
    return Match::kWhole;
  return full.find(query) != std::string::npos ||
                 name.find(query) != std::string_view::npos
             ? Match::kPart
             : Match::kNone;
}

std::vector<FoundName> SearchTexts(const std::string& query,
                                   const NameSources& sources) {
  const Sieve sieve(query);
  std::pair best(Match::kNone, Source::kProfile);
  std::set<std::string> names;
  ForEachName(sources, [&](std::string_view name, Source source) {
    if (!sieve.Passes(name)) return;
    const std::pair match(MatchOf(query, name, best.first >= Match::kPart),
                          source);
    if (match.first == Match::kNone || match > best) return;
    if (std::exchange(best, match) != match) names.clear();
    names.emplace(name);
  });
  std::vector<FoundName> found;
  found.reserve(names.size());
  for (const std::string& name : names) found.push_back({name});
  return found;
}

// The fewest edits that make `query` a part of `text`.
size_t EditsToPartOf(std::string_view query, std::string_view text,
                     std::vector<size_t>& column) {
  column.resize(query.size() + 1);
  std::iota(column.begin(), column.end(), 0);
  size_t fewest = query.size();
  for (const char c : text) {
    size_t diagonal = 0;
    for (size_t i = 1; i <= query.size(); ++i) {
      const size_t replaced =
          std::exchange(diagonal, column[i]) + (query[i - 1] == c ? 0 : 1);
      column[i] = std::min({replaced, column[i] + 1, column[i - 1] + 1});
    }
    fewest = std::min(fewest, column.back());
  }
  return fewest;
}

}  // namespace

FoundName NameAt(const NameTable& names, NameId id) {
  return {names.ToString(id),
          names.HasText(id) ? std::nullopt : std::optional(names.GuidAt(id))};
}

Sieve::Sieve(std::string_view piece) {
  while (!piece.empty()) {
    const std::string_view word(piece.begin(),
                                std::ranges::find_if_not(piece, IsIdentifier));
    piece.remove_prefix(std::min(word.size() + 1, piece.size()));
    // Numbers may be spelled in another base, and are printed with suffixes.
    const bool is_number =
        word.find_first_not_of("0123456789ul") == std::string_view::npos;
    if (!is_number && kOwnWords.find(word) == std::string_view::npos)
      identifiers_.emplace_back(word);
  }
}

bool Sieve::Passes(std::string_view stored_name) const {
  return std::ranges::all_of(
      identifiers_, [stored_name](const std::string& word) {
        return stored_name.find(word) != std::string_view::npos;
      });
}

std::vector<FoundName> FindFunctions(const std::string& query,
                                     const NameSources& sources) {
  const auto is_listed = [&sources](NameRef name) {
    return std::ranges::any_of(sources.profiles,
                               [name](const NameTable* table) {
                                 return table->Find(name).has_value();
                               }) ||
           (sources.symbols != nullptr && sources.symbols->Find(name));
  };
  if (is_listed(query)) return {{query}};
  if (uint64_t number = 0;
      absl::SimpleAtoi(query, &number) && is_listed(Guid{number}))
    return {{query, Guid{number}}};
  std::vector<FoundName> found = SearchTexts(query, sources);
  if (!found.empty() || sources.binary == nullptr) return found;
  sources.binary->ReadAll();
  return SearchTexts(query, sources);
}

Words NearestNames(const std::string& query, const NameSources& sources) {
  constexpr size_t kNames = 5;
  static constexpr size_t kComparedBytes = 128;
  const auto compared = [](std::string_view text) {
    return absl::AsciiStrToLower(ToAbsl(
        text.substr(text.size() - std::min(text.size(), kComparedBytes))));
  };
  const std::string brief = ShortName(query);
  const std::string wanted = compared(brief.substr(0, brief.find('(', 1)));
  // A name that is spelled wrong cannot be demangled.
  const bool mangled =
      brief == query && (query.starts_with("_Z") || query.starts_with("_R"));
  std::set<std::tuple<size_t, size_t, std::string>> nearest;
  std::vector<size_t> column;
  ForEachName(sources, [&](std::string_view name, Source /*source*/) {
    const std::string text = compared(mangled ? name : ShortName(name));
    const size_t edits = EditsToPartOf(wanted, text, column);
    if (edits == wanted.size() ||
        (nearest.size() == kNames && edits > std::get<0>(*nearest.rbegin())))
      return;
    nearest.emplace(edits, text.size(), name);
    if (nearest.size() > kNames) nearest.erase(std::prev(nearest.end()));
  });
  Words names;
  for (const auto& [edits, size, name] : nearest) {
    // Those that are much farther than the nearest are noise.
    if (edits <= (2 * std::get<0>(*nearest.begin())) + 1) names.push_back(name);
  }
  return names;
}

absl::Status NoSuchFunction(const std::string& path, const std::string& query,
                            const NameSources& sources, const Words& nearest) {
  std::string message =
      Cat(PrintablePath(path), ": no function matches ", Quote(query));
  if (sources.binary == nullptr &&
      std::ranges::any_of(sources.profiles, [](const NameTable* table) {
        return table->guid_only_count() != 0;
      }))
    message +=
        "\nWith MD5 names, only a whole mangled name is found, unless --binary "
        "supplies the names.";
  if (!nearest.empty()) message += "\nThe nearest are:";
  std::set<std::string> shown;
  for (const std::string& name : nearest) {
    const std::string brief = ShortName(name);
    // To offer what was asked for would not help.
    const bool in_full =
        brief == ShortName(query.substr(0, query.find('(', 1)));
    const std::string text = Visible(in_full ? Demangle(name) : brief);
    if (shown.insert(text).second) message += "\n  " + text;
  }
  return absl::NotFoundError(message);
}

}  // namespace slimprof::internal::cli
