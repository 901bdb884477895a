#include <algorithm>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/losses.h"
#include "cli/samples/writing_command.h"
#include "file/merge_rules.h"
#include "io/write_job.h"
#include "slimprof/backends/lazy.h"
#include "slimprof/inspect.h"

namespace slimprof::internal::cli {
namespace {

class SampleReplacement final : public Replacement {
 public:
  SampleReplacement(ReadOptions read, const Profile& result, WriteOptions write,
                    bool format_chosen)
      : read_(std::move(read)),
        result_(result),
        write_(std::move(write)),
        format_chosen_(format_chosen) {}

 private:
  static absl::StatusOr<WriteJob> Plan(const Profile& profile,
                                       const WriteOptions& options) {
    ASSIGN_OR_RETURN(ProfileData data, DataToWrite(profile, options));
    return WriteJob::Prepare(std::move(data), options);
  }

  absl::Status Read(const std::string& path,
                    const WarningHandler& warn) override {
    read_.warn = warn;
    ASSIGN_OR_RETURN(input_, ReadProfile(path, LazyBackend(), read_));
    return TakeCensus(*input_, read_.threads).status();
  }

  bool LeavesNoFunction() const override {
    return result_.size() == 0 && input_->size() != 0;
  }

  // What a flag took from the result on purpose, such as the symbol list, is
  // not among its losses.
  absl::StatusOr<std::string> FindLoss() const override {
    if (!format_chosen_ && DataOf(*input_).properties.gcov_version != 0)
      return "without --gcc it would have a format that GCC cannot read";
    WriteOptions options = write_;
    options.warn = IgnoreWarning;
    ASSIGN_OR_RETURN(const WriteJob after, Plan(result_, options));
    options.gcov_version = after.gcov_version();
    const absl::StatusOr<WriteJob> before = Plan(*input_, options);
    // Then the command has converted what the format cannot hold, as it was
    // told.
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

  ReadOptions read_;
  const Profile& result_;
  WriteOptions write_;
  bool format_chosen_;
  std::optional<Profile> input_;
};

}  // namespace

absl::Status CheckReplacement(const std::string& path, ReadOptions read,
                              const Profile& result, const WriteOptions& write,
                              bool format_chosen) {
  return SampleReplacement(std::move(read), result, write, format_chosen)
      .Check(path);
}

}  // namespace slimprof::internal::cli
