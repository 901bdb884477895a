#include "analysis/search/name_search.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "analysis/binary/binary_reader.h"
#include "base/errors.h"
#include "demangle/demangle.h"

namespace slimprof::internal::analysis {
namespace {

// The words that a demangler may print without finding them in the name.
constexpr std::string_view kDemanglerWords =
    "std allocator basic_string basic_istream basic_ostream basic_iostream "
    "char_traits operator new delete co_await const volatile restrict noexcept "
    "throw decltype sizeof alignof typeid nullptr auto void bool true false "
    "unsigned signed short long int wchar_t char8_t char16_t char32_t __int128 "
    "__float128 _Float double half _Complex __vector anonymous namespace "
    "lambda unnamed type default arg parm this abi non virtual covariant "
    "return thunk to TLS init wrapper function for transaction clone "
    "static_cast dynamic_cast const_cast reinterpret_cast closure shim as dyn "
    "mut fn unsafe extern str usize isize u8 u16 u32 u64 u128 i8 i16 i32 i64 "
    "i128 f32 f64 ull";

bool IsIdentifier(char c) { return absl::ascii_isalnum(c) || c == '_'; }

// Saves demangling a name whose text cannot hold `piece`: every mangling spells
// out the program's own identifiers.
class Prefilter {
 public:
  explicit Prefilter(std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view word(
          piece.begin(), std::ranges::find_if_not(piece, IsIdentifier));
      piece.remove_prefix(std::min(word.size() + 1, piece.size()));
      // Numbers may be spelled in another base, and are printed with suffixes.
      const bool is_number =
          word.find_first_not_of("0123456789ul") == std::string_view::npos;
      if (!is_number && kDemanglerWords.find(word) == std::string_view::npos)
        identifiers_.emplace_back(word);
    }
  }

  bool Passes(std::string_view stored_name) const {
    return std::ranges::all_of(
        identifiers_, [stored_name](const std::string& word) {
          return stored_name.find(word) != std::string_view::npos;
        });
  }

