#include "instr/ops/merge.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/hash_table.h"
#include "base/losses.h"
#include "base/parallel.h"
#include "file/fixed_point.h"
#include "file/merge_rules.h"
#include "instr/formats/versions.h"
#include "instr/ops/conflicts.h"
#include "instr/ops/kinds.h"
#include "instr/ops/scale.h"
#include "instr/ops/trace_reservoir.h"

namespace slimprof {
namespace internal::instr {
namespace {

class Merger {
 public:
  Merger(std::span<const WeightedFile> inputs, const MergeSettings& settings)
      : inputs_(inputs),
        settings_(settings),
        warn_(settings.common.warn),
        progress_(settings.common.progress, "merging", inputs.size()),
        fixed_point_(FixedPoint::IfNeeded(inputs, settings.common.normalize)),
        kinds_(settings.mix_kinds),
        traces_(settings.max_traces.value_or(kUsualTraces),
                settings.keep_first_traces) {}

  // An input that fails is left out, and is no error here.
  absl::Status Run() {
    for (const auto& [from, to] : settings_.renames) {
      ASSIGN_OR_RETURN(renames_[GuidOf(from)], sum_->names().Intern(to));
    }
    // The first input goes alone, or every worker would learn its names.
    size_t next = 0;
    uint64_t expansion = 1;
    for (Staged staged; next < inputs_.size() && sum_->table().records.empty();
         ++next) {
      Stage(inputs_[next], staged);
      expansion = staged.expansion;
      RETURN_IF_ERROR(Add(inputs_[next], staged));
    }
    const std::span<const WeightedFile> rest = inputs_.subspan(next);
    const Work work = WorkOn(rest, expansion);
    PerWorker<Staged> staged(work);
    RETURN_IF_ERROR(RunTasks(
        work,
        [&](size_t worker, size_t i) {
          Stage(rest[i], staged[worker]);
          return absl::OkStatus();
        },
        [&](size_t worker, size_t i) { return Add(rest[i], staged[worker]); }));
    return Finish();
  }

  // Warns of the inputs that have added nothing, and applies the failure mode.
  absl::Status ReportFailures() const {
    if (const std::vector<std::string>& empty = empty_files_; !empty.empty()) {
      Warn(warn_, empty.size(), " of ", inputs_.size(), " inputs ",
           empty.size() == 1 ? "is empty: " : "are empty, such as ", empty[0],
           "; a run that is killed leaves an empty file, and its counts are "
           "lost");
    }
    for (const absl::Status& failure : failures_)
      Warn(warn_, failure.message());
    const bool none_read =
        failures_.size() + empty_files_.size() == inputs_.size();
    if (failures_.empty() ||
        (settings_.common.failure_mode != FailureMode::kAny && !none_read))
      return absl::OkStatus();
    // Without a handler, nothing else would tell why.
    return warn_ ? InvalidArgument("no profile can be merged")
                 : WithPrefix("no profile can be merged", failures_[0]);
  }

  std::shared_ptr<Sum> sum() const { return sum_; }
  const std::vector<absl::Status>& failures() const { return failures_; }
  const std::vector<std::string>& empty_files() const { return empty_files_; }

 private:
  struct Staged {
    absl::Status status;
    InstrFile file;
    uint64_t expansion = 1;  // The ratio of a compressed file.
    InputSize size;          // Only in fixed point.
  };

  Work WorkOn(std::span<const WeightedFile> inputs, uint64_t expansion) const {
    constexpr uint64_t kThreadBytes = uint64_t{512} << 10U;
    uint64_t largest = 0;
    for (const WeightedFile& input : inputs) {
      std::error_code error;
      const uint64_t size = std::filesystem::file_size(input.name, error);
      if (!error) largest = std::max(largest, size);
    }
    return {.tasks = inputs.size(),
            .threads = settings_.common.threads,
            .bytes_each = kThreadBytes + (largest * expansion * 5 / 4),
            .bytes_kept = sum_->names().HeapBytes(),
            .bytes_spare = uint64_t{16} << 20U};
  }

