#include "cli/reports/name_filter.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "base/errors.h"
#include "analysis/name_search.h"
#include "spelling/demangle.h"
#include "spelling/regex.h"

namespace slimprof::internal::cli {

absl::StatusOr<std::vector<bool>> MatchNames(const char* flag,
                                             const std::string& pattern,
                                             const NameTable& names,
                                             const BinaryFlags& binary,
                                             bool demangle, Console& console) {
  if (pattern.empty()) return InvalidArgument(flag, ": the pattern is empty");
  const absl::StatusOr<Regex> regex = Regex::Compile(pattern);
  if (!regex.ok()) return WithPrefix(flag, regex.status());
  const PosixRegex& parts = regex->parts();
  const Guid whole_name = GuidOf(parts.literal);
  if (parts.has_operators && names.guid_only_count() != 0 &&
      binary.get() == nullptr && !names.Find(whole_name)) {
    return InvalidArgument(flag, ": the pattern ", Quote(pattern),
                           " cannot be matched against MD5 names: give "
                           "--binary, or a whole mangled name");
  }
  const auto has = [&pattern](const char* text) {
    return absl::StrContains(pattern, text);
  };
  const bool on_stored = !demangle || has("_Z") || has("_R");
  const bool on_full = demangle && (has("<") || has("\\("));
  const Sieve sieve(parts.has_operators ? "" : parts.literal);
  const auto matches = [&](std::string_view name) {
    return sieve.Passes(name) &&
           ((on_stored && regex->Matches(name)) ||
            (demangle && regex->Matches(ShortName(name))) ||
            (on_full && regex->Matches(Demangle(name))));
  };
  std::vector<bool> matched(names.size());
  for (const auto [id, name] : NameReader(names)) {
    if (name.has_text()) {
      matched[Index(id)] = matches(name.text());
      continue;
    }
    // The digits of a hash say nothing of the name.
    const std::string text = binary.Spell(name);
    const std::string digits = Cat(static_cast<uint64_t>(name.guid()));
    matched[Index(id)] = name.guid() == whole_name || digits == parts.literal ||
                         (text != digits && matches(text));
  }
  if (std::ranges::count(matched, true) == 0) {
    const bool only_guids =
        names.guid_only_count() != 0 && binary.get() == nullptr;
    console.Warn(
        flag, ": no name matches ", Quote(pattern),
        only_guids  ? "; with MD5 names, give --binary or a whole mangled name"
        : on_stored ? ""
                    : "; --demangle=false matches names as they are stored");
  }
  return matched;
}

}  // namespace slimprof::internal::cli
