// Merges sample profiles. Each group of inputs becomes one UnionSource, with
// the result so far as its first term, and is then copied into an arena.
#include "slimprof/merge.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "file/fixed_point.h"
#include "file/merge_rules.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "names/name_merge.h"
#include "ops/derive.h"
#include "ops/merge/input_groups.h"
#include "ops/merge/rename.h"
#include "ops/merge/scale.h"
#include "ops/merge/sum_of_parts.h"
#include "ops/merge/versions.h"
#include "slimprof/backends/arena.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/survey.h"
#include "storage/profile/union_source.h"
#include "storage/profile/view.h"

namespace slimprof {
namespace internal {
namespace {

// Where a term of a sum comes from.
struct Origin {
  OpenedInput* input;  // Null for a sum of earlier groups.
  uint32_t rank;
  // The numbers of the term's first and last input. They are equal if one input
  // stands for all in messages.
  size_t first;
  size_t last;
};

// The terms that one group adds up.
struct Terms {
  void Add(Origin origin, ProfileData term, uint64_t weight = 1) {
    origins.push_back(origin);
    profiles.push_back(std::move(term));
    weights.push_back(weight);
  }
  size_t size() const { return profiles.size(); }

  std::vector<Origin> origins;
  std::vector<ProfileData> profiles;
  std::vector<uint64_t> weights;
  std::vector<InputSize> sizes;  // Only in fixed point.
};

// A sum of some of the terms, from `first` on.
struct TermSum {
  size_t first = 0;
  SourcePtr functions = nullptr;
  std::shared_ptr<UnionSource> view = nullptr;  // Null if nothing is added.
};

// A sum of inputs whose rank goes on in the next group, so that its conflicts
// cannot be decided yet. See ops/merge/versions.h.
struct Undecided {
  Origin origin;
  SourcePtr functions;
};

// An input that was cut out of a larger profile.
struct PartInput {
  Remainder remainder;
  InputSize size;
};

class SampleMerge {
 public:
  SampleMerge(std::span<const MergeInput> inputs, Backend backend,
              const MergeOptions& options)
      : inputs_(inputs),
        backend_(backend),
        options_(options),
        renamer_(options) {}

  absl::StatusOr<Profile> Run() {
    ASSIGN_OR_RETURN(files_,
                     RankInputs<MergeInput>(inputs_, &MergeInput::name,
                                            options_.first_always_wins));
    fixed_point_ = FixedPoint::IfNeeded(files_, options_.normalize);
    if (fixed_point_ &&
        std::ranges::count(inputs_, 0, &MergeInput::weight) != 0)
      return InvalidArgument("a weight must not be 0");
    InputGroups groups(
        files_, [this](OpenedInput& input) { return Open(input); }, options_);
    while (groups.taken() < files_.size())
      RETURN_IF_ERROR(AddNextGroup(groups));
    if (good_inputs_ == 0) return InvalidArgument("no input could be read");
    // The last inputs may all have been skipped.
    if (!undecided_.empty()) RETURN_IF_ERROR(Add({}, true, "merging"));
    RETURN_IF_ERROR(conflicts_.Report(options_.warn));
    if (flow_sensitive_inputs_ > 0 && flow_sensitive_inputs_ < good_inputs_) {
      Warn(options_.warn, "only ", flow_sensitive_inputs_, " of the ",
           good_inputs_,
           " inputs are known to be flow-sensitive (fs-discriminator); the "
           "result is marked so");
    }
    if (fixed_point_) {
      ASSIGN_OR_RETURN(result_, RoundToCounts());
    } else if (result_->backend() != backend_) {
      ASSIGN_OR_RETURN(result_, result_->ConvertTo(backend_, options_.threads));
    }
    if (saturated_) {
      RETURN_IF_ERROR(
          ReportLoss(options_.warn, "weighted counts are saturated at 2^64-1"));
    }
    RETURN_IF_ERROR(MarkSumOfParts());
    return *std::move(result_);
  }

 private:
  absl::StatusOr<uint64_t> Open(OpenedInput& input) const {
    ReadOptions read = options_.read;
    read.threads = inputs_.size() == 1 ? options_.threads : 1;
    read.warn = HeldBackFor(input);
    read.progress = nullptr;
    read.file_info = nullptr;
    read.needed_functions = {};
    const MergeInput& given = inputs_[input.number];
    ASSIGN_OR_RETURN(input.profile,
                     given.open ? given.open(read)
                                : ReadProfile(given.name, LazyBackend(), read));
    return BytesOf(*DataOf(*input.profile).functions);
  }