 private:
  std::vector<std::string> identifiers_;
};

enum class Origin : uint8_t { kProfile, kSymbolList, kProgram };

void ForEachName(const SearchScope& scope,
                 absl::FunctionRef<void(std::string_view, Origin)> visit) {
  BinaryReader* const binary = scope.binary.reader();
  const auto visit_table = [&](const NameTable& table, Origin origin) {
    for (const auto [id, name] : NameReader(table)) {
      if (name.has_text()) {
        if (!name.text().starts_with("_ZTV")) visit(name.text(), origin);
      } else if (binary != nullptr) {
        if (const auto function = binary->Find(name))
          visit(NameInProfile(*binary, *function), origin);
      }
    }
  };
  for (const NameTable* table : scope.profiles)
    visit_table(*table, Origin::kProfile);
  if (scope.symbols != nullptr)
    visit_table(*scope.symbols, Origin::kSymbolList);
  if (binary == nullptr) return;
  for (const auto [id, name] : NameReader(binary->names())) {
    if (name.has_text() && NameParts(name.text()).clone.empty())
      visit(name.text(), Origin::kProgram);
  }
}

// From the best kind of match to the worst.
enum class Match : uint8_t {
  kStored,
  kWhole,
  kLastPart,
  kPartOfShort,
  kPart,
  kNone
};

// The full name is slow to make. Without `wants_part`, it is tried only if
// `query` has parameters or template arguments.
Match MatchOf(std::string_view query, std::string_view name, bool wants_part) {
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
  const bool has_arguments =
      query.find_first_of("(<[") != std::string_view::npos;
  if (!has_arguments && !wants_part) return Match::kNone;
  const std::string full = Demangle(name);
  if (full == query || (has_file && Demangle(own) == query))
    return Match::kWhole;
  return full.find(query) != std::string::npos ||
                 name.find(query) != std::string_view::npos
             ? Match::kPart
             : Match::kNone;
}

std::vector<OwnedName> SearchTexts(const std::string& query,
                                   const SearchScope& scope) {
  const Prefilter prefilter(query);
  std::pair best(Match::kNone, Origin::kProfile);
  std::set<std::string> names;
  ForEachName(scope, [&](std::string_view name, Origin origin) {
    if (!prefilter.Passes(name)) return;
    const std::pair match(MatchOf(query, name, best.first >= Match::kPart),
                          origin);
    if (match.first == Match::kNone || match > best) return;
    if (std::exchange(best, match) != match) names.clear();
    names.emplace(name);
  });
  std::vector<OwnedName> found;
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

OwnedName NameAt(const NameTable& names, NameId id) {
  return {names.ToString(id),
          names.HasText(id) ? std::nullopt : std::optional(names.GuidAt(id))};
}

std::vector<OwnedName> FindFunctions(const std::string& query,
                                     const SearchScope& scope) {
  const auto is_listed = [&scope](NameRef name) {
    return std::ranges::any_of(scope.profiles,
                               [name](const NameTable* table) {
                                 return table->Find(name).has_value();
                               }) ||
           (scope.symbols != nullptr && scope.symbols->Find(name));
  };
  if (is_listed(query)) return {{query}};
  if (uint64_t number = 0;
      absl::SimpleAtoi(query, &number) && is_listed(Guid{number}))
    return {{query, Guid{number}}};
  std::vector<OwnedName> found = SearchTexts(query, scope);
  if (!found.empty() || scope.binary.reader() == nullptr) return found;
  scope.binary.reader()->ReadAll();
  return SearchTexts(query, scope);
}

std::vector<std::string> NearestNames(const std::string& query,
                                      const SearchScope& scope) {
  constexpr size_t kNames = 5;
  static constexpr size_t kComparedBytes = 128;
  const auto compared = [](std::string_view text) {
    return absl::AsciiStrToLower(ToAbsl(
        text.substr(text.size() - std::min(text.size(), kComparedBytes))));
  };
  const std::string brief = ShortName(query);
  const std::string wanted = compared(brief.substr(0, brief.find('(', 1)));
  // A misspelt mangled name cannot be demangled, so compare it as it is.
  const bool mangled =
      brief == query && (query.starts_with("_Z") || query.starts_with("_R"));
  std::set<std::tuple<size_t, size_t, std::string>> nearest;
  std::vector<size_t> column;
  ForEachName(scope, [&](std::string_view name, Origin /*origin*/) {
    const std::string text = compared(mangled ? name : ShortName(name));
    const size_t edits = EditsToPartOf(wanted, text, column);
    if (edits == wanted.size() ||
        (nearest.size() == kNames && edits > std::get<0>(*nearest.rbegin())))
      return;
    nearest.emplace(edits, text.size(), name);
    if (nearest.size() > kNames) nearest.erase(std::prev(nearest.end()));
  });
  std::vector<std::string> names;
  for (const auto& [edits, size, name] : nearest) {
    // Names that are much farther than the nearest are noise.
    if (edits <= (2 * std::get<0>(*nearest.begin())) + 1) names.push_back(name);
  }
  return names;
}

NamePattern::NamePattern(Regex regex, std::string_view text, bool demangle)
    : regex_(std::move(regex)), on_short_(demangle) {
  const auto has = [text](const char* piece) {
    return text.find(piece) != std::string_view::npos;
  };
  on_full_ = demangle && (has("<") || has("\\("));
  on_stored_ = !demangle || has("_Z") || has("_R");
}

absl::StatusOr<NamePattern> NamePattern::Compile(const std::string& text,
                                                 bool demangle) {
  if (text.empty()) return InvalidArgument("the pattern is empty");
  ASSIGN_OR_RETURN(Regex regex, Regex::Compile(text));
  return NamePattern(std::move(regex), text, demangle);
}

bool NamePattern::NeedsTextOfGuids(const NameTable& names) const {
  return regex_.has_operators() && names.guid_only_count() != 0 &&
         !names.Find(GuidOf(regex_.literal()));
}

bool NamePattern::Mark(const NameTable& names, const Binary& binary,
                       std::vector<bool>& matched) const {
  const std::string& literal = regex_.literal();
  const Guid whole_name = GuidOf(literal);
  const Prefilter prefilter(regex_.has_operators() ? "" : literal);
  const auto text_matches = [&](std::string_view name) {
    return prefilter.Passes(name) &&
           ((on_stored_ && regex_.Matches(name)) ||
            (on_short_ && regex_.Matches(ShortName(name))) ||
            (on_full_ && regex_.Matches(Demangle(name))));
  };
  const auto guid_matches = [&](Guid guid) {
    // The digits of a hash say nothing of the name, so only all of them match.
    const std::string text = Spell(binary, guid);
    const std::string digits = Cat(static_cast<uint64_t>(guid));
    return guid == whole_name || digits == literal ||
           (text != digits && text_matches(text));
  };
  bool any = false;
  for (const auto [id, name] : NameReader(names)) {
    if (name.has_text() ? text_matches(name.text()) : guid_matches(name.guid()))
      matched[Index(id)] = any = true;
  }
  return any;
}

}  // namespace slimprof::internal::analysis