  void Stage(const WeightedFile& input, Staged& staged) {
    staged.status = [&]() -> absl::Status {
      ASSIGN_OR_RETURN(const InputPtr bytes,
                       settings_.open ? settings_.open(input.name)
                                      : Input::Open(input.name, true));
      staged.expansion =
          (bytes->bytes().size() + 1) / (bytes->stored_size() + 1);
      // The sum knows a renamed record only by its new name.
      FileBuilder builder(*bytes, shared_sum_, renames_.empty(), staged.file);
      RETURN_IF_ERROR(ReadInstrFile(builder, settings_.correlation));
      if (!renames_.empty()) Rename(staged.file);
      if (fixed_point_) {
        ClearDroppedWildCounters(staged.file.table);
        staged.size = SizeOf(staged.file.table);
      }
      return CheckCounters(bytes->name(), staged.file, sum_->names(),
                           settings_.is_dropped);
    }();
  }

  // Clears the impossible counters of the functions that are left out, so that
  // they do not count towards the size by which their input is normalised.
  void ClearDroppedWildCounters(RecordTable& table) const {
    if (!settings_.is_dropped) return;
    for (const Record& record : table.records) {
      const std::span<uint64_t> counters = table.CountersOf(record);
      if (!table.IsPseudo(record) &&
          std::ranges::max(counters) > kLargestSaneCounter &&
          settings_.is_dropped(sum_->NameOf(record)))
        std::ranges::fill(counters, 0);
    }
  }

  // Tells whether there is a rule for `guid`.
  bool Rename(Guid& guid, NameId* name = nullptr) const {
    const auto rule = renames_.find(guid);
    if (rule == renames_.end()) return false;
    guid = sum_->names().GuidAt(rule->second);
    if (name != nullptr) *name = rule->second;
    return true;
  }

  void Rename(InstrFile& file) const {
    RecordTable& table = file.table;
    for (Record& record : table.records) Rename(record.guid, &record.name);
    for (Trace& trace : file.properties.traces) {
      for (Guid& guid : trace.functions) Rename(guid);
    }
    for (const Extras& extras : table.extras) {
      const Slice sites = extras.sites[kCallTargets];
      for (Site& site : std::span(table.sites).subspan(sites.begin, sites.size))
        RenameTargets(table.ValuesOf(site), site.size);
    }
  }

  // Targets that come to share a name add up.
  void RenameTargets(std::span<ValueCount> targets, uint32_t& size) const {
    bool renamed = false;
    for (ValueCount& target : targets) {
      Guid guid{target.value};
      renamed |= Rename(guid);
      target.value = static_cast<uint64_t>(guid);
    }
    if (!renamed) return;
    HashMap<uint64_t, uint32_t> places;
    size = 0;
    for (const ValueCount target : targets) {
      const auto [place, is_new] = places.try_emplace(target.value, size);
      if (is_new || target.value == 0) {
        targets[size++] = target;
      } else {
        uint64_t& count = targets[place->second].count;
        count = SaturatingAdd(count, target.count);
      }
    }
  }

