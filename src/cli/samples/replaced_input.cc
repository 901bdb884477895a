#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "cli/samples/writing_command.h"
#include "io/write_job.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

absl::StatusOr<WriteJob> Plan(const Profile& profile,
                              const WriteOptions& options) {
  ASSIGN_OR_RETURN(ProfileData data, DataToWrite(profile, options));
  return WriteJob::Prepare(std::move(data), options);
}

// Empty if nothing is lost. What a flag took from `result` on purpose, such as
// the symbol list, is not among its losses.
absl::StatusOr<std::string> FindLoss(const Profile& input,
                                     const Profile& result,
                                     WriteOptions options) {
  if (result.size() == 0 && input.size() != 0)
    return "no function would be left";
  options.warn = nullptr;
  ASSIGN_OR_RETURN(const WriteJob after, Plan(result, options));
  options.gcov_version = after.gcov_version();
  const absl::StatusOr<WriteJob> before = Plan(input, options);
  // Then the command has converted what the format cannot hold, as it was told.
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

absl::Status CheckReplacement(const std::string& path, ReadOptions read,
                              const Profile& result, const WriteOptions& write,
                              bool format_chosen) {
  std::error_code error;
  if (std::filesystem::is_empty(path, error)) return absl::OkStatus();
  std::string loss;
  read.warn = [&loss](std::string_view) {
    loss = "not all of it could be read";
  };
  const absl::StatusOr<Profile> input = ReadProfile(path, LazyBackend(), read);
  if (!input.ok() || !TakeCensus(*input, read.threads).ok()) {
    loss = "it could not be read";
  } else if (!format_chosen && DataOf(*input).properties.gcov_version != 0) {
    loss = "without --gcc it would have a format that GCC cannot read";
  } else if (loss.empty()) {
    ASSIGN_OR_RETURN(loss, FindLoss(*input, result, write));
  }
  if (loss.empty()) return absl::OkStatus();
  return FailedPrecondition(PrintablePath(path),
                            ": will not replace this input: ", loss,
                            "; write to another file");
}

}  // namespace slimprof::internal::cli
