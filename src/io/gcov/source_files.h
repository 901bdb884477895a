// What only version 3 of GCC's format says: the source file of each name, and
// when each function first ran.
//
// GCC tells static functions of one name, or namesakes, apart by their files.
// Users look up, edit, trim and rank them as one function, so a profile holds
// them added up, and no operation needs to know of them. Beside it goes a copy
// of the functions concerned in which each name with its file is a key of its
// own. SplitNamesakes() takes the sums apart by that copy, whatever has been
// cut from them since.
//
// Those keys are qualified names: a name, and then a NUL byte and a file if it
// has one. They sort as their names do. Only the sources made here hold them.
#ifndef SLIMPROF_IO_GCOV_SOURCE_FILES_H_
#define SLIMPROF_IO_GCOV_SOURCE_FILES_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "slimprof/name.h"
#include "storage/profile/function_source.h"
#include "storage/profile/profile_data.h"
#include "storage/tree/function_tree.h"

namespace slimprof::internal {

std::string QualifyName(std::string_view name,
                        std::optional<std::string_view> file);
std::string_view NameIn(std::string_view key);
std::optional<std::string_view> FileIn(std::string_view key);

struct GcovDetails {
  // A key keeps the smallest of its timestamps that is not 0.
  void Add(std::string key, uint64_t timestamp);
  // Adds `name` without a file, if it is known with one.
  void AddFileless(std::string_view name);

  bool HasSeveralFiles(std::string_view name) const;
  // Whether `name`, or any name, has several keys.
  bool HasNamesakes(std::string_view name) const;
  bool HasNamesakes() const;
  // A name without a file stands for that with one, unless there are several.
  // The result may be `key` itself.
  std::string_view Resolve(std::string_view key) const;
  uint64_t TimestampOf(std::string_view resolved) const;

  // By key; 0 if unknown. A name with neither file nor timestamp is here
  // only if it has namesakes.
  std::map<std::string, uint64_t, std::less<>> timestamps;
  // By key, the functions that are or mention a namesake. May be null.
  SourcePtr apart = nullptr;
};

// A view of `source` in which each name with text is as `new_name` says. What
// then collides adds up.
absl::StatusOr<SourcePtr> ViewRenamed(
    SourcePtr source,
    absl::FunctionRef<std::string(std::string_view)> new_name);

// The functions by key. Those that have gained lines, targets or inlinees
// since they were added up stay so, which is a loss.
absl::StatusOr<SourcePtr> SplitNamesakes(const ProfileData& data,
                                         const WarningHandler& warn);
// SplitNamesakes(), with each key as `details` resolves it.
absl::StatusOr<SourcePtr> SplitAndResolve(const ProfileData& data,
                                          const GcovDetails& details,
                                          const WarningHandler& warn);

// The reverse of SplitNamesakes(). `details` has the keys of `separate`.
absl::StatusOr<ProfileData> AddUpNamesakes(const SourcePtr& separate,
                                           GcovDetails details,
                                           ProfileProperties properties);

using GcovDetailsPtr = std::shared_ptr<const GcovDetails>;
using RenameFunction = std::function<std::optional<NameRef>(std::string_view)>;

// The details of the weighted sum of `terms`, after `rename` if that is set.
// Null if there are none.
absl::StatusOr<GcovDetailsPtr> UniteGcovDetails(
    std::span<const ProfileData> terms, std::span<const uint64_t> weights,
    const RenameFunction& rename, const WarningHandler& warn);

// Makes `terms` add up to `sum` again, after `sum` has been changed: they lose
// the entries that it has lost, and share each count in their old proportions.
// `sum_names` leads from the names of the terms to those of the sum, or to
// kNoName. Totals become the sums of the counts, and vtable counts go.
//
// Returns false, with the terms unchanged, if `sum` has an entry that no term
// has.
bool SplitSum(const FunctionTree& sum, std::span<const NameId> sum_names,
              std::span<FunctionTree> terms);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_GCOV_SOURCE_FILES_H_
