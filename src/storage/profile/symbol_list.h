// Edits of a symbol list, the names of all functions in the profiled program.
//
// A compiler takes a function for never run if the list has its name and the
// profile does not mention it. So a name that a profile ceases to mention must
// leave the list. A list has GUIDs only if a file did.
//
// Null is no list. Clang inlines by other rules then, and a file cannot tell an
// empty list from none. So an edit that would leave no name leaves "<none>",
// which no function is called.
#ifndef SLIMPROF_STORAGE_PROFILE_SYMBOL_LIST_H_
#define SLIMPROF_STORAGE_PROFILE_SYMBOL_LIST_H_

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "names/name_table.h"

namespace slimprof::internal {

using SymbolList = std::shared_ptr<const NameTable>;

SymbolList FilterSymbols(const SymbolList& symbols,
                         absl::FunctionRef<bool(NameRef)> keep);

// A string that `rename` makes a GUID leaves the list, which older compilers
// could not read otherwise.
absl::StatusOr<SymbolList> RenameSymbols(
    const SymbolList& symbols,
    absl::FunctionRef<std::optional<NameRef>(NameRef)> rename);

absl::StatusOr<SymbolList> UniteSymbols(const SymbolList& a,
                                        const SymbolList& b);

// As UniteSymbols(), but "<none>" gives way to real names.
absl::StatusOr<SymbolList> JoinSymbolsOfParts(const SymbolList& a,
                                              const SymbolList& b);

// The list for a part of a profile: without the names that only `whole` has.
SymbolList SymbolsOfPart(const SymbolList& symbols, const NameTable& whole,
                         const NameTable& part,
                         std::span<const std::string> extra_names = {});

// The list without those of `names` that are not `in_use`. Operations keep the
// table of names whole, so it still has all that the profile ever mentioned.
SymbolList WithoutUnusedNames(const SymbolList& symbols, const NameTable& names,
                              absl::FunctionRef<bool(NameId)> in_use);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_SYMBOL_LIST_H_
