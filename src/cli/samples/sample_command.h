#ifndef SLIMPROF_CLI_SAMPLES_SAMPLE_COMMAND_H_
#define SLIMPROF_CLI_SAMPLES_SAMPLE_COMMAND_H_

#include <optional>
#include <string>

#include "cli/framework/command.h"
#include "slimprof/read.h"

namespace slimprof::cli {

// A command that reads sample profiles, with the flags that say how.
class SampleCommand : public Command {
 protected:
  ReadOptions read_options();
  // With the lazy backend, so that no profile has to fit in memory.
  absl::StatusOr<Profile> Open(const std::string& path,
                               FileInfo* info = nullptr);
  // Readers mask discriminators only in a profile that has the flag.
  absl::Status CheckPassApplied(const Profile& profile) const;
  // --profile-isfs, if it was given.
  std::optional<bool> flow_sensitive_flag() const { return flow_sensitive_; }

 private:
  void DefineShared(Flags& flags) final;
  absl::Status CheckShared() const final;

  bool sample_ = true;
  std::optional<bool> flow_sensitive_;
  ReadOptions read_;
};

}  // namespace slimprof::cli

#endif  // SLIMPROF_CLI_SAMPLES_SAMPLE_COMMAND_H_
