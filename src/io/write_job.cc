#include "io/write_job.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/strings.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "names/name_pool.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {
namespace {

absl::Status TakeSurvey(WriteJob& job) {
  const WriteOptions& options = job.options;
  const FunctionSource& source = job.source();
  const bool contextless =
      source.contexts() != nullptr && options.contextless_summary;
  const bool stored = job.writes_given_summary();
  const bool needs_summary = options.format != Format::kText && !stored;
  ASSIGN_OR_RETURN(
      job.survey,
      SurveyOf(source, {options.threads, options.progress, "checking"},
               needs_summary && !contextless));
  if (const size_t function = job.survey->line_out_of_range;
      function != SIZE_MAX) {
    return InvalidArgument("function ",
                           Quote(source.KeyToString(source.key(function))),
                           " has a line offset outside the range 0-",
                           kMaxLineOffset, ", which no format holds");
  }
  job.roles = job.survey->roles;
  if (stored) {
    job.summary = *job.data.properties.summary;
  } else if (needs_summary && contextless) {
    ASSIGN_OR_RETURN(job.summary, ComputeSummary(job.data.functions,
                                                 {.threads = options.threads,
                                                  .warn = options.warn}));
  } else if (needs_summary) {
    job.summary = *job.survey->summary;
    for (const std::string& warning : job.survey->summary_warnings)
      Warn(options.warn, warning);
  }
  return absl::OkStatus();
}

bool UsesNamesakes(const WriteJob& job) {
  const GcovDetails& details = *job.data.properties.gcov_details;
  return details.apart != nullptr &&
         std::ranges::any_of(job.UsedNames(), [&](NameId name) {
           return details.HasSeveralFiles(job.names().ToString(name));
         });
}

// The same functions, with `extra` in their table of names.
absl::StatusOr<SourcePtr> WithNames(const SourcePtr& source,
                                    std::span<const std::string> extra) {
  const auto pool = std::make_shared<NamePool>();
  for (const std::string& name : extra)
    RETURN_IF_ERROR(pool->Intern(name).status());
  return UnionSource::Create({{source}, {EmptySource(false, pool)}});
}

}  // namespace

absl::StatusOr<WriteJob> WriteJob::Prepare(ProfileData data,
                                           const WriteOptions& options) {
  const auto extra = options.extra_names.first(
      options.format == Format::kText ? 0 : options.extra_names.size());
  if (!extra.empty()) {
    ASSIGN_OR_RETURN(data.functions, WithNames(data.functions, extra));
  }
  WriteJob job{std::move(data), options};
  RETURN_IF_ERROR(TakeSurvey(job));
  for (const std::string& name : extra)
    job.roles[Index(*job.names().Find(name))] |= kTargetRole;
  for (size_t i = 0; i < job.roles.size() && job.names().guid_only_count() > 0;
       ++i) {
    if (job.roles[i] == 0 || job.names().HasText(ToNameId(i))) continue;
    job.uses_guids = true;
    break;
  }
  if (job.uses_guids && (options.format == Format::kRawBinary ||
                         options.format == Format::kGcov)) {
    return InvalidArgument(
        FormatName(options.format),
        " cannot hold MD5 names; use extended binary, compact binary or text");
  }
  ProfileProperties& properties = job.data.properties;
  properties.flags.flow_sensitive |=
      options.infer_flow_sensitive &&
      (job.proves_flow_sensitive()
           ? options.format == Format::kExtendedBinary
           : properties.had_flow_discriminators == true);
  properties.symbols = WithoutUnusedNames(
      properties.symbols, job.names(),
      [&](NameId name) { return job.roles[Index(name)] != 0; });
  ASSIGN_OR_RETURN(job.order, OutputOrder(job.source()));
  return job;
}

bool WriteJob::proves_flow_sensitive() const {
  return data.properties.ProvesFlowSensitive(survey->discriminator_bits);
}

bool WriteJob::writes_guids() const {
  return options.format == Format::kCompactBinary ||
         (options.format == Format::kExtendedBinary &&
          options.use_md5.value_or(flags().md5_names || uses_guids));
}

bool WriteJob::writes_vtables() const {
  return options.format == Format::kText ||
         (options.format == Format::kExtendedBinary &&
          options.vtables.value_or(Has(kVtableCounts)));
}