  absl::Status Add(const WeightedFile& input, Staged& staged) {
    progress_.Advance(1);
    if (std::exchange(rank_, input.rank) != input.rank) conflicts_.Decide();
    const std::string path = PrintablePath(input.name);
    InstrFile& file = staged.file;
    absl::Status& status = staged.status;
    if (absl::IsResourceExhausted(status) || absl::IsNotFound(status))
      return status;
    if (status.ok() && file.format == FileFormat::kEmpty) {
      empty_files_.push_back(path);
      return absl::OkStatus();
    }
    if (status.ok()) status = kinds_.Admit(path, file, warn_);
    if (settings_.on_input)
      settings_.on_input(input, status.ok() ? &file : nullptr);
    if (!status.ok()) {
      failures_.push_back(status);
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckRounding(path, file));
    for (const std::string& warning : file.warnings) {
      // Every run of a program without value data has this warning.
      if (!warning.ends_with(kLacksValues) || without_values_++ == 0)
        Warn(warn_, warning);
    }
    versions_.Note(path, file);
    AddProperties(file, input.weight.Times(1, saturated_));
    if (fixed_point_) {
      if (const auto warning =
              fixed_point_->WarningFor(input.name, staged.size))
        Warn(warn_, *warning);
      const Factor of_sum = fixed_point_->Admit(input.weight, staged.size);
      Scale(sum_->table(), of_sum, saturated_);
      Scale(conflicts_.table(), of_sum, saturated_);
      Scale(file.table, fixed_point_->ToUnits(input.weight, staged.size),
            saturated_);
    }

    std::shared_lock shared(shared_sum_.mutex, std::defer_lock);
    std::unique_lock exclusive(shared_sum_.mutex, std::defer_lock);
    const bool changes_keys = std::ranges::count(file.table.records, kNone,
                                                 &Record::sum_index) != 0 ||
                              !file.table.uniformities.empty() ||
                              !sum_->table().uniformities.empty();
    changes_keys ? exclusive.lock() : shared.lock();
    absl::Status loss;
    const auto overflow = [&](const Record& record) {
      loss.Update(ReportLoss(warn_, path, ": ",
                             PrintablePath(sum_->NameOf(record)),
                             ": counter overflow"));
    };
    const RecordOrigin origin = {
        fixed_point_ ? 1 : input.weight.numerator,
        static_cast<uint32_t>(&input - inputs_.data())};
    sum_->Add(
        file.table, origin,
        [&](uint32_t held, const Record& record) {
          if (conflicts_.Add(held, file.table, record, origin))
            overflow(record);
        },
        overflow);
    return loss;
  }

  absl::Status CheckRounding(const std::string& path,
                             const InstrFile& file) const {
    if (!fixed_point_ || settings_.optimization_only ||
        file.record_count == 0 || (file.properties.flags & kIr) != 0)
      return absl::OkStatus();
    return FailedPrecondition(
        path,
        ": a front-end profile takes no fractional weight and no --normalize: "
        "coverage subtracts one counter from another, so after rounding, code "
        "that ran can read as uncovered; give --optimization-only if the "
        "profile is only for -fprofile-instr-use");
  }

  void AddProperties(InstrFile& file, uint64_t weight) {
    Properties& more = file.properties;
    Properties& all = sum_->properties();
    all.flags |= more.flags;
    binary_ids_.insert(more.binary_ids.begin(), more.binary_ids.end());
    const bool raw = file.format == FileFormat::kRaw;
    if (settings_.keep_vtable_names.value_or(!raw))
      vtable_names_.insert(more.vtable_names.begin(), more.vtable_names.end());
    const uint64_t longest =
        settings_.max_trace_length.value_or(kUsualTraceLength);
    for (Trace& trace : more.traces) {
      if (trace.functions.size() > longest) trace.functions.resize(longest);
      if (raw) trace.weight = weight;
    }
    std::erase_if(more.traces,
                  [](const Trace& trace) { return trace.functions.empty(); });
    traces_.Add(std::move(more.traces), more.traces_seen);
  }

  absl::Status Finish() {
    ConflictLog log("counts");
    conflicts_.Decide();
    conflicts_.Settle(fixed_point_ ? fixed_point_->ToCounts() : Factor{}, log,
                      saturated_);
    RETURN_IF_ERROR(log.Report(warn_));
    Properties& all = sum_->properties();
    all.binary_ids.assign(binary_ids_.begin(), binary_ids_.end());
    all.vtable_names.assign(vtable_names_.begin(), vtable_names_.end());
    sum_->names().Sort(all.vtable_names);
    traces_.MoveTo(all);
    sum_->default_version =
        settings_.default_version.value_or(versions_.VersionFor(*sum_));
    sum_->older_front_end_input =
        versions_.InputOlderThan(sum_->default_version);
    if (fixed_point_)
      Scale(sum_->table(), fixed_point_->ToCounts(), saturated_);
    sum_->Finish();
    if (without_values_ > 1)
      Warn(warn_, without_values_, " of ", inputs_.size(),
           " inputs have no value data");
    if (!saturated_) return absl::OkStatus();
    return ReportLoss(warn_, "weighted counts are saturated: counter overflow");
  }

