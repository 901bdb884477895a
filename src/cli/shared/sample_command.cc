#include "cli/shared/sample_command.h"

#include "base/errors.h"
#include "io/readers.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {

void SampleCommand::DefineReadFlags(Flags& flags) {
  flags.Add("profile-isfs", &flow_sensitive_,
            "Whether text and raw binary are flow-sensitive");
  using enum DiscriminatorPass;
  flags.AddChoice("fs-discriminator-pass=Base|Pass1|Pass2|Pass3|PassLast",
                  &read_.discriminator_pass,
                  {kBase, kPass1, kPass2, kPass3, kLast},
                  "Mask flow-sensitive discriminators");
  flags.Add("profile-symbol-list-cutoff=N", &read_.max_symbols,
            "Read only N names of a symbol list");
  flags.Add("assume-part", &read_.assume_part,
            "Read a raw binary that slimprof 0.1.0 wrote of a selection");
}

void SampleCommand::DefineShared(Flags& flags) {
  DefineReadFlags(flags);
  flags.AddSwitch("sample", &sample_, true);
  flags.AddSwitch("instr|memory", &sample_, false);
}

absl::Status SampleCommand::CheckShared() const {
  if (sample_) return absl::OkStatus();
  return InvalidArgument("this command handles only sample profiles");
}

ReadOptions SampleCommand::read_options() {
  ReadOptions options = read_;
  options.assume_flow_sensitive = flow_sensitive_ == true;
  options.threads = threads();
  options.warn = console().warn();
  options.progress = console().progress();
  return options;
}

absl::StatusOr<Profile> SampleCommand::Open(const std::string& path,
                                            FileInfo* info) {
  ReadOptions options = read_options();
  options.file_info = info;
  ASSIGN_OR_RETURN(Profile profile, Read(path, options));
  RETURN_IF_ERROR(CheckPassApplied(profile));
  return profile;
}

absl::StatusOr<Profile> SampleCommand::Read(const std::string& path,
                                            const ReadOptions& options) const {
  return OpenAndRead(
      path, [&] { return OpenInput(path); }, LazyBackend(), options);
}

absl::Status SampleCommand::CheckPassApplied(const Profile& profile) const {
  if (read_.discriminator_pass == DiscriminatorPass::kLast || flow_sensitive_ ||
      profile.flags().flow_sensitive) {
    return absl::OkStatus();
  }
  ProfileData data = DataOf(profile);
  ASSIGN_OR_RETURN(const bool unflagged, IsFlowSensitive(data, threads()));
  if (!unflagged) return absl::OkStatus();
  return InvalidArgument(
      "--fs-discriminator-pass needs --profile-isfs here: the input has "
      "flow-sensitive discriminators, but not the flag");
}

}  // namespace slimprof::internal::cli
