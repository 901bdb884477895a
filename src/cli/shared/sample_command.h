#ifndef SLIMPROF_CLI_SHARED_SAMPLE_COMMAND_H_
#define SLIMPROF_CLI_SHARED_SAMPLE_COMMAND_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/framework/command.h"
#include "cli/framework/flags.h"
#include "slimprof/profile.h"
#include "slimprof/read.h"

namespace slimprof::internal::cli {

// A command that reads sample profiles, with the flags that say how.
class SampleCommand : public Command {
 public:
  ReadOptions read_options();
  // With the lazy backend, so that no profile has to fit in memory.
  absl::StatusOr<Profile> Open(const std::string& path,
                               FileInfo* info = nullptr);
  absl::StatusOr<Profile> Read(const std::string& path,
                               const ReadOptions& options) const;
  // Readers mask discriminators only in a profile that has the flag.
  absl::Status CheckPassApplied(const Profile& profile) const;
  // --profile-isfs, if it was given.
  std::optional<bool> flow_sensitive_flag() const { return flow_sensitive_; }

 protected:
  void DefineReadFlags(Flags& flags);

 private:
  void DefineShared(Flags& flags) override;
  absl::Status CheckShared() const final;

  bool sample_ = true;
  std::optional<bool> flow_sensitive_;
  ReadOptions read_;
};

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_CLI_SHARED_SAMPLE_COMMAND_H_
