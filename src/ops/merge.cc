// Sample profiles as a model for the merge driver. A group becomes one
// UnionSource, with the result so far as its first input, and is then packed.
#include "slimprof/merge.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "file/blend.h"
#include "file/merge_driver.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "names/name_merge.h"
#include "ops/derive.h"
#include "ops/rename.h"
#include "ops/scale.h"
#include "slimprof/backends/arena.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/union_source.h"

namespace slimprof {
namespace internal {
namespace {

// Null stands for the result so far.
using Members = std::vector<MergeMember*>;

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
    std::vector<WeightedFile> files;
    files.reserve(inputs_.size());
    for (const MergeInput& input : inputs_)
      files.push_back({input.name, {input.weight, input.weight_divisor}});
    if (std::ranges::count(inputs_, 0, &MergeInput::weight_divisor) != 0)
      return InvalidArgument("the divisor of a weight must not be 0");
    blend_ = Blend::IfNeeded(files, options_.normalize);
    if (blend_ && std::ranges::count(inputs_, 0, &MergeInput::weight) != 0)
      return InvalidArgument("a weight must not be 0");
    RETURN_IF_ERROR(DriveMerge(
        files, *this,
        {options_.skip_bad_inputs, options_.threads, options_.warn}));
    if (flow_sensitive_inputs_ > 0 && flow_sensitive_inputs_ < good_inputs_) {
      Warn(options_.warn,

           "only ", flow_sensitive_inputs_, " of the ", good_inputs_,
           " inputs are known to be flow-sensitive (fs-discriminator); the "
           "result is marked so");
    }
    if (blend_) return RoundToCounts();
    if (result_->backend() == backend_) return *std::move(result_);
    return result_->ConvertTo(backend_, options_.threads);
  }

  absl::StatusOr<uint64_t> Open(MergeMember& member) override {
    ReadOptions read = options_.read;
    read.threads = inputs_.size() == 1 ? options_.threads : 1;
    read.warn = [&](std::string_view text) {
      member.warnings.emplace_back(text);
    };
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
    return result_ ? BytesOf(*DataOf(*result_).functions) : 0;
  }

  absl::Status Add(std::span<MergeMember* const> group, bool is_last,
                   std::string_view stage) override {
    is_last = is_last && !blend_;  // It has yet to be rounded.
    Members members;
    std::vector<ProfileData> parts;
    if (result_) {
      members.push_back(nullptr);
      parts.push_back(DataOf(*result_));
    }
    for (MergeMember* member : group) {
      members.push_back(member);
      parts.push_back(DataOf(*open_[member->number]));
      renamer_.Learn(parts.back().functions->names());
    }
    ASSIGN_OR_RETURN(const size_t flow_sensitive, CountFlowSensitive(parts));
    BuildOptions build{{options_.threads, options_.progress, stage},
                       /*eager=*/true,
                       /*survey=*/true};
    std::optional<Summary> whole;
    if (parts.size() == 1) {
      // Telling whether contexts are a part takes a survey, which packing
      // gives.
      if (SourcePtr& lone = parts[0].functions; lone->contexts() != nullptr) {
        ASSIGN_OR_RETURN(lone,
                         ProfileAccess::BuilderOf(ArenaBackend())(lone, build));
      }
      ASSIGN_OR_RETURN(whole, SummaryOfWhole(parts[0], options_.threads));
    }
    std::vector<std::shared_ptr<UnionSource>> renamed(parts.size());
    std::vector<uint64_t> weights;
    for (size_t i = 0; i < parts.size(); ++i) {
      weights.push_back(members[i] != nullptr && !blend_
                            ? members[i]->file->weight.numerator
                            : 1);
      if (members[i] != nullptr && options_.rename) {
        ASSIGN_OR_RETURN(parts[i].properties.gcov_details,
                         UniteGcovDetails({&parts[i], 1}, {{1}},
                                          options_.rename, options_.warn));
      }
      ASSIGN_OR_RETURN(renamed[i], members[i] != nullptr
                                       ? renamer_.Apply(parts[i])
                                       : renamer_.ApplyToSum(parts[i]));
    }
    std::optional<Blend> blend = blend_;
    std::vector<InputSize> sizes;
    if (blend) {
      ASSIGN_OR_RETURN(sizes, ScaleToUnits(members, parts, *blend));
    }
    ASSIGN_OR_RETURN(ProfileProperties properties,
                     UniteProperties(members, parts));
    ASSIGN_OR_RETURN(properties.gcov_details,
                     UniteGcovDetails(parts, weights, nullptr, options_.warn));
    if (whole) {
      properties.summary = members[0]->file->weight.Times(*whole);
      properties.known_part = true;
    }
    std::vector<UnionInput> sources;
    sources.reserve(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      sources.push_back({parts[i].functions->size() == 0
                             ? EmptySource(properties.flags.context_sensitive)
                             : parts[i].functions,
                         weights[i]});
    }
    std::shared_ptr<UnionSource> sum;
    SourcePtr functions = sources[0].source;
    if (sources.size() > 1 || sources[0].weight != 1) {
      ASSIGN_OR_RETURN(sum, UnionSource::Create(std::move(sources),
                                                {.threads = options_.threads}));
      functions = sum;
    }
    // A lone input without contexts is packed without trees to survey.
    build.survey =
        is_last && (sum != nullptr || functions->contexts() != nullptr);
    ASSIGN_OR_RETURN(result_,
                     MakeProfile({std::move(functions), std::move(properties)},
                                 is_last ? backend_ : ArenaBackend(), build));
    blend_ = blend;
    CollectWarnings(members, sizes, renamed, sum.get());
    good_inputs_ += group.size();
    flow_sensitive_inputs_ = flow_sensitive;
    return absl::OkStatus();
  }