  uint64_t ResultBytes() const {
    uint64_t bytes = result_ ? BytesOf(*DataOf(*result_).functions) : 0;
    for (const Undecided& each : undecided_) bytes += BytesOf(*each.functions);
    return bytes;
  }

  absl::Status AddNextGroup(InputGroups& groups) {
    ASSIGN_OR_RETURN(std::vector<OpenedInput> group,
                     groups.Next(ResultBytes()));
    absl::Status status = AddReadable(group, groups.taken());
    if (!status.ok() && options_.skip_bad_inputs && SkipDamaged(groups, group))
      status = AddReadable(group, groups.taken());
    RETURN_IF_ERROR(status);
    for (const OpenedInput& input : group) {
      for (const std::string& warning : input.warnings)
        Warn(options_.warn, warning);
      if (!input.bytes.ok())
        Warn(options_.warn, input.bytes.status().message());
    }
    return absl::OkStatus();
  }

  absl::Status AddReadable(std::span<OpenedInput> group, size_t taken) {
    std::vector<OpenedInput*> readable;
    for (OpenedInput& input : group) {
      if (input.bytes.ok()) readable.push_back(&input);
    }
    if (readable.empty()) return absl::OkStatus();
    const size_t all = files_.size();
    return Add(
        readable, taken == all,
        all == 1 ? "reading" : Cat("merging ", taken, " of ", all, " inputs"));
  }

  // Inputs are decoded lazily, so damage shows only as a failure of Add(). This
  // reads each input whole, and tells whether one was damaged.
  bool SkipDamaged(const InputGroups& groups,
                   std::span<OpenedInput> group) const {
    bool skipped = false;
    for (OpenedInput& input : group) {
      if (!input.bytes.ok()) continue;
      absl::Status status =
          ValidateAll(*DataOf(*input.profile).functions, options_.threads)
              .status();
      if (status.ok() || !groups.MaySkip(status)) continue;
      input.bytes = std::move(status);
      skipped = true;
    }
    return skipped;
  }

  // Adds `group` to the result, and changes nothing if that fails. `stage` is
  // for the display of progress.
  absl::Status Add(std::span<OpenedInput* const> group, bool is_last,
                   std::string_view stage) {
    Terms terms;
    if (result_) terms.Add(result_origin_, DataOf(*result_));
    for (const auto& [origin, functions] : undecided_)
      terms.Add(origin, {functions, {.flags = result_->flags()}});
    for (OpenedInput* input : group) {
      terms.Add({input, input->file->rank, input->number, input->number},
                DataOf(*input->profile),
                fixed_point_ ? 1 : input->file->weight.numerator);
      renamer_.Learn(terms.profiles.back().functions->names());
    }
    ASSIGN_OR_RETURN(const size_t flow_sensitive, CountFlowSensitive(terms));
    BuildOptions build{{options_.threads, options_.progress, stage},
                       /*eager=*/true,
                       /*survey=*/true};
    std::optional<Summary> whole;
    if (terms.size() == 1) {
      ASSIGN_OR_RETURN(whole, WholeOfLone(terms.profiles[0], build));
    }
    ASSIGN_OR_RETURN(const auto renamed, Rename(terms));
    std::optional<FixedPoint> fixed_point = fixed_point_;
    if (fixed_point) RETURN_IF_ERROR(ScaleToUnits(terms, *fixed_point));
    ASSIGN_OR_RETURN(ProfileProperties properties, UniteProperties(terms));
    ASSIGN_OR_RETURN(properties.gcov_details,
                     UniteGcovDetails(terms.profiles, terms.weights, nullptr,
                                      options_.warn));
    if (whole) {
      properties.summary = group[0]->file->weight.Times(*whole);
      properties.known_part = true;
    }

    const ProfileFlags flags = properties.flags;
    const size_t decided =
        flags.probe_based && !is_last ? CountDecided(terms) : terms.size();
    ASSIGN_OR_RETURN(const TermSum sum, AddUp(terms, 0, decided, flags));
    ASSIGN_OR_RETURN(const TermSum rest,
                     AddUp(terms, decided, terms.size(), flags));
    is_last = is_last && !fixed_point;  // Rounding comes last.
    // A lone input without contexts is packed without trees to survey. The
    // survey of contexts also serves FindParts().
    build.survey = flags.context_sensitive || (is_last && sum.view != nullptr);
    ASSIGN_OR_RETURN(Profile result,
                     MakeProfile({sum.functions, std::move(properties)},
                                 is_last ? backend_ : ArenaBackend(), build));
    ASSIGN_OR_RETURN(std::vector<Undecided> undecided,
                     KeepUndecided(terms, rest, build));
    ASSIGN_OR_RETURN(std::vector<PartInput> parts,
                     FindParts(terms, result, undecided));

    fixed_point_ = fixed_point;
    RETURN_IF_ERROR(WarnOfInputs(terms, renamed));
    RETURN_IF_ERROR(WarnOfProblems(terms, sum, /*decided=*/true));
    RETURN_IF_ERROR(WarnOfProblems(terms, rest, /*decided=*/false));
    result_ = std::move(result);
    if (decided != 0) {
      result_origin_ = {nullptr, terms.origins[decided - 1].rank,
                        terms.origins[0].first,
                        terms.origins[decided - 1].last};
    }
    undecided_ = std::move(undecided);
    std::ranges::move(parts, std::back_inserter(parts_));
    for (const OpenedInput* input : group) {
      const uint64_t functions = input->profile->size();
      functions_ = {functions_.total + functions,
                    std::max(functions_.most, functions)};
    }
    good_inputs_ += group.size();
    flow_sensitive_inputs_ = flow_sensitive;
    return absl::OkStatus();
  }

