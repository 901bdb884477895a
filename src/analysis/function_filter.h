// The flags that choose functions by name, for any kind of profile.
#ifndef SLIMPROF_ANALYSIS_FUNCTION_FILTER_H_
#define SLIMPROF_ANALYSIS_FUNCTION_FILTER_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/hash_table.h"
#include "cli/framework/console.h"
#include "cli/framework/flags.h"
#include "slimprof/name.h"

namespace slimprof::internal::cli {

// Whole names from files, one on each line. A name also finds its GUID, and a
// GUID in decimal its name.
class NameList {
 public:
  absl::Status Read();
  bool given() const { return !files.empty(); }
  // `name` may be a GUID in decimal.
  bool Has(std::string_view name) const;

  Words files;

 private:
  HashSet<Guid> guids_;
};

// --function-list and --no-function-list, beside a command's own --function.
// Const methods may run concurrently.
class FunctionLists {
 public:
  void Define(Flags& flags);
  absl::Status Read();
  bool given() const { return keep_.given() || drop_.given(); }

  // A calling context is found by its `key`, or by the `name` of its function.
  bool Keeps(std::string_view key, std::string_view name = {}) const {
    return keep_.Has(key) || keep_.Has(name);
  }
  bool Drops(std::string_view key, std::string_view name = {}) const {
    return drop_.Has(key) || drop_.Has(name);
  }
  // `matches` is the verdict of --function, if that was given.
  bool Selects(std::optional<bool> matches, std::string_view key,
               std::string_view name = {}) const {
    return (matches.value_or(!keep_.given()) || Keeps(key, name)) &&
           !Drops(key, name);
  }

  const NameList& keep() const { return keep_; }
  const NameList& drop() const { return drop_; }

 private:
  NameList keep_;
  NameList drop_;
};

// The four flags by which `merge` filters. A function stays if --function or
// --function-list has it, or neither is given, unless one of the others has it.
class FilterFlags {
 public:
  using Matcher = std::function<bool(std::string_view key)>;
  using Compiler = std::function<absl::StatusOr<Matcher>(const std::string&)>;

  void Define(Flags& flags);
  bool given() const {
    return !keep_.empty() || !drop_.empty() || lists_.given();
  }
  Words files() const;
  absl::Status ReadLists() { return lists_.Read(); }
  // Without `compile`, a pattern is a Regex.
  absl::Status CompilePatterns(const Compiler& compile = nullptr);

  // Safe from many threads.
  bool Keeps(std::string_view key) const;
  // The same, once for each function, for Report().
  bool Count(std::string_view key, std::string_view name = {});
  void Report(Console& console) const;

 private:
  std::string keep_;
  std::string drop_;
  Matcher keeps_;
  Matcher drops_;
  FunctionLists lists_;

  size_t functions_ = 0;
  size_t filtered_ = 0;
  // Whether each flag has found a function.
  bool kept_ = false;
  bool dropped_ = false;
  bool kept_by_list_ = false;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_FUNCTION_FILTER_H_
