#include "ops/merge/replacement.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/losses.h"
#include "file/merge_rules.h"
#include "io/write_job.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/inspect.h"

namespace slimprof::internal {
namespace {

absl::StatusOr<WriteJob> Plan(const Profile& profile,
                              const WriteOptions& options) {
  ASSIGN_OR_RETURN(ProfileData data, DataToWrite(profile, options));
  return WriteJob::Prepare(std::move(data), options);
}

// What the format drops of both profiles. So what a flag has taken from the
// result on purpose, such as the symbol list, is no loss.
absl::StatusOr<std::string> FindLoss(const Profile& input,
                                     const Profile& result,
                                     WriteOptions options, bool format_chosen) {
  if (!format_chosen && DataOf(input).properties.gcov_version != 0)
    return "without --gcc it would have a format that GCC cannot read";
  options.warn = IgnoreWarning;
  ASSIGN_OR_RETURN(const WriteJob after, Plan(result, options));
  options.gcov_version = after.gcov_version();
  const absl::StatusOr<WriteJob> before = Plan(input, options);
  // An input that the format refuses has been converted on request.
  if (!before.ok()) return "";
  const bool hashed = after.writes_guids() && options.use_md5 != true &&
                      options.format != Format::kCompactBinary;
  if (hashed && before->names().guid_only_count() < before->names().size()) {
    return "its names would become GUIDs";
  }
  for (const Loss& loss : before->Losses()) {
    if (!loss.recoverable &&
        std::ranges::count(after.Losses(), loss.what, &Loss::what) != 0) {
      return Cat(FormatName(options.format), " cannot hold ", loss.what);
    }
  }
  return "";
}

}  // namespace

absl::Status CheckSampleReplacement(const std::string& path, ReadOptions read,
                                    const Profile& result,
                                    const WriteOptions& write,
                                    bool format_chosen) {
  std::optional<Profile> input;
  return CheckReplacement(
      path,
      [&](const WarningHandler& warn) -> absl::Status {
        read.warn = warn;
        ASSIGN_OR_RETURN(input, ReadProfile(path, LazyBackend(), read));
        return TakeCensus(*input, read.threads).status();
      },
      [&] { return result.size() == 0 && input->size() != 0; },
      [&] { return FindLoss(*input, result, write, format_chosen); });
}

}  // namespace slimprof::internal