  WarningHandler HeldBackFor(OpenedInput& input) const {
    return RelayTo(options_.warn, [&input](std::string_view text) {
      input.warnings.emplace_back(text);
    });
  }

  std::string NameOf(const Origin& origin) const {
    std::string first = PrintablePath(files_[origin.first].name);
    if (origin.first == origin.last) return first;
    return Cat("one of ", first, " to ",
               PrintablePath(files_[origin.last].name));
  }

  absl::StatusOr<std::optional<Summary>> WholeOfLone(
      ProfileData& lone, const BuildOptions& build) const {
    // Telling whether contexts are a part takes a survey, which packing gives.
    if (lone.functions->contexts() != nullptr) {
      ASSIGN_OR_RETURN(lone.functions,
                       LoadInto(ArenaBackend(), lone.functions, build));
    }
    return SummaryOfWhole(lone, options_.threads);
  }

  // Returns the views that have changed a term, for their notices.
  absl::StatusOr<std::vector<std::shared_ptr<UnionSource>>> Rename(
      Terms& terms) const {
    std::vector<std::shared_ptr<UnionSource>> renamed(terms.size());
    for (size_t i = 0; i < terms.size(); ++i) {
      ProfileData& term = terms.profiles[i];
      const bool is_input = terms.origins[i].input != nullptr;
      if (is_input && options_.rename) {
        ASSIGN_OR_RETURN(term.properties.gcov_details,
                         UniteGcovDetails({&term, 1}, {{1}}, options_.rename,
                                          options_.warn));
      }
      ASSIGN_OR_RETURN(renamed[i], is_input ? renamer_.Apply(term)
                                            : renamer_.ApplyToSum(term));
    }
    return renamed;
  }

  // Admits the inputs among `terms` to `fixed_point`, and scales every term to
  // its units.
  absl::Status ScaleToUnits(Terms& terms, FixedPoint& fixed_point) {
    terms.sizes.resize(terms.size());
    Factor of_result;
    for (size_t i = 0; i < terms.size(); ++i) {
      const OpenedInput* const input = terms.origins[i].input;
      if (input == nullptr) continue;
      ASSIGN_OR_RETURN(terms.sizes[i],
                       SizeOf(*terms.profiles[i].functions, options_.threads));
      of_result =
          of_result * fixed_point.Admit(input->file->weight, terms.sizes[i]);
    }
    for (size_t i = 0; i < terms.size(); ++i) {
      const OpenedInput* const input = terms.origins[i].input;
      SourcePtr& functions = terms.profiles[i].functions;
      functions = ViewScaled(
          functions,
          input == nullptr
              ? of_result
              : fixed_point.ToUnits(input->file->weight, terms.sizes[i]),
          saturated_);
    }
    return absl::OkStatus();
  }

