// What only version 3 of GCC's format says: the source file of each name, and
// when each function first ran.
//
// GCC tells static functions of one name apart by their files. A profile has
// one function for a name, so it holds such namesakes added up, and lookups,
// reports and other formats never meet them. Beside it goes a copy of the
// functions concerned with the namesakes apart, by which Separate() takes the
// sums apart again, whatever has been cut from them since.
//
// Only the sources made here hold spellings: a name, or a name, a NUL byte and
// a file. Those sort as their names do.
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

std::string Spell(std::string_view name, std::optional<std::string_view> file);
std::string_view NameIn(std::string_view spelling);
std::optional<std::string_view> FileIn(std::string_view spelling);

struct GcovDetails {
  // Of two timestamps for a spelling, the smallest that is not 0 stays.
  void Add(std::string spelling, uint64_t timestamp);
  // Adds `name` without a file, if it is known with one.
  void AddFileless(std::string_view name);

  bool HasSeveralFiles(std::string_view name) const;
  // Whether `name`, or any name, has several spellings.
  bool HasNamesakes(std::string_view name) const;
  bool HasNamesakes() const;
  // A name without a file stands for that with one, unless there are several.
  // The result may be `spelling` itself.
  std::string_view Resolve(std::string_view spelling) const;
  uint64_t TimestampOf(std::string_view resolved) const;

  // By spelling; 0 if unknown. A name with neither file nor timestamp is here
  // only if it has namesakes.
  std::map<std::string, uint64_t, std::less<>> timestamps;
  // By spelling, the functions that are or mention a namesake. May be null.
  SourcePtr apart = nullptr;
};

// A view of `source` in which each name with text is as `respell` says. What
// then collides adds up.
absl::StatusOr<SourcePtr> ViewRespelled(
    SourcePtr source, absl::FunctionRef<std::string(std::string_view)> respell);

// The functions by spelling. Those that have gained lines, targets or inlinees
// since they were added up stay so, which is a loss.
absl::StatusOr<SourcePtr> Separate(const ProfileData& data,
                                   const WarningHandler& warn);
// The same, with each spelling as `details` resolves it.
absl::StatusOr<SourcePtr> SeparateResolved(const ProfileData& data,
                                           const GcovDetails& details,
                                           const WarningHandler& warn);

// The reverse. `details` has the spellings of `separate`.
absl::StatusOr<ProfileData> Join(const SourcePtr& separate, GcovDetails details,
                                 ProfileProperties properties);

using GcovDetailsPtr = std::shared_ptr<const GcovDetails>;
using RenameFunction = std::function<std::optional<NameRef>(std::string_view)>;

// The details of the weighted sum of `parts`, after `rename` if that is set.
// Null if there are none.
absl::StatusOr<GcovDetailsPtr> UniteGcovDetails(
    std::span<const ProfileData> parts, std::span<const uint64_t> weights,
    const RenameFunction& rename, const WarningHandler& warn);

// Makes `parts` add up to `sum` again, after `sum` has been changed: they lose
// the entries that it has lost, and share each count in their old proportions.
// `sum_names` leads from the names of the parts to those of the sum, or to
// kNoName. Totals become the sums of the counts, and vtable counts go.
//
// Returns false, with the parts unchanged, if `sum` has an entry that no part
// has.
bool SplitSum(const FunctionTree& sum, std::span<const NameId> sum_names,
              std::span<FunctionTree> parts);

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_GCOV_SOURCE_FILES_H_