  std::span<const WeightedFile> inputs_;
  const MergeSettings& settings_;
  const WarningHandler& warn_;
  Progress progress_;
  std::shared_ptr<Sum> sum_ = std::make_shared<Sum>();
  SharedSum shared_sum_{*sum_};
  HashMap<Guid, NameId> renames_;

  // Only Add() changes the rest, and never on two threads at once.
  std::optional<FixedPoint> fixed_point_;
  bool saturated_ = false;
  KindChecker kinds_;
  TraceReservoir traces_;
  VersionChoice versions_;
  size_t without_values_ = 0;
  std::set<std::string> binary_ids_;
  HashSet<NameId> vtable_names_;
  Conflicts conflicts_{*sum_, inputs_};
  uint32_t rank_ = 0;  // Of the last input.
  std::vector<absl::Status> failures_;
  std::vector<std::string> empty_files_;
};

}  // namespace

absl::Status CheckCounters(const std::string& shown_path, InstrFile& file,
                           const NamePool& names,
                           const std::function<bool(std::string_view)>& skip) {
  const RecordTable& table = file.table;
  uint64_t all_bits = 0;
  for (const uint64_t count : table.counters) all_bits |= count;
  if (all_bits < kLargestSaneCounter) return absl::OkStatus();
  const bool raw = file.format == FileFormat::kRaw;
  std::string first;
  size_t functions = 0;
  for (const Record& record : table.records) {
    const uint64_t largest = std::ranges::max(table.CountersOf(record));
    const std::string_view name = names.Get(record.name).text();
    if (largest <= kLargestSaneCounter || (!raw && table.IsPseudo(record)) ||
        (skip && skip(name)) || functions++ > 0)
      continue;
    first = Cat(shown_path,
                ": excessively large counter value suggests corrupted profile "
                "data: ",
                largest, ", in ", Quote(name));
  }
  if (functions == 0) return absl::OkStatus();
  const std::string message =
      Cat(first, functions > 1 ? Cat(" and ", functions - 1, " more") : "",
          "; merge --no-function can leave a function out");
  if (raw) return DataLoss(message);
  file.warnings.push_back(message);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Sum>> LoadSum(const std::string& path,
                                             const MergeSettings& settings) {
  const WeightedFile input{.name = path, .rank = 1};
  Merger merger({&input, 1}, settings);
  RETURN_IF_ERROR(merger.Run());
  if (!merger.failures().empty()) return merger.failures()[0];
  if (merger.empty_files().empty()) return merger.sum();
  return OutOfRange(PrintablePath(path), ": empty raw profile file");
}

}  // namespace internal::instr

absl::StatusOr<InstrProfile> MergeInstrProfiles(
    absl::Span<const InstrInput> inputs, const InstrMergeOptions& options) {
  using internal::instr::MergeSettings;
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<InstrProfile> {
    ASSIGN_OR_RETURN(const auto files,
                     internal::RankInputs<InstrInput>(
                         inputs, &InstrInput::path, options.first_always_wins));
    if (std::ranges::count(inputs, 0, &InstrInput::weight) != 0)
      return internal::InvalidArgument("a weight must not be 0");
    MergeSettings settings = options.settings != nullptr
                                 ? *options.settings
                                 : MergeSettings{.keep_vtable_names = true};
    settings.common = options;
    internal::instr::Merger merger(files, settings);
    RETURN_IF_ERROR(merger.Run());
    RETURN_IF_ERROR(merger.ReportFailures());
    if (settings.edit) RETURN_IF_ERROR(settings.edit(*merger.sum()));
    return InstrProfile(merger.sum());
  });
}

}  // namespace slimprof
