#ifndef SLIMPROF_CLI_SHARED_SAMPLE_WRITER_H_
#define SLIMPROF_CLI_SHARED_SAMPLE_WRITER_H_

#include <string>

#include "absl/status/status.h"
#include "cli/shared/sample_command.h"
#include "slimprof/read.h"
#include "slimprof/write.h"

namespace slimprof::internal::cli {

// The flags that choose the format of a command's sample profile, and the
// writing of it to -o.
class SampleWriter {
 public:
  explicit SampleWriter(SampleCommand& command) : command_(command) {}

  // With `format_flag`, raw binary is chosen by --format=binary, for a command
  // whose --binary names a program.
  void DefineFormatFlags(Flags& flags, bool format_flag = false);
  void DefineEncodingFlags(Flags& flags);

  // Takes the format and encodings that no flag gave from `input`. Call it
  // before CheckFormatFlags().
  void KeepFormatOf(const FileInfo& input);
  // Whether no flag has chosen a format, or an encoding of extended binary.
  bool FormatIsOpen() const;
  // Completes options(), and warns of flags that the format ignores.
  void CheckFormatFlags();
  // The same, and refuses binary to a terminal. Call it before the work, so
  // that a mistake costs no time.
  absl::Status CheckWriteFlags();
  // Whether the format is extended binary. If not, warns that `flag` is
  // ignored.
  bool NeedsExtended(const char* flag);
  // The target of -o for `result`, which was made from the profiles `inputs`.
  absl::StatusOr<std::unique_ptr<Output>> OpenResultFor(
      const Profile& result, const Words& inputs,
      FileOutputOptions options = {});
  absl::Status Write(const Profile& result, const Words& inputs);

  WriteOptions& options() { return write_; }
  // What the flags ask for, even before CheckFormatFlags().
  Format format() const { return format_.value_or(Format::kExtendedBinary); }

 private:
  // Whether -o is one of `inputs`. Fails if `result` must not replace it.
  absl::StatusOr<bool> CheckReplaces(const Profile& result,
                                     const Words& inputs);

  SampleCommand& command_;
  WriteOptions write_;
  // What the flags said, if anything.
  std::optional<Format> format_;
  std::optional<bool> compress_;
  std::optional<bool> split_layout_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_SAMPLE_WRITER_H_
