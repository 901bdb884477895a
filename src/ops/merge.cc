// Inputs are folded left to right in groups, with the result so far as the
// first input of the next. A tree of merges would be wrong: the first checksum
// wins, so merging is not associative.
#include "slimprof/merge.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/out_of_memory.h"
#include "base/parallel.h"
#include "base/status_macros.h"
#include "base/strings.h"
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

// A group closes at either size, but not before it is as large as the result so
// far: that keeps the time linear when the inputs share few functions.
constexpr size_t kGroupInputs = 64;
constexpr uint64_t kGroupBytes = uint64_t{64} << 20U;
// Well below the kernel's limit on mappings.
constexpr size_t kMostGroupInputs = 8192;

uint64_t BytesOf(const Profile& profile) {
  const MemoryUsage usage = profile.GetMemoryUsage();
  return usage.heap() + usage.mapped;
}

struct OpenInput {
  const MergeInput* input;
  absl::StatusOr<Profile> profile = absl::UnknownError("not opened");
  // Held back, so that their order does not depend on threads or groups.
  std::vector<std::string> warnings = {};
};

class Merger {
 public:
  Merger(std::span<const MergeInput> inputs, const MergeOptions& options)
      : inputs_(inputs), options_(options), renamer_(options) {}

  absl::StatusOr<Profile> Run(Backend backend) {
    while (taken_ < inputs_.size()) {
      RETURN_IF_ERROR(OpenGroup());
      const Backend target =
          taken_ == inputs_.size() ? backend : ArenaBackend();
      absl::Status status = AddGroup(target);
      if (!status.ok() && options_.skip_bad_inputs && DropDamaged())
        status = AddGroup(target);
      RETURN_IF_ERROR(status);
      for (const OpenInput& open : group_) {
        for (const std::string& warning : open.warnings)
          Warn(options_.warn, warning);
        if (!open.profile.ok())
          Warn(options_.warn, ToStd(open.profile.status().message()));
      }
      group_.clear();
    }
    if (!result_) {
      return absl::InvalidArgumentError(inputs_.empty()
                                            ? "no input files specified"
                                            : "no input could be read");
    }
    if (flow_sensitive_inputs_ > 0 && flow_sensitive_inputs_ < good_inputs_) {
      Warn(options_.warn,
           absl::StrCat("only ", flow_sensitive_inputs_, " of the ",
                        good_inputs_,
                        " inputs are flow-sensitive (fs-discriminator); the "
                        "result is marked so"));
    }
    if (result_->backend().name() == backend.name()) return *std::move(result_);
    return result_->ConvertTo(backend, options_.threads);
  }

 private:
  void Open(OpenInput& open) const {
    ReadOptions read = options_.read;
    read.threads = inputs_.size() == 1 ? options_.threads : 1;
    read.warn = [&](std::string_view message) {
      open.warnings.emplace_back(message);
    };
    read.progress = nullptr;
    read.file_info = nullptr;
    read.needed_functions = {};
    open.profile = open.input->open
                       ? open.input->open(read)
                       : ReadProfile(open.input->name, LazyBackend(), read);
  }

  // Inputs are opened ahead, but a group ends at the same input whatever the
  // number of threads.
  absl::Status OpenGroup() {
    const uint64_t result_bytes = result_ ? BytesOf(*result_) : 0;
    for (uint64_t bytes = 0;
         taken_ < inputs_.size() && group_.size() < kMostGroupInputs &&
         (bytes < result_bytes ||
          (group_.size() < kGroupInputs && bytes < kGroupBytes));
         ++taken_) {
      if (ahead_.empty()) RETURN_IF_ERROR(OpenAhead());
      const absl::StatusOr<Profile>& profile =
          group_.emplace_back(std::move(ahead_.front())).profile;
      ahead_.pop_front();
      if (profile.ok()) {
        bytes += BytesOf(*profile);
      } else if (!options_.skip_bad_inputs ||
                 absl::IsResourceExhausted(profile.status())) {
        return profile.status();
      }
    }
    return absl::OkStatus();
  }

  absl::Status OpenAhead() {
    const size_t count =
        std::min<size_t>(inputs_.size() - taken_,
                         2 * WorkerCount(kGroupInputs, options_.threads));
    for (size_t i = 0; i < count; ++i) ahead_.push_back({&inputs_[taken_ + i]});
    return ParallelFor(count, options_.threads, [&](size_t, size_t i) {
      Open(ahead_[i]);
      return absl::OkStatus();
    });
  }