bool WriteJob::writes_md5_symbols() const {
  const auto& symbols = data.properties.symbols;
  return options.format == Format::kExtendedBinary && symbols != nullptr &&
         symbols->guid_only_count() > 0;
}

bool WriteJob::writes_given_summary() const {
  return data.properties.summary &&
         (options.format == Format::kExtendedBinary ||
          options.format == Format::kCompactBinary ||
          (options.format == Format::kGcov && gcov_version() == 3));
}

uint32_t WriteJob::gcov_version() const {
  if (options.gcov_version != 0) return options.gcov_version;
  const uint32_t read = data.properties.gcov_version;
  return read != 0 ? read : kDefaultGcovVersion;
}

std::vector<Loss> WriteJob::Losses() const {
  const ProfileProperties& properties = data.properties;
  const bool text = options.format == Format::kText;
  const bool extended = options.format == Format::kExtendedBinary;
  const bool gcov = options.format == Format::kGcov;
  std::vector<Loss> losses;
  const auto lose = [&](bool condition, const char* what,
                        bool recoverable = false) {
    if (condition) losses.push_back({what, recoverable});
  };
  const auto lose_data = [&](bool condition, const char* what) {
    if (condition) losses.push_back({.what = what, .is_data = true});
  };
  lose_data(!extended && properties.symbols != nullptr, "the symbol list");
  lose(properties.summary && !writes_given_summary(),
       "the summary of the whole profile, so the compiler's hot threshold "
       "moves (extended binary keeps it)");
  lose(!extended && flags().partial, "the partial flag");
  lose(!extended && flags().flow_sensitive,
       "the flow-sensitive (fs-discriminator) flag",
       !gcov && proves_flow_sensitive());
  lose(!extended && !text && flags().preinlined, "the preinlined flag");
  lose_data(!extended && !text && Has(kVtableCounts), "vtable counts");
  lose(!extended && !text && Has(kAttributes), "attributes");
  lose(extended && Has(kAttributes) && !flags().context_sensitive &&
           !flags().preinlined,
       "attributes in a profile that is neither context-sensitive nor "
       "preinlined");
  lose(!text && Has(kChecksums) && !flags().probe_based,
       "checksums in a profile that is not probe-based");
  lose(extended && flags().context_sensitive && Has(kInlineeMetadata),
       "checksums and attributes of the inlinees of a context");
  lose(!writes_guids() && uses_guids,
       "MD5 names in a form that a compiler finds", /*recoverable=*/true);
  lose(gcov && Has(kStoredTotals),
       "totals that differ from the sum of the counts");
  lose_data(
      gcov && survey->discriminator_bits > kGcovMaxDiscriminator,
      "discriminator bits above the 16th, so some records are added together");
  if (properties.gcov_details != nullptr && (!gcov || gcov_version() != 3)) {
    losses.push_back({"the source files and timestamps of gcov version 3"});
    lose_data(
        UsesNamesakes(*this),
        "functions of one name in several source files, so they are added up");
  }
  return losses;
}

std::vector<NameId> WriteJob::UsedNames() const {
  const unsigned written = writes_vtables() ? ~0U : ~unsigned{kVtableRole};
  std::vector<NameId> ids;
  for (size_t i = 0; i < roles.size(); ++i) {
    if ((roles[i] & written) != 0) ids.push_back(ToNameId(i));
  }
  if (!names().ordered()) names().Sort(ids);
  return ids;
}

absl::Status WriteJob::Encode(std::span<const uint32_t> functions,
                              Encoder encode, Deliverer deliver) const {
  return EncodeInOrder(source(), functions, survey->entries,
                       {options.threads, options.progress, "writing"}, encode,
                       deliver);
}

namespace {

// The largest of 0.5, 0.2, 0.1, 0.05 and so on that is small enough.
std::string FactorFor(uint64_t largest) {
  for (std::string zeros;; zeros += '0') {
    largest /= 10;
    for (const uint64_t digit : {5, 2, 1}) {
      if ((largest + 1) * digit < kLargeCount) {
        return Cat("0.", zeros, digit);
      }
    }
  }
}

}  // namespace

std::string LargeCountAdvice(uint64_t largest) {
  return Cat(
      "the largest count is ", largest,
      ", and clang misreads counts of 2^32 or more; for the compiler's copy, "
      "use slimprof merge --scale=",
      FactorFor(largest));
}

}  // namespace slimprof::internal