 private:
  // Admits the inputs among `parts` to `blend`, and puts all into its units.
  // Returns their sizes.
  absl::StatusOr<std::vector<InputSize>> ScaleToUnits(
      const Members& members, std::vector<ProfileData>& parts, Blend& blend) {
    std::vector<InputSize> sizes(parts.size());
    Factor of_result;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (members[i] == nullptr) continue;
      ASSIGN_OR_RETURN(sizes[i], SizeOf(*parts[i].functions, options_.threads));
      of_result = of_result * blend.Admit(members[i]->file->weight, sizes[i]);
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      const Factor factor =
          members[i] == nullptr
              ? of_result
              : blend.ToUnits(members[i]->file->weight, sizes[i]);
      parts[i].functions = ViewScaled(parts[i].functions, factor, saturated_);
    }
    return sizes;
  }

  absl::StatusOr<Profile> RoundToCounts() {
    ProfileData data = DataOf(*result_);
    data.functions = ViewScaled(data.functions, blend_->ToCounts(), saturated_);
    if (const std::optional<Summary> whole = data.properties.summary) {
      RETURN_IF_ERROR(MarkAsPart(data.functions, *whole, options_.threads,
                                 data.properties));
    }
    ASSIGN_OR_RETURN(
        Profile rounded,
        MakeProfile(std::move(data), backend_,
                    {{options_.threads, options_.progress, "rounding"},
                     /*eager=*/true,
                     /*survey=*/true}));
    if (saturated_)
      Warn(options_.warn, "weighted counts are saturated at 2^64-1");
    return rounded;
  }

  // Among all the inputs so far. Looking for the proof costs a pass, so it is
  // left to the writer unless a flag or a gcov input would hide it there.
  absl::StatusOr<size_t> CountFlowSensitive(
      std::vector<ProfileData>& parts) const {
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
      if (!result_ || &part != parts.data()) {
        count += found ? 1 : 0;
      } else if (found && count == 0) {
        count = good_inputs_;
      }
    }
    return count;
  }

  // There are `sizes` only in a blend.
  void CollectWarnings(const Members& members,
                       const std::vector<InputSize>& sizes,
                       const std::vector<std::shared_ptr<UnionSource>>& renamed,
                       const UnionSource* sum) const {
    const auto member = [&](size_t i) -> MergeMember& {
      return *(members[i] != nullptr ? members[i] : members.back());
    };
    for (size_t i = 0; i < members.size(); ++i) {
      if (blend_ && members[i] != nullptr) {
        if (auto warning = blend_->WarningFor(members[i]->file->name, sizes[i]))
          members[i]->warnings.push_back(*std::move(warning));
      }
      if (renamed[i] == nullptr) continue;
      renamed[i]->WarnOfProblems(PrintablePath(member(i).file->name),
                                 [&](std::string_view message) {
                                   member(i).warnings.emplace_back(message);
                                 });
    }
    if (sum == nullptr) return;
    for (const UnionSource::Notice& notice : sum->Notices()) {
      MergeMember& open = member(notice.input);
      uint64_t left_out = notice.samples_left_out;
      if (bool saturated = false; blend_) {
        const Factor weight = open.file->weight;
        left_out = (weight / blend_->ToUnits(weight, sizes[notice.input]))
                       .Times(left_out, saturated);
      }
      open.warnings.push_back(ProblemMessage(PrintablePath(open.file->name),
                                             *sum, sum->key(notice.function),
                                             notice.problem, left_out));
    }
  }

  static absl::StatusOr<ProfileProperties> UniteProperties(
      const Members& members, const std::vector<ProfileData>& parts) {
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
      if (members[i] != nullptr && parts[i].functions->size() > 0) {
        RETURN_IF_ERROR(
            WithPrefix(PrintablePath(members[i]->file->name),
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
  std::optional<Profile> result_;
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
