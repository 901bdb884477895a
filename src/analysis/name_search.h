// Finds functions by a name as a person types it.
#ifndef SLIMPROF_ANALYSIS_NAME_SEARCH_H_
#define SLIMPROF_ANALYSIS_NAME_SEARCH_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "analysis/binary/binary_reader.h"
#include "cli/framework/flags.h"
#include "names/name_table.h"

namespace slimprof::internal::cli {

// A quick test of whether a name's demangled text can hold some piece.
class Sieve {
 public:
  explicit Sieve(std::string_view piece);
  bool Passes(std::string_view stored_name) const;

 private:
  Words identifiers_;  // Which every mangling spells out.
};

struct FoundName {
  NameRef Ref() const { return guid ? NameRef(*guid) : NameRef(text); }

  std::string text;
  std::optional<Guid> guid = {};  // If `text` is only its digits.
};

FoundName NameAt(const NameTable& names, NameId id);

struct NameSources {
  std::vector<const NameTable*> profiles;
  const NameTable* symbols = nullptr;
  Binary* binary = nullptr;
};

// The best kind of match that there is, in name order: the stored name or GUID;
// a whole demangled name, with or without parameters and scopes; a part of the
// short name; a part of any spelling. Within a kind, the profiles' names come
// before the symbol list's, and those before the program's.
std::vector<FoundName> FindFunctions(const std::string& query,
                                     const NameSources& sources);

// For a query that has found nothing: a few names that are like it.
Words NearestNames(const std::string& query, const NameSources& sources);
absl::Status NoSuchFunction(const std::string& path, const std::string& query,
                            const NameSources& sources, const Words& nearest);

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_NAME_SEARCH_H_