  // How many of the terms have a rank that no input to come shares.
  size_t CountDecided(const Terms& terms) const {
    const uint32_t next_rank = files_[terms.origins.back().last + 1].rank;
    if (next_rank == 0) return terms.size();
    return std::ranges::find(terms.origins, next_rank, &Origin::rank) -
           terms.origins.begin();
  }

  absl::StatusOr<TermSum> AddUp(const Terms& terms, size_t begin, size_t end,
                                const ProfileFlags& flags) const {
    if (begin == terms.size()) return TermSum{begin};
    if (begin == end)
      return TermSum{begin, EmptySource(flags.context_sensitive)};
    std::vector<UnionInput> sources;
    sources.reserve(end - begin);
    for (size_t i = begin; i < end; ++i) {
      const SourcePtr& functions = terms.profiles[i].functions;
      sources.push_back({functions->size() == 0
                             ? EmptySource(flags.context_sensitive)
                             : functions,
                         terms.weights[i], terms.origins[i].rank});
    }
    if (sources.size() == 1 && sources[0].weight == 1)
      return TermSum{begin, sources[0].source};
    ASSIGN_OR_RETURN(
        const std::shared_ptr<UnionSource> view,
        UnionSource::Create(std::move(sources), {.threads = options_.threads}));
    return TermSum{begin, view, view};
  }

  // Packs the functions of `rest` that have one version, and then the versions
  // of the others.
  static absl::StatusOr<std::vector<Undecided>> KeepUndecided(
      const Terms& terms, const TermSum& rest, const BuildOptions& build) {
    std::vector<Undecided> kept;
    if (rest.functions == nullptr) return kept;
    const uint32_t rank = terms.origins.back().rank;
    ASSIGN_OR_RETURN(SourcePtr packed,
                     LoadInto(ArenaBackend(), rest.functions, build));
    kept.push_back({{nullptr, rank, terms.origins[rest.first].first,
                     terms.origins.back().last},
                    std::move(packed)});
    if (rest.view == nullptr) return kept;
    std::vector<bool> in_conflict(rest.view->size());
    for (const UnionSource::Notice& notice : rest.view->Notices()) {
      if (notice.winner) in_conflict[notice.function] = true;
    }
    const std::vector<uint32_t> conflicts = FunctionsWhere(
        *rest.view, [&](uint32_t function) { return in_conflict[function]; });
    if (conflicts.empty()) return kept;
    ASSIGN_OR_RETURN(kept[0].functions,
                     LoadInto(ArenaBackend(),
                              ViewWhere(rest.view,
                                        [&](uint32_t function) {
                                          return !in_conflict[function];
                                        }),
                              build));
    ASSIGN_OR_RETURN(
        const auto versions,
        AddUpVersions(*rest.view, std::span(terms.weights).subspan(rest.first),
                      conflicts));
    for (const auto& [term, functions] : versions) {
      const Origin& origin = terms.origins[rest.first + term];
      kept.push_back({{nullptr, rank, origin.first, origin.last}, functions});
    }
    return kept;
  }

  // Whether the sums have every sample that the inputs' summaries count. That
  // spares each input of contexts a pass.
  static bool HoldsAllSamples(const Terms& terms, const Profile& result,
                              const std::vector<Undecided>& undecided) {
    const auto samples_in = [](const SourcePtr& sum) {
      const auto survey = KnownSurvey(*sum);
      return survey == nullptr ? 0 : survey->samples;
    };
    WideSum held = samples_in(DataOf(result).functions);
    for (const Undecided& each : undecided) held += samples_in(each.functions);
    WideSum counted = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      const auto& [functions, properties] = terms.profiles[i];
      if (terms.origins[i].input == nullptr) {
        if (KnownSurvey(*functions) == nullptr) return false;
        counted += samples_in(functions);
      } else if (properties.summary) {
        counted += WideSum{properties.summary->total_count} * terms.weights[i];
      } else {
        return false;
      }
    }
    return held == counted;
  }

