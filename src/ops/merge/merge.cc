// Sample profiles as a model for the merge driver. A group becomes one
// UnionSource, with the result so far as its first input, and is then packed.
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
#include "ops/merge/input_groups.h"
#include "file/merge_rules.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "names/name_merge.h"
#include "ops/derive.h"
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
  MergeMember* member;  // Null for a sum of earlier groups.
  uint32_t rank;
  // The numbers of its first and last input, or twice of one that stands for
  // them all.
  size_t first;
  size_t last;
};

// The terms that one group adds up.
struct Terms {
  void Add(Origin origin, ProfileData part, uint64_t weight = 1) {
    origins.push_back(origin);
    parts.push_back(std::move(part));
    weights.push_back(weight);
  }
  size_t size() const { return parts.size(); }

  std::vector<Origin> origins;
  std::vector<ProfileData> parts;
  std::vector<uint64_t> weights;
  std::vector<InputSize> sizes;  // Only in a blend.
};

// A sum of some of the terms, from `first` on.
struct TermSum {
  size_t first = 0;
  SourcePtr functions = nullptr;
  std::shared_ptr<UnionSource> view = nullptr;  // Null if nothing is added.
};

// Of inputs whose rank goes on in the next group. See ops/merge/versions.h.
struct Undecided {
  Origin origin;
  SourcePtr functions;
};

// An input that is a part.
struct PartInput {
  Remainder remainder;
  InputSize size;
};

class SampleMerge final : public MergeModel {
 public:
  SampleMerge(std::span<const MergeInput> inputs, Backend backend,
              const MergeOptions& options)
      : inputs_(inputs),
        backend_(backend),
        options_(options),
        renamer_(options),
        open_(inputs.size()) {}

