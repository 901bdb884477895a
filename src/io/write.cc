#include "slimprof/write.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "base/losses.h"
#include "io/gcov/layout.h"
#include "io/write_job.h"

namespace slimprof {
namespace internal {
namespace {

absl::Status CheckKind(const ProfileFlags& flags, const WriteOptions& options) {
  const Format format = options.format;
  if (format == Format::kGcov && options.gcov_version > kLastGcovVersion) {
    return InvalidArgument("the gcov version is ", options.gcov_version,
                           "; choose 1, 2 or 3");
  }
  if (format == Format::kExtendedBinary && options.split_layout &&
      flags.context_sensitive) {
    return InvalidArgument(
        "the split layout cannot hold a context-sensitive profile");
  }
  if (format == Format::kText || format == Format::kExtendedBinary ||
      !(flags.context_sensitive || flags.probe_based)) {
    return absl::OkStatus();
  }
  return InvalidArgument(
      FormatName(format), " cannot hold a ",
      flags.context_sensitive ? "context-sensitive" : "probe-based",
      " profile; use extended binary or text");
}

}  // namespace

absl::StatusOr<ProfileData> DataToWrite(const Profile& profile,
                                        const WriteOptions& options) {
  RETURN_IF_ERROR(CheckKind(profile.flags(), options));
  ProfileData data = DataOf(profile);
  if (options.keep_summary) {
    ASSIGN_OR_RETURN(data.properties.summary, profile.GetSummary());
  } else {
    ASSIGN_OR_RETURN(data.properties.summary,
                     SummaryOfWhole(data, options.threads));
    if (data.properties.summary && profile.backend().editable()) {
      RETURN_IF_ERROR(MarkAsPart(data.functions, *data.properties.summary,
                                 options.threads, data.properties));
    }
  }
  data.properties.known_part = data.properties.summary.has_value();
  return data;
}

absl::Status WriteWhole(ProfileData data, Output& output,
                        const WriteOptions& options) {
  ASSIGN_OR_RETURN(const WriteJob job,
                   WriteJob::Prepare(std::move(data), options));
  std::string losses;
  bool loses_data = false;
  for (const Loss& loss : job.Losses()) {
    loses_data |= loss.is_data;
    losses.append(losses.empty() ? "" : "; ").append(loss.what);
  }
  if (!losses.empty()) {
    losses = Cat(FormatName(options.format), " cannot hold: ", losses);
    if (loses_data) {
      RETURN_IF_ERROR(ReportLoss(options.warn, losses));
    } else {
      Warn(options.warn, losses);
    }
  }
  if (job.writes_md5_symbols()) {
    Warn(options.warn,
         "an input's MD5 symbol list is passed on, so LLVM 23 and older cannot "
         "read the result; merge --drop-profile-symbol-list cures that");
  }
  if (job.survey->largest_count >= kLargeCount &&
      (options.format != Format::kGcov || job.gcov_version() == 1)) {
    Warn(options.warn, LargeCountAdvice(job.survey->largest_count));
  }
  switch (options.format) {
    case Format::kText:
      return WriteText(job, output);
    case Format::kExtendedBinary:
      return WriteExtendedBinary(job, output);
    case Format::kGcov:
      return WriteGcov(job, output);
    case Format::kRawBinary:
    case Format::kCompactBinary:
      break;
  }
  return WritePlainBinary(job, output);
}

}  // namespace internal

absl::Status WriteProfile(const Profile& profile, Output& output,
                          const WriteOptions& options) {
  return internal::CatchOutOfMemory([&] {
    ASSIGN_OR_RETURN(internal::ProfileData data,
                     internal::DataToWrite(profile, options));
    if (options.size_limit != 0) {
      ASSIGN_OR_RETURN(data, internal::CutToFit(data, options));
    }
    return internal::WriteWhole(std::move(data), output, options);
  });
}

absl::Status WriteProfile(const Profile& profile, const std::string& path,
                          const WriteOptions& options) {
  return internal::CatchOutOfMemory([&] {
    ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, OpenOutput(path));
    RETURN_IF_ERROR(WriteProfile(profile, *output, options));
    return output->Commit();
  });
}

absl::StatusOr<std::string> SerializeProfile(const Profile& profile,
                                             const WriteOptions& options) {
  StringOutput output;
  RETURN_IF_ERROR(WriteProfile(profile, output, options));
  return std::move(output.bytes());
}

}  // namespace slimprof
