// Finds functions by a name or a pattern, as a person types it.
#ifndef SLIMPROF_ANALYSIS_SEARCH_NAME_SEARCH_H_
#define SLIMPROF_ANALYSIS_SEARCH_NAME_SEARCH_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/search/regex.h"
#include "names/name_table.h"
#include "slimprof/report.h"

namespace slimprof::internal::analysis {

// A NameRef that owns its text.
struct OwnedName {
  NameRef Ref() const { return guid ? NameRef(*guid) : NameRef(text); }

  std::string text;
  std::optional<Guid> guid = {};  // Set if `text` is only a GUID in decimal.
};

OwnedName NameAt(const NameTable& names, NameId id);

// Where a search looks, in order of preference.
struct SearchScope {
  std::vector<const NameTable*> profiles;
  const NameTable* symbols = nullptr;
  Binary binary = {};
};

// The best kind of match that there is, in name order: the stored name or GUID;
// a whole demangled name, with or without parameters and scopes; a part of the
// short name; a part of any spelling.
std::vector<OwnedName> FindFunctions(const std::string& query,
                                     const SearchScope& scope);

// For a query that has found nothing: a few names that are like it.
std::vector<std::string> NearestNames(const std::string& query,
                                      const SearchScope& scope);

// A regular expression that is tried on short names, where a parameter's type
// cannot match. It is also tried on full names if it has "<" or "\(", and on
// stored ones if it has "_Z" or "_R". Without `demangle` it is tried on stored
// names alone.
class NamePattern {
 public:
  static absl::StatusOr<NamePattern> Compile(const std::string& text,
                                             bool demangle);

  bool tries_stored_names() const { return on_stored_; }
  // Whether only a program could tell which GUIDs of `names` match.
  bool NeedsTextOfGuids(const NameTable& names) const;
  // Sets `matched`, which is indexed by name id, for each name that matches.
  // Tells whether any did.
  bool Mark(const NameTable& names, const Binary& binary,
            std::vector<bool>& matched) const;

 private:
  NamePattern(Regex regex, std::string_view text, bool demangle);

  Regex regex_;
  bool on_short_;
  bool on_full_;
  bool on_stored_;
};

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_SEARCH_NAME_SEARCH_H_
