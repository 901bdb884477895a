#include "cli/samples/sample_command.h"

#include "base/errors.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"

namespace slimprof::internal::cli {

void SampleCommand::DefineShared(Flags& flags) {
  flags.Add("profile-isfs", &flow_sensitive_,
            "Whether text and raw binary are flow-sensitive");
  using enum DiscriminatorPass;
  flags.AddChoice("fs-discriminator-pass=Base|Pass1|Pass2|Pass3|PassLast",
                  &read_.discriminator_pass,
                  {kBase, kPass1, kPass2, kPass3, kLast},
                  "Mask flow-sensitive discriminators");
  flags.Add("profile-symbol-list-cutoff=N", &read_.max_symbols,
            "Read only N names of a symbol list");
  flags.AddSwitch("sample", &sample_, true, "Accepted and not needed");
  flags.AddSwitch("instr|memory", &sample_, false);
}

absl::Status SampleCommand::CheckShared() const {
  if (sample_) return absl::OkStatus();
  return InvalidArgument("slimprof handles only sample profiles");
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
  ASSIGN_OR_RETURN(Profile profile, ReadProfile(path, LazyBackend(), options));
  RETURN_IF_ERROR(CheckPassApplied(profile));
  return profile;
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

void ThresholdFlags::Define(Flags& flags) {
  flags.Add("profile-summary-cutoff-hot=N", &hot_cutoff,
            "Hot counts make up N millionths (990000)");
  flags.Add("profile-summary-cutoff-cold=N", &cold_cutoff,
            "Cold counts lie past N millionths (999999)");
  flags.Add("profile-summary-hot-count=N", &hot_count,
            "The hot threshold itself");
  flags.Add("profile-summary-cold-count=N", &cold_count,
            "The cold threshold itself");
  flags.Add("profile-summary-contextless", &contextless,
            "Add up contexts for the summary (default)");
}

}  // namespace slimprof::internal::cli