  absl::StatusOr<Profile> Run() {
    files_.reserve(inputs_.size());
    uint32_t rank = 0;
    for (const MergeInput& input : inputs_) {
      if (!options_.first_always_wins && (rank == 0 || !input.same_rank))
        ++rank;
      files_.push_back(
          {input.name, {input.weight, input.weight_divisor}, rank});
    }
    if (std::ranges::count(inputs_, 0, &MergeInput::weight_divisor) != 0)
      return InvalidArgument("the divisor of a weight must not be 0");
    blend_ = Blend::IfNeeded(files_, options_.normalize);
    if (blend_ && std::ranges::count(inputs_, 0, &MergeInput::weight) != 0)
      return InvalidArgument("a weight must not be 0");
    RETURN_IF_ERROR(DriveMerge(
        files_, *this,
        {options_.skip_bad_inputs, options_.threads, options_.warn}));
    // The last inputs may all have been skipped.
    if (!undecided_.empty()) RETURN_IF_ERROR(Add({}, true, "merging"));
    RETURN_IF_ERROR(conflicts_.Report(options_.warn));
    if (flow_sensitive_inputs_ > 0 && flow_sensitive_inputs_ < good_inputs_) {
      Warn(options_.warn, "only ", flow_sensitive_inputs_, " of the ",
           good_inputs_,
           " inputs are known to be flow-sensitive (fs-discriminator); the "
           "result is marked so");
    }
    if (blend_) {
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

  absl::StatusOr<uint64_t> Open(MergeMember& member) override {
    ReadOptions read = options_.read;
    read.threads = inputs_.size() == 1 ? options_.threads : 1;
    read.warn = HeldBackFor(member);
    read.progress = nullptr;
    read.file_info = nullptr;
    read.needed_functions = {};
    const MergeInput& input = inputs_[member.number];
    ASSIGN_OR_RETURN(open_[member.number],
                     input.open ? input.open(read)
                                : ReadProfile(input.name, LazyBackend(), read));
    return BytesOf(*DataOf(*open_[member.number]).functions);
  }
  absl::Status Verify(const MergeMember& member) override {
    return ValidateAll(*DataOf(*open_[member.number]).functions,
                       options_.threads)
        .status();
  }
  void Close(const MergeMember& member) override {
    open_[member.number].reset();
  }
  uint64_t ResultBytes() const override {
    uint64_t bytes = result_ ? BytesOf(*DataOf(*result_).functions) : 0;
    for (const Undecided& each : undecided_) bytes += BytesOf(*each.functions);
    return bytes;
  }

  absl::Status Add(std::span<MergeMember* const> group, bool is_last,
                   std::string_view stage) override {
    Terms terms;
    if (result_) terms.Add(result_origin_, DataOf(*result_));
    for (const auto& [origin, functions] : undecided_)
      terms.Add(origin, {functions, {.flags = result_->flags()}});
    for (MergeMember* member : group) {
      terms.Add({member, member->file->rank, member->number, member->number},
                DataOf(*open_[member->number]),
                blend_ ? 1 : member->file->weight.numerator);
      renamer_.Learn(terms.parts.back().functions->names());
    }
    ASSIGN_OR_RETURN(const size_t flow_sensitive, CountFlowSensitive(terms));
    BuildOptions build{{options_.threads, options_.progress, stage},
                       /*eager=*/true,
                       /*survey=*/true};
    std::optional<Summary> whole;
    if (terms.size() == 1) {
      ASSIGN_OR_RETURN(whole, WholeOfLone(terms.parts[0], build));
    }
    ASSIGN_OR_RETURN(const auto renamed, Rename(terms));
    std::optional<Blend> blend = blend_;
    if (blend) RETURN_IF_ERROR(ScaleToUnits(terms, *blend));
    ASSIGN_OR_RETURN(ProfileProperties properties, UniteProperties(terms));
    ASSIGN_OR_RETURN(
        properties.gcov_details,
        UniteGcovDetails(terms.parts, terms.weights, nullptr, options_.warn));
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
    is_last = is_last && !blend;  // It has yet to be rounded.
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

    blend_ = blend;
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
    for (const MergeMember* member : group) {
      const uint64_t functions = open_[member->number]->size();
      functions_ = {functions_.total + functions,
                    std::max(functions_.most, functions)};
    }
    good_inputs_ += group.size();
    flow_sensitive_inputs_ = flow_sensitive;
    return absl::OkStatus();
  }

 private:
  WarningHandler HeldBackFor(MergeMember& member) const {
    return RelayTo(options_.warn, [&member](std::string_view text) {
      member.warnings.emplace_back(text);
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
      ASSIGN_OR_RETURN(lone.functions, ProfileAccess::BuilderOf(ArenaBackend())(
                                           lone.functions, build));
    }
    return SummaryOfWhole(lone, options_.threads);
  }

  // Returns the views that have changed a term, for their notices.
  absl::StatusOr<std::vector<std::shared_ptr<UnionSource>>> Rename(
      Terms& terms) const {
    std::vector<std::shared_ptr<UnionSource>> renamed(terms.size());
    for (size_t i = 0; i < terms.size(); ++i) {
      ProfileData& part = terms.parts[i];
      const bool is_input = terms.origins[i].member != nullptr;
      if (is_input && options_.rename) {
        ASSIGN_OR_RETURN(part.properties.gcov_details,
                         UniteGcovDetails({&part, 1}, {{1}}, options_.rename,
                                          options_.warn));
      }
      ASSIGN_OR_RETURN(renamed[i], is_input ? renamer_.Apply(part)
                                            : renamer_.ApplyToSum(part));
    }
    return renamed;
  }

  // Admits the inputs among `terms` to `blend`, and puts all into its units.
  absl::Status ScaleToUnits(Terms& terms, Blend& blend) {
    terms.sizes.resize(terms.size());
    Factor of_result;
    for (size_t i = 0; i < terms.size(); ++i) {
      const MergeMember* const member = terms.origins[i].member;
      if (member == nullptr) continue;
      ASSIGN_OR_RETURN(terms.sizes[i],
                       SizeOf(*terms.parts[i].functions, options_.threads));
      of_result = of_result * blend.Admit(member->file->weight, terms.sizes[i]);
    }
    for (size_t i = 0; i < terms.size(); ++i) {
      const MergeMember* const member = terms.origins[i].member;
      SourcePtr& functions = terms.parts[i].functions;
      functions =
          ViewScaled(functions,
                     member == nullptr
                         ? of_result
                         : blend.ToUnits(member->file->weight, terms.sizes[i]),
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
      const SourcePtr& functions = terms.parts[i].functions;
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
    const auto pack = ProfileAccess::BuilderOf(ArenaBackend());
    const uint32_t rank = terms.origins.back().rank;
    ASSIGN_OR_RETURN(SourcePtr packed, pack(rest.functions, build));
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
                     pack(ViewWhere(rest.view,
                                    [&](uint32_t function) {
                                      return !in_conflict[function];
                                    }),
                          build));
    ASSIGN_OR_RETURN(
        const auto versions,
        AddUpVersions(*rest.view, std::span(terms.weights).subspan(rest.first),
                      conflicts));
    for (const auto& [input, functions] : versions) {
      const Origin& origin = terms.origins[rest.first + input];
      kept.push_back({{nullptr, rank, origin.first, origin.last}, functions});
    }
    return kept;
  }

  // Whether the sums have every sample that the inputs' summaries count. That
  // spares each input of contexts a pass.
  static bool HoldsAllSamples(const Terms& terms, const Profile& result,
                              const std::vector<Undecided>& undecided) {
    const auto samples_in = [](const SourcePtr& sum) {
      return sum->survey() == nullptr ? 0 : sum->survey()->samples;
    };
    WideSum held = samples_in(DataOf(result).functions);
    for (const Undecided& each : undecided) held += samples_in(each.functions);
    WideSum counted = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      const auto& [functions, properties] = terms.parts[i];
      if (terms.origins[i].member == nullptr) {
        if (functions->survey() == nullptr) return false;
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
    if (inputs_.size() == 1 ||
        (contexts && !blend_ && HoldsAllSamples(terms, result, undecided)))
      return parts;
    for (size_t i = 0; i < terms.size(); ++i) {
      const MergeMember* const member = terms.origins[i].member;
      if (member == nullptr || member->file->weight.numerator == 0) continue;
      const ProfileData data = DataOf(*open_[member->number]);
      const InputSize size = blend_ ? terms.sizes[i] : InputSize{};
      const std::optional<Summary>& stored = data.properties.summary;
      if (contexts && blend_ && stored && stored->total_count == size.samples)
        continue;
      ASSIGN_OR_RETURN(const std::optional<Summary> whole,
                       SummaryOfWhole(data, options_.threads));
      if (!whole) continue;
      ASSIGN_OR_RETURN(Remainder remainder,
                       Remainder::Of(data.functions, *whole, options_.threads));
      remainder.weight = member->file->weight;
      parts.push_back({std::move(remainder), size});
    }
    return parts;
  }

  absl::Status MarkSumOfParts() {
    ProfileAccess::State& state = ProfileAccess::StateOf(*result_);
    // A lone part has kept its own summary.
    if (parts_.empty() || state.properties.known_part) return absl::OkStatus();
    std::vector<Remainder> remainders;
    remainders.reserve(parts_.size());
    for (auto& [remainder, size] : parts_) {
      if (blend_) {
        remainder.weight =
            blend_->ToUnits(remainder.weight, size) * blend_->ToCounts();
      }
      remainders.push_back(std::move(remainder));
    }
    ASSIGN_OR_RETURN(Summary whole,
                     EstimateWhole(state.storage, std::move(remainders),
                                   functions_, options_.threads));
    return MarkAsPart(state.storage, std::move(whole), options_.threads,
                      state.properties);
  }

  absl::StatusOr<Profile> RoundToCounts() {
    ProfileData data = DataOf(*result_);
    data.functions = ViewScaled(data.functions, blend_->ToCounts(), saturated_);
    if (const std::optional<Summary> whole = data.properties.summary) {
      RETURN_IF_ERROR(MarkAsPart(data.functions, *whole, options_.threads,
                                 data.properties));
    }
    return MakeProfile(std::move(data), backend_,
                       {{options_.threads, options_.progress, "rounding"},
                        /*eager=*/true,
                        /*survey=*/true});
  }

  // Among all the inputs so far. Looking for the proof costs a pass, so it is
  // left to the writer unless a flag or a gcov input would hide it there.
  absl::StatusOr<size_t> CountFlowSensitive(Terms& terms) const {
    std::vector<ProfileData>& parts = terms.parts;
    size_t count = flow_sensitive_inputs_;
    if (inputs_.size() == 1 ||
        std::ranges::none_of(parts, [](const ProfileData& part) {
          return part.properties.flags.flow_sensitive ||
                 part.properties.gcov_version != 0;
        })) {
      return count;
    }
    const bool any_flag =
        std::ranges::any_of(parts, [](const ProfileData& part) {
          return part.properties.flags.flow_sensitive;
        });
    bool mixed = false;
    for (ProfileData& part : parts) {
      // Once the flag and the warning are certain, no pass can change them.
      bool found = part.properties.flags.flow_sensitive;
      if (!any_flag || !mixed) {
        ASSIGN_OR_RETURN(found, IsFlowSensitive(part, options_.threads));
      }
      mixed |= !found;
      if (terms.origins[&part - parts.data()].member != nullptr) {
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
      MergeMember* const member = terms.origins[i].member;
      if (blend_ && member != nullptr) {
        if (auto warning =
                blend_->WarningFor(member->file->name, terms.sizes[i]))
          member->warnings.push_back(*std::move(warning));
      }
      if (renamed[i] == nullptr) continue;
      const WarningHandler warn =
          member != nullptr ? HeldBackFor(*member) : options_.warn;
      absl::Status status;
      renamed[i]->WarnOfProblems(NameOf(terms.origins[i]),
                                 [&](std::string_view message) {
                                   status.Update(ReportLoss(warn, message));
                                 });
      RETURN_IF_ERROR(status);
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
            origin.member != nullptr ? HeldBackFor(*origin.member)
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
    if (!blend_) return units;
    const MergeMember* const member = terms.origins[term].member;
    bool saturated = false;
    if (member == nullptr) return blend_->ToCounts().Times(units, saturated);
    const Factor weight = member->file->weight;
    return (weight / blend_->ToUnits(weight, terms.sizes[term]))
        .Times(units, saturated);
  }

  static absl::StatusOr<ProfileProperties> UniteProperties(const Terms& terms) {
    const std::vector<ProfileData>& parts = terms.parts;
    // An input without functions fits any kind.
    const auto first = std::ranges::find_if(parts, [](const ProfileData& part) {
      return part.functions->size() > 0;
    });
    ProfileProperties all{
        (first == parts.end() ? parts[0] : *first).properties.flags};
    std::vector<std::shared_ptr<const NameTable>> symbols;
    all.gcov_version = parts[0].properties.gcov_version;
    for (size_t i = 0; i < parts.size(); ++i) {
      const ProfileProperties& part = parts[i].properties;
      const MergeMember* const member = terms.origins[i].member;
      if (member != nullptr && parts[i].functions->size() > 0) {
        RETURN_IF_ERROR(
            WithPrefix(PrintablePath(member->file->name),
                       CheckSameKind(all.flags, part.flags, "merge")));
      }
      all.flags.preinlined |= part.flags.preinlined;
      all.flags.flow_sensitive |= part.flags.flow_sensitive;
      all.flags.md5_names |= part.flags.md5_names;
      all.flags.unique_suffixes |= part.flags.unique_suffixes;
      all.flags.partial &= part.flags.partial;
      all.hashed_unique_suffixes |= part.hashed_unique_suffixes;
      if (part.had_flow_discriminators == true)
        all.had_flow_discriminators = true;
      all.gcov_version = GcovVersionOfSum(all.gcov_version, part.gcov_version);
      if (part.symbols != nullptr) symbols.push_back(part.symbols);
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
  std::vector<std::optional<Profile>> open_;  // By input.
  std::vector<WeightedFile> files_;
  std::optional<Profile> result_;  // It has the properties of `undecided_` too.
  Origin result_origin_ = {};
  std::vector<Undecided> undecided_;
  ConflictLog conflicts_{"samples with another checksum"};
  std::vector<PartInput> parts_;
  FunctionCounts functions_;
  std::optional<Blend> blend_;  // If there is one, `result_` is in its units.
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
