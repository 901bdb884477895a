// Chooses functions by name, in any kind of profile.
#ifndef SLIMPROF_ANALYSIS_SEARCH_FUNCTION_FILTER_H_
#define SLIMPROF_ANALYSIS_SEARCH_FUNCTION_FILTER_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "instr/store/sum.h"
#include "slimprof/profile.h"
#include "storage/profile/function_source.h"

namespace slimprof::internal {

// Whole names from files, one on each line. A name also finds its GUID, and a
// GUID in decimal its name.
class NameList {
 public:
  absl::Status Read();
  bool given() const { return !files.empty(); }
  // `name` may be a GUID in decimal.
  bool Has(std::string_view name) const;

  std::vector<std::string> files;

 private:
  HashSet<Guid> guids_;
};

// The lists of functions to take and to leave out. Const methods may run
// concurrently.
struct FunctionLists {
  absl::Status Read();
  bool given() const { return keep.given() || drop.given(); }

  // A calling context is found by its `key`, or by the `name` of its function.
  bool Keeps(std::string_view key, std::string_view name = {}) const {
    return keep.Has(key) || keep.Has(name);
  }
  bool Drops(std::string_view key, std::string_view name = {}) const {
    return drop.Has(key) || drop.Has(name);
  }
  // `matches` is the verdict of a pattern beside the lists, if there is one.
  bool Selects(std::optional<bool> matches, std::string_view key,
               std::string_view name = {}) const {
    return (matches.value_or(!keep.given()) || Keeps(key, name)) &&
           !Drops(key, name);
  }

  NameList keep;
  NameList drop;
};

// A view of the functions that `lists` select or that `function` names: a name,
// a context with or without its brackets, or nothing if it is empty. Null if no
// function has that name.
SourcePtr ViewSelected(const SourcePtr& source, const std::string& function,
                       const FunctionLists& lists);

// The filter of a merge. A function stays if `keep` or the list to keep has it,
// or neither is given, unless `drop` or the list to drop has it.
class MergeFilter {
 public:
  // What the filter has met.
  struct Report {
    size_t functions = 0;
    size_t filtered = 0;
    bool keep_matched = false;
    bool drop_matched = false;
    bool keep_list_matched = false;
  };

  bool given() const { return !keep.empty() || !drop.empty() || lists.given(); }
  const Report& report() const { return report_; }

  absl::StatusOr<Profile> Apply(const Profile& profile, int threads);

  // An instrumentation profile is filtered while it is written. Compile() comes
  // first, Keeps() is then safe from many threads, and Count() fills report().
  absl::Status Compile() { return CompileFor(nullptr); }
  bool Keeps(std::string_view name) const;
  void Count(const instr::Sum& sum);

  // Regular expressions, or empty.
  std::string keep;
  std::string drop;
  FunctionLists lists;

 private:
  // `samples` is null for an instrumentation profile.
  absl::Status CompileFor(const Profile* samples);
  // As Keeps(), and adds to the report.
  bool CountOne(std::string_view key, std::string_view name = {});

  std::function<bool(std::string_view key)> keeps_;
  std::function<bool(std::string_view key)> drops_;
  Report report_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_ANALYSIS_SEARCH_FUNCTION_FILTER_H_