  // Changes nothing but warnings unless the whole group decodes.
  absl::Status AddGroup(Backend backend) {
    std::vector<OpenInput*> members;  // Null for the result so far.
    std::vector<ProfileData> parts;
    if (result_) {
      members.push_back(nullptr);
      parts.push_back(DataOf(*result_));
    }
    for (OpenInput& open : group_) {
      if (!open.profile.ok()) continue;
      members.push_back(&open);
      parts.push_back(DataOf(*open.profile));
      renamer_.Learn(parts.back().functions->names());
    }
    if (members.empty() || members.back() == nullptr) return absl::OkStatus();

    ASSIGN_OR_RETURN(const size_t flow_sensitive, CountFlowSensitive(parts));
    std::optional<Summary> whole;
    if (parts.size() == 1) {
      ASSIGN_OR_RETURN(whole, SummaryOfWhole(parts[0], options_.threads));
    }
    std::vector<std::shared_ptr<UnionSource>> renamed(parts.size());
    std::vector<uint64_t> weights;
    for (size_t i = 0; i < parts.size(); ++i) {
      weights.push_back(members[i] != nullptr ? members[i]->input->weight : 1);
      if (members[i] != nullptr && options_.rename) {
        ASSIGN_OR_RETURN(
            parts[i].properties.gcov_details,
            RenameGcovDetails(parts[i], options_.rename, options_.warn));
      }
      ASSIGN_OR_RETURN(renamed[i], members[i] != nullptr
                                       ? renamer_.Apply(parts[i])
                                       : renamer_.ApplyToSum(parts[i]));
    }
    ASSIGN_OR_RETURN(ProfileProperties properties,
                     UniteProperties(members, parts));
    ASSIGN_OR_RETURN(properties.gcov_details,
                     UniteGcovDetails(parts, weights, options_.warn));
    if (whole) {
      properties.summary = Factor{members[0]->input->weight}.Times(*whole);
      properties.known_part = true;
    }
    std::vector<UnionInput> sources;
    for (size_t i = 0; i < parts.size(); ++i) {
      sources.push_back({parts[i].functions->size() == 0
                             ? EmptySource(properties.flags.context_sensitive)
                             : parts[i].functions,
                         weights[i]});
    }
    std::shared_ptr<UnionSource> sum;
    SourcePtr functions = sources[0].source;
    if (sources.size() > 1 || sources[0].weight != 1) {
      ASSIGN_OR_RETURN(sum, UnionSource::Create(std::move(sources)));
      functions = sum;
    }
    const std::string stage = inputs_.size() == 1
                                  ? "reading"
                                  : absl::StrCat("merging ", taken_, " of ",
                                                 inputs_.size(), " inputs");
    ASSIGN_OR_RETURN(
        result_,
        MakeProfile(
            {std::move(functions), std::move(properties)}, backend,
            {options_.threads, options_.progress, stage, /*eager=*/true}));
    CollectWarnings(members, renamed, sum.get());
    good_inputs_ += members.size() - std::ranges::count(members, nullptr);
    flow_sensitive_inputs_ = flow_sensitive;
    return absl::OkStatus();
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
    for (ProfileData& part : parts) {
      ASSIGN_OR_RETURN(const bool found,
                       IsFlowSensitive(part, options_.threads));
      if (!result_ || &part != parts.data()) {
        count += found ? 1 : 0;
      } else if (found && count == 0) {
        count = good_inputs_;
      }
    }
    return count;
  }

  static void CollectWarnings(
      const std::vector<OpenInput*>& members,
      const std::vector<std::shared_ptr<UnionSource>>& renamed,
      const UnionSource* sum) {
    const auto member = [&](size_t i) -> OpenInput& {
      return *(members[i] != nullptr ? members[i] : members.back());
    };
    for (size_t i = 0; i < members.size(); ++i) {
      if (renamed[i] == nullptr) continue;
      renamed[i]->WarnOfProblems(PrintablePath(member(i).input->name),
                                 [&](std::string_view message) {
                                   member(i).warnings.emplace_back(message);
                                 });
    }
    if (sum == nullptr) return;
    for (const UnionSource::Notice& notice : sum->Notices()) {
      OpenInput& open = member(notice.input);
      open.warnings.push_back(ProblemMessage(
          PrintablePath(open.input->name), *sum, sum->key(notice.function),
          notice.problem, notice.samples_left_out));
    }
  }

  static absl::StatusOr<ProfileProperties> UniteProperties(
      const std::vector<OpenInput*>& members,
      const std::vector<ProfileData>& parts) {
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
            WithPrefix(PrintablePath(members[i]->input->name),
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
      if (all.gcov_version != part.gcov_version)
        all.gcov_version = kDefaultGcovVersion;
      if (part.symbols != nullptr) symbols.push_back(part.symbols);
    }
    if (!symbols.empty()) {
      ASSIGN_OR_RETURN(MergedNames merged, MergeNameTables(symbols));
      all.symbols = std::move(merged.names);
    }
    return all;
  }

  // Tells whether there was a damaged input.
  bool DropDamaged() {
    bool dropped = false;
    for (OpenInput& open : group_) {
      if (!open.profile.ok()) continue;
      absl::Status status = ScanFunctions(
          *DataOf(*open.profile).functions, {options_.threads},
          [](size_t, size_t, FunctionTree&) { return absl::OkStatus(); });
      if (status.ok() || absl::IsResourceExhausted(status)) continue;
      open.profile = std::move(status);
      dropped = true;
    }
    return dropped;
  }

  std::span<const MergeInput> inputs_;
  const MergeOptions& options_;
  Renamer renamer_;
  size_t taken_ = 0;  // Into this group and earlier ones.
  std::deque<OpenInput> group_;
  std::deque<OpenInput> ahead_;  // Open, and not yet taken.
  std::optional<Profile> result_;
  size_t good_inputs_ = 0;
  size_t flow_sensitive_inputs_ = 0;
};

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> MergeProfiles(std::span<const MergeInput> inputs,
                                      Backend backend,
                                      const MergeOptions& options) {
  return internal::CatchOutOfMemory(
      [&] { return internal::Merger(inputs, options).Run(backend); });
}

}  // namespace slimprof