  absl::StatusOr<std::vector<PartInput>> FindParts(
      const Terms& terms, const Profile& result,
      const std::vector<Undecided>& undecided) const {
    std::vector<PartInput> parts;
    const bool contexts = result.flags().context_sensitive;
    if (inputs_.size() == 1 || (contexts && !fixed_point_ &&
                                HoldsAllSamples(terms, result, undecided)))
      return parts;
    for (size_t i = 0; i < terms.size(); ++i) {
      const OpenedInput* const input = terms.origins[i].input;
      if (input == nullptr || input->file->weight.numerator == 0) continue;
      const ProfileData data = DataOf(*input->profile);
      const InputSize size = fixed_point_ ? terms.sizes[i] : InputSize{};
      const std::optional<Summary>& stored = data.properties.summary;
      if (contexts && fixed_point_ && stored &&
          stored->total_count == size.samples)
        continue;
      ASSIGN_OR_RETURN(const std::optional<Summary> whole,
                       SummaryOfWhole(data, options_.threads));
      if (!whole) continue;
      ASSIGN_OR_RETURN(Remainder remainder,
                       Remainder::Of(data.functions, *whole, options_.threads));
      remainder.weight = input->file->weight;
      parts.push_back({std::move(remainder), size});
    }
    return parts;
  }

  absl::Status MarkSumOfParts() {
    // A lone part has kept its own summary.
    if (parts_.empty() || DataOf(*result_).properties.known_part)
      return absl::OkStatus();
    std::vector<Remainder> remainders;
    remainders.reserve(parts_.size());
    for (auto& [remainder, size] : parts_) {
      if (fixed_point_) {
        remainder.weight = fixed_point_->ToUnits(remainder.weight, size) *
                           fixed_point_->ToCounts();
      }
      remainders.push_back(std::move(remainder));
    }
    ASSIGN_OR_RETURN(
        Summary whole,
        EstimateWhole(DataOf(*result_).functions, std::move(remainders),
                      functions_, options_.threads));
    return MarkAsPart(*result_, std::move(whole), options_.threads);
  }

  absl::StatusOr<Profile> RoundToCounts() {
    ProfileData data = DataOf(*result_);
    data.functions =
        ViewScaled(data.functions, fixed_point_->ToCounts(), saturated_);
    if (const std::optional<Summary> whole = data.properties.summary) {
      RETURN_IF_ERROR(MarkAsPart(data.functions, *whole, options_.threads,
                                 data.properties));
    }
    return MakeProfile(std::move(data), backend_,
                       {{options_.threads, options_.progress, "rounding"},
                        /*eager=*/true,
                        /*survey=*/true});
  }

  // Counts the flow-sensitive inputs so far. Finding such discriminators in an
  // input without the flag costs a pass, so that is left to the writer, unless
  // another input's flag or a gcov input would hide them from it.
  absl::StatusOr<size_t> CountFlowSensitive(Terms& terms) const {
    std::vector<ProfileData>& profiles = terms.profiles;
    size_t count = flow_sensitive_inputs_;
    if (inputs_.size() == 1 ||
        std::ranges::none_of(profiles, [](const ProfileData& term) {
          return term.properties.flags.flow_sensitive ||
                 term.properties.gcov_version != 0;
        })) {
      return count;
    }
    const bool any_flag =
        std::ranges::any_of(profiles, [](const ProfileData& term) {
          return term.properties.flags.flow_sensitive;
        });
    bool mixed = false;
    for (ProfileData& term : profiles) {
      // Once the flag and the warning are certain, no pass can change them.
      bool found = term.properties.flags.flow_sensitive;
      if (!any_flag || !mixed) {
        ASSIGN_OR_RETURN(found, IsFlowSensitive(term, options_.threads));
      }
      mixed |= !found;
      if (terms.origins[&term - profiles.data()].input != nullptr) {
        count += found ? 1 : 0;
      } else if (found && count == 0) {
        count = good_inputs_;
      }
    }
    return count;
  }

  absl::Status WarnOfInputs(
      const Terms& terms,
      const std::vector<std::shared_ptr<UnionSource>>& renamed) const {
    for (size_t i = 0; i < terms.size(); ++i) {
      OpenedInput* const input = terms.origins[i].input;
      if (fixed_point_ && input != nullptr) {
        if (auto warning =
                fixed_point_->WarningFor(input->file->name, terms.sizes[i]))
          input->warnings.push_back(*std::move(warning));
      }
      if (renamed[i] == nullptr) continue;
      const WarningHandler warn =
          input != nullptr ? HeldBackFor(*input) : options_.warn;
      RETURN_IF_ERROR(renamed[i]->ReportLosses(NameOf(terms.origins[i]), warn));
    }
    return absl::OkStatus();
  }

