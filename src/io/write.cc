#include "slimprof/write.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/out_of_memory.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "io/gcov/layout.h"
#include "io/write_job.h"
#include "storage/subset_source.h"

namespace slimprof {
namespace internal {
namespace {

absl::Status CheckKind(const ProfileFlags& flags, const WriteOptions& options) {
  const Format format = options.format;
  if (format == Format::kGcov &&
      (options.gcov_version < 1 || options.gcov_version > kLastGcovVersion)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the gcov version is ", options.gcov_version, "; choose 1, 2 or 3"));
  }
  if (format == Format::kExtendedBinary && options.split_layout &&
      flags.context_sensitive) {
    return absl::InvalidArgumentError(
        "the split layout cannot hold a context-sensitive profile");
  }
  if (format == Format::kText || format == Format::kExtendedBinary ||
      !(flags.context_sensitive || flags.probe_based)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      ToAbsl(FormatName(format)), " cannot hold a ",
      flags.context_sensitive ? "context-sensitive" : "probe-based",
      " profile; use extended binary or text"));
}

// What the profile has and the output will not.
std::vector<const char*> Losses(const WriteJob& job) {
  const ProfileFlags& flags = job.flags();
  const ProfileProperties& properties = job.data.properties;
  const bool text = job.options.format == Format::kText;
  const bool extended = job.options.format == Format::kExtendedBinary;
  const bool gcov = job.options.format == Format::kGcov;
  std::vector<const char*> losses;
  const auto lose = [&](bool condition, const char* what) {
    if (condition) losses.push_back(what);
  };
  lose(!extended && properties.symbols != nullptr, "the symbol list");
  lose(!extended && flags.partial, "the partial flag");
  lose(!extended && flags.flow_sensitive,
       "the flow-sensitive (fs-discriminator) flag");
  lose(!extended && !text && flags.preinlined, "the preinlined flag");
  lose(!extended && !text && job.Has(kVtableCounts), "vtable counts");
  lose(!extended && !text && job.Has(kAttributes), "attributes");
  lose(extended && job.Has(kAttributes) && !flags.context_sensitive &&
           !flags.preinlined,
       "attributes in a profile that is neither context-sensitive nor "
       "preinlined");
  lose(!text && job.Has(kChecksums) && !flags.probe_based,
       "checksums in a profile that is not probe-based");
  lose(extended && flags.context_sensitive && job.Has(kInlineeMetadata),
       "checksums and attributes of the inlinees of a context");
  lose(!job.writes_guids() && job.Has(kGuidNames),
       "MD5 names, which become decimal strings");
  lose(gcov && job.Has(kStoredTotals),
       "totals that differ from the sum of the counts");
  lose(gcov && job.Has(kWideDiscriminators),
       "discriminator bits above the 16th, so some records are added together");
  lose(properties.gcov_details != nullptr &&
           (!gcov || job.options.gcov_version != 3),
       "the source files and timestamps of gcov version 3");
  return losses;
}

absl::Status WriteWhole(ProfileData data, Output& output,
                        const WriteOptions& options) {
  ASSIGN_OR_RETURN(const WriteJob job,
                   WriteJob::Prepare(std::move(data), options));
  if (const std::vector<const char*> losses = Losses(job); !losses.empty()) {
    Warn(options.warn,
         absl::StrCat(ToAbsl(FormatName(options.format)),
                      " cannot hold: ", absl::StrJoin(losses, "; ")));
  }
  switch (options.format) {
    case Format::kText:
      return WriteText(job, output);
    case Format::kExtendedBinary:
      return WriteExtendedBinary(job, output);
    case Format::kGcov:
      return WriteGcov(job, output);
    default:
      return WritePlainBinary(job, output);
  }
}

// Drops functions as llvm-profdata does: it takes the size to grow with the
// square root of their number, and tries again until the output fits.
absl::Status WriteWithinLimit(const ProfileData& data, Output& output,
                              const WriteOptions& options) {
  ASSIGN_OR_RETURN(std::vector<uint32_t> kept, OutputOrder(*data.functions));
  const size_t all = kept.size();
  std::vector<std::string> warnings;
  WriteOptions trial = options;
  trial.warn = [&](std::string_view message) {
    warnings.emplace_back(message);
  };
  for (;; warnings.clear()) {
    StringOutput attempt;
    RETURN_IF_ERROR(WriteWhole(
        {ViewSubset(data.functions, kept), data.properties}, attempt, trial));
    const size_t size = attempt.bytes().size();
    if (size <= options.size_limit) {
      for (const std::string& warning : warnings) Warn(options.warn, warning);
      if (kept.size() < all) {
        Warn(options.warn,
             absl::StrCat("dropped the ", all - kept.size(), " coldest of ",
                          all, " functions to fit the size limit of ",
                          options.size_limit, " bytes"));
      }
      return output.Append(attempt.bytes());
    }
    const double share =
        static_cast<double>(options.size_limit) / static_cast<double>(size);
    const auto fits = static_cast<size_t>(
        std::round(static_cast<double>(kept.size()) * share * share));
    if (fits == 0 || kept.size() <= 1) {
      return absl::OutOfRangeError(
          absl::StrCat("Too much profile data: no function is left within the "
                       "size limit of ",
                       options.size_limit, " bytes"));
    }
    kept.resize(std::min(fits, kept.size() - 1));
  }
}

}  // namespace
}  // namespace internal

absl::Status WriteProfile(const Profile& profile, Output& output,
                          const WriteOptions& options) {
  return internal::CatchOutOfMemory([&] {
    RETURN_IF_ERROR(internal::CheckKind(profile.flags(), options));
    internal::ProfileData data = internal::DataOf(profile);
    if (options.keep_summary) {
      ASSIGN_OR_RETURN(data.properties.summary, profile.GetSummary());
    }
    return options.size_limit == 0
               ? internal::WriteWhole(data, output, options)
               : internal::WriteWithinLimit(data, output, options);
  });
}

absl::Status WriteProfile(const Profile& profile, const std::string& path,
                          const WriteOptions& options) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Output> output, OpenOutput(path));
  RETURN_IF_ERROR(WriteProfile(profile, *output, options));
  return output->Commit();
}

absl::StatusOr<std::string> SerializeProfile(const Profile& profile,
                                             const WriteOptions& options) {
  StringOutput output;
  RETURN_IF_ERROR(WriteProfile(profile, output, options));
  return std::move(output.bytes());
}

}  // namespace slimprof
