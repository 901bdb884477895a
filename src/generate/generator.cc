#include "generate/generator.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/histogram.h"
#include "generate/attribute/attribute.h"
#include "generate/count/count_traces.h"
#include "generate/count/unsymbolized.h"
#include "generate/coverage.h"
#include "generate/estimate/implied_runs.h"
#include "generate/finish.h"
#include "slimprof/backends/arena.h"
#include "slimprof/merge.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof {
namespace internal::generate {
namespace {

using ProgramPtr = std::unique_ptr<program::Program>;

absl::StatusOr<ProgramPtr> OpenProgram(const std::string& binary,
                                       const Settings& settings) {
  program::ProgramOptions options = settings.program;
  options.debug.file = settings.common.debug_binary;
  return program::Program::Open(binary, options);
}

absl::Status RequireDebugInfo(const program::Program& program) {
  if (program.has_probes() || program.debug().unit_count() != 0)
    return absl::OkStatus();
  return FailedPrecondition(
      program.image().debug_file().name(),
      ": it has no debug information; give its debug file with "
      "--debug-binary, or ",
      kHowToGetDebugInfo);
}

absl::Status CountAndReport(std::span<const TraceInput> traces,
                            program::Program& program, const Settings& settings,
                            Counts& counts) {
  GenerateReport report;
  report.gcov_version = program.gcov_version();
  RETURN_IF_ERROR(CountTraces(traces, program, settings, counts, report));
  if (settings.common.report != nullptr)
    *settings.common.report = std::move(report);
  return absl::OkStatus();
}

absl::StatusOr<SourcePtr> Symbolize(std::span<const TraceInput> traces,
                                    Sampled& sampled, const Settings& settings,
                                    ProfileProperties& properties) {
  program::Program& program = sampled.program();
  ProfileTrie profile;
  bool has_contexts = false;
  {
    Counts counts;
    RETURN_IF_ERROR(CountAndReport(traces, program, settings, counts));
    has_contexts = counts.has_contexts;
    if (!settings.data_access_trace.empty() &&
        (has_contexts || program.has_probes() || program.gcov_version() != 0))
      return InvalidArgument(
          "--data-access-perftrace does not go with contexts or probes, or "
          "with GCC's format");
    AddImpliedRuns(program, counts);
    RETURN_IF_ERROR(settings.zero_all_functions && !has_contexts &&
                            !program.has_probes()
                        ? sampled.All()
                        : sampled.FromCounts(counts));
    RETURN_IF_ERROR(CheckCoverage(counts, sampled, settings.common));
    if (program.gcov_version() != 0) {
      RETURN_IF_ERROR(
          AttributeForGcc(counts, sampled, settings, profile, properties));
    } else if (!has_contexts) {
      RETURN_IF_ERROR(AttributePlain(counts, sampled, settings, profile));
    } else if (program.has_probes()) {
      RETURN_IF_ERROR(
          AttributeProbeContexts(counts, sampled, settings, profile));
    } else {
      AttributeLineContexts(counts, sampled, settings, profile);
    }
    RETURN_IF_ERROR(AttributeFolded(counts, sampled, settings, profile));
  }
  program.image().Release();
  const auto checksum_of = [&sampled](NameId name) {
    return sampled.ChecksumOf(name);
  };
  return has_contexts ? profile.ToContexts(program.names(), checksum_of)
                      : profile.ToNested(program.names(), checksum_of);
}

absl::StatusOr<Profile> FinishAndCheck(ProfileData data, Sampled& sampled,
                                       const Settings& settings) {
  ASSIGN_OR_RETURN(Profile profile, Finish(std::move(data), sampled, settings));
  RETURN_IF_ERROR(sampled.program().functions().status());
  if (profile.size() != 0) return profile;
  return FailedPrecondition(
      "the profile would be empty: ",
      settings.finish.trim_cold
          ? "all of it is cold"
          : "no sample is on a line or probe of " + sampled.program().name());
}

// The result is in `arena`.
absl::StatusOr<Profile> FromTraces(const std::string& binary,
                                   std::span<const TraceInput> traces,
                                   const GenerateOptions& options) {
  Settings settings =
      options.settings != nullptr ? *options.settings : Settings();
  settings.common = options;
  settings.program.for_gcc = settings.common.for_gcc;
  ASSIGN_OR_RETURN(const ProgramPtr program, OpenProgram(binary, settings));
  RETURN_IF_ERROR(RequireDebugInfo(*program));
  // GCC has no use for contexts.
  settings.common.ignore_stacks |= program->gcov_version() != 0;
  Sampled sampled(*program);
  ProfileData data;
  ASSIGN_OR_RETURN(data.functions,
                   Symbolize(traces, sampled, settings, data.properties));
  data.properties.flags = {
      .context_sensitive = data.functions->contexts() != nullptr,
      .probe_based = program->has_probes(),
      .flow_sensitive =
          program->gcov_version() == 0 && program->image().flow_sensitive()};
  return FinishAndCheck(std::move(data), sampled, settings);
}

}  // namespace

void ChooseCompiler(const WriteOptions& write, bool is_open,
                    Settings& settings) {
  settings.program.gcov_version = write.gcov_version;
  // Only LLVM reads version 1 of gcov.
  const bool needs_llvm = write.gcov_version == 1 ||
                          settings.finish.list_symbols ||
                          !settings.data_access_trace.empty();
  if (is_open && !needs_llvm) return;
  settings.common.for_gcc =
      write.format == Format::kGcov && write.gcov_version != 1;
}

absl::Status GenerateUnsymbolized(const std::string& binary,
                                  std::span<const TraceInput> traces,
                                  const Settings& settings, Output& output) {
  ASSIGN_OR_RETURN(const ProgramPtr program, OpenProgram(binary, settings));
  Counts counts;
  RETURN_IF_ERROR(CountAndReport(traces, *program, settings, counts));
  if (counts.has_contexts) RETURN_IF_ERROR(RequireDebugInfo(*program));
  RETURN_IF_ERROR(program->CheckLookups(settings.common.warn));
  return WriteUnsymbolized(counts, *program, settings, output);
}

absl::StatusOr<Profile> Regenerate(const std::string& binary,
                                   std::span<const std::string> profiles,
                                   const ReadOptions& read,
                                   const Settings& settings) {
  std::vector<MergeInput> inputs;
  for (const std::string& path : profiles) inputs.push_back({path});
  ASSIGN_OR_RETURN(const Profile profile,
                   MergeProfiles(inputs, ArenaBackend(),
                                 {.read = read,
                                  .threads = settings.common.threads,
                                  .warn = settings.common.warn}));
  Settings suited = settings;
  suited.program.ignore_probes |= !profile.flags().probe_based;
  ASSIGN_OR_RETURN(const ProgramPtr program, OpenProgram(binary, suited));
  RETURN_IF_ERROR(RequireDebugInfo(*program));
  if (profile.flags().probe_based && !program->has_probes())
    return InvalidArgument(program->name(),
                           ": it has no probes, but the profile has");
  const SourcePtr source = DataOf(profile).functions;
  HashSet<NameId> names;
  const ContextTrie* const contexts = source->contexts();
  for (size_t id = 1; contexts != nullptr && id < contexts->size(); ++id)
    names.insert(contexts->function(ToContextId(id)));
  HashSet<NameId> in_program;
  std::string scratch;
  for (const NameId name : names) {
    ASSIGN_OR_RETURN(const NameId id, program->names()->Intern(
                                          source->names().Get(name, scratch)));
    in_program.insert(id);
  }
  Sampled sampled(*program);
  RETURN_IF_ERROR(sampled.FromNames(in_program));
  RETURN_IF_ERROR(program->CheckLookups(settings.common.warn));
  if (contexts != nullptr && sampled.functions().empty())
    return InvalidArgument(program->name(),
                           ": it has none of the profile's functions");
  if (contexts == nullptr && settings.finish.pre_inline) {
    Warn(settings.common.warn,
         "the profile has no calling contexts, so nothing is pre-inlined; "
         "generate its parts "
         "with --csspgo-preinliner=false --gen-cs-nested-profile=false");
  }
  return FinishAndCheck(DataOf(profile), sampled, settings);
}

absl::StatusOr<double> DensityOf(const Profile& profile, uint32_t cutoff,
                                 int threads) {
  const SourcePtr source = DataOf(profile).functions;
  std::vector<std::pair<double, WideSum>> functions(source->size());
  RETURN_IF_ERROR(ScanFunctions(
      *source, {threads}, [&](size_t function, const FunctionTree& tree) {
        WideSum sum = 0;
        for (const Record& line : tree.records) sum += line.count;
        functions[function] = {-Share(sum, tree.records.size()), sum};
      }));
  std::ranges::sort(functions);
  WideSum all = 0;
  for (const auto& [density, sum] : functions) all += sum;
  // In single precision, as LLVM rounds.
  const float goal =
      static_cast<float>(all) * static_cast<float>(cutoff) / kCutoffScale;
  double least = 0;
  WideSum taken = 0;
  for (size_t i = 0; i < functions.size() && static_cast<float>(taken) < goal;
       ++i) {
    least = -functions[i].first;
    taken += functions[i].second;
  }
  return least;
}

}  // namespace internal::generate

absl::StatusOr<Profile> GenerateProfile(const std::string& binary,
                                        absl::Span<const TraceInput> traces,
                                        Backend backend,
                                        const GenerateOptions& options) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    ASSIGN_OR_RETURN(Profile profile,
                     internal::generate::FromTraces(
                         binary, {traces.data(), traces.size()}, options));
    // The program writes the profile next, and the writer needs the survey that
    // it holds. For other callers, the copy drops that.
    if (options.settings != nullptr && profile.backend() == backend)
      return profile;
    return internal::MakeProfile(internal::DataOf(profile), backend,
                                 {{options.threads}});
  });
}

}  // namespace slimprof