  // Conflicts count only once they are `decided`.
  absl::Status WarnOfProblems(const Terms& terms, const TermSum& sum,
                              bool decided) {
    if (sum.view == nullptr) return absl::OkStatus();
    const UnionSource& view = *sum.view;
    for (const UnionSource::Notice& notice : view.Notices()) {
      const size_t term = sum.first + notice.input;
      const Origin& origin = terms.origins[term];
      const FunctionKey key = view.key(notice.function);
      if (notice.problem == MergeProblem::kSaturated) {
        RETURN_IF_ERROR(ReportLoss(
            origin.input != nullptr ? HeldBackFor(*origin.input)
                                    : options_.warn,
            ProblemMessage(NameOf(origin), view, key, notice.problem)));
      }
      if (!notice.winner || !decided) continue;
      conflicts_.Add({Printable(view.KeyToString(key)), NameOf(origin),
                      NameOf(terms.origins[sum.first + *notice.winner]),
                      Describe(MergeProblem::kChecksumMismatch),
                      ToSamples(terms, term, notice.samples_left_out)});
    }
    return absl::OkStatus();
  }

  // The weighted samples that some units of a term stand for.
  uint64_t ToSamples(const Terms& terms, size_t term, uint64_t units) const {
    if (!fixed_point_) return units;
    const OpenedInput* const input = terms.origins[term].input;
    bool saturated = false;
    if (input == nullptr)
      return fixed_point_->ToCounts().Times(units, saturated);
    const Factor weight = input->file->weight;
    return (weight / fixed_point_->ToUnits(weight, terms.sizes[term]))
        .Times(units, saturated);
  }

  static absl::StatusOr<ProfileProperties> UniteProperties(const Terms& terms) {
    const std::vector<ProfileData>& profiles = terms.profiles;
    // An input without functions fits any kind.
    const auto first = std::ranges::find_if(
        profiles,
        [](const ProfileData& term) { return term.functions->size() > 0; });
    ProfileProperties all{
        (first == profiles.end() ? profiles[0] : *first).properties.flags};
    std::vector<std::shared_ptr<const NameTable>> symbols;
    all.gcov_version = profiles[0].properties.gcov_version;
    for (size_t i = 0; i < profiles.size(); ++i) {
      const ProfileProperties& term = profiles[i].properties;
      const OpenedInput* const input = terms.origins[i].input;
      if (input != nullptr && profiles[i].functions->size() > 0) {
        RETURN_IF_ERROR(
            WithPrefix(PrintablePath(input->file->name),
                       CheckSameKind(all.flags, term.flags, "merge")));
      }
      all.flags.preinlined |= term.flags.preinlined;
      all.flags.flow_sensitive |= term.flags.flow_sensitive;
      all.flags.md5_names |= term.flags.md5_names;
      all.flags.unique_suffixes |= term.flags.unique_suffixes;
      all.flags.partial &= term.flags.partial;
      all.hashed_unique_suffixes |= term.hashed_unique_suffixes;
      if (term.had_flow_discriminators == true)
        all.had_flow_discriminators = true;
      all.gcov_version = GcovVersionOfSum(all.gcov_version, term.gcov_version);
      if (term.symbols != nullptr) symbols.push_back(term.symbols);
    }
    if (!symbols.empty()) {
      ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables(symbols));
      all.symbols = std::move(merged.names);
    }
    return all;
  }

  std::span<const MergeInput> inputs_;
  Backend backend_;
  const MergeOptions& options_;
  Renamer renamer_;
  std::vector<WeightedFile> files_;
  std::optional<Profile> result_;  // It has the properties of `undecided_` too.
  Origin result_origin_ = {};
  std::vector<Undecided> undecided_;
  ConflictLog conflicts_{"samples with another checksum"};
  std::vector<PartInput> parts_;
  FunctionCounts functions_;
  // If set, `result_` is in its units.
  std::optional<FixedPoint> fixed_point_;
  std::atomic<bool> saturated_ = false;
  size_t good_inputs_ = 0;
  size_t flow_sensitive_inputs_ = 0;
};

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> MergeProfiles(absl::Span<const MergeInput> inputs,
                                      Backend backend,
                                      const MergeOptions& options) {
  return internal::CatchOutOfMemory(
      [&] { return internal::SampleMerge(inputs, backend, options).Run(); });
}

}  // namespace slimprof
