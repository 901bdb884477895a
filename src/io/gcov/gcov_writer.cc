#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/losses.h"
#include "file/rope.h"
#include "io/gcov/gcc_names.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "io/readers.h"
#include "io/write_job.h"
#include "storage/profile/summary_builder.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {
namespace {

template <typename... Fields>
void PutFields(ByteBuffer& out, Fields... fields) {
  (out.Append({reinterpret_cast<const char*>(&fields), sizeof(fields)}), ...);
}

uint32_t Word(size_t value) { return static_cast<uint32_t>(value); }
uint32_t Word(LineLocation where) {
  return where.line << 16U | where.discriminator;
}

// Cuts discriminators to the format's width, and adds up what then collides.
MergeProblem Narrow(FunctionTree& tree, const NameTable& names) {
  if (!MaskDiscriminators(kGcovMaxDiscriminator, tree))
    return MergeProblem::kNone;
  return Canonicalize(tree, names, Collision::kRepeat);
}

// Collects the counts as they will be written.
struct NarrowCounts {
  void Add(size_t function, FunctionTree& tree) {
    saturated |= Narrow(tree, *names) != MergeProblem::kNone;
    counts.Add(function, tree);
  }
  void Add(const NarrowCounts& other) {
    saturated |= other.saturated;
    counts.Add(other.counts);
  }

  const NameTable* names;
  SummaryBuilder counts = {};
  bool saturated = false;
};

class GcovWriter {
 public:
  // Index 0 is the empty string, which no function may have.
  explicit GcovWriter(const WriteJob& job)
      : job_(job),
        version_(job.gcov_version()),
        details_(version_ == 3 ? job.data.properties.gcov_details.get()
                               : nullptr),
        names_(job, 1) {}

  absl::Status Write(Output& output) {
    ASSIGN_OR_RETURN(const SummaryBuilder counts, CountWritten());
    Rope head;
    head.Append(kGcovMagic);
    head.AppendFixed(version_ == 1 ? kGcovLegacyVersion : version_,
                     uint32_t{0});
    if (version_ == 3) {
      AppendSummary(
          job_.writes_given_summary() ? job_.summary : counts.Finish({}), head);
    }
    RETURN_IF_ERROR(AppendNames(head));

    Rope body;
    std::atomic<size_t> length = 1;
    RETURN_IF_ERROR(job_.Encode(
        job_.order,
        [&](uint32_t, FunctionTree& tree, Encoded& out) {
          EncodeFunction(tree, out.bytes);
          length += (4 * (tree.nodes.size() + tree.records.size())) +
                    (5 * tree.targets.size()) + 1;
        },
        [&](const Encoded& batch) {
          body.Append(batch.bytes.view());
          return absl::OkStatus();
        }));
    head.AppendFixed(kGcovFunctionsTag, Word(length), Word(job_.order.size()));
    AppendTrailer(counts, body);
    RETURN_IF_ERROR(head.WriteTo(output));
    return body.WriteTo(output);
  }

 private:
  absl::StatusOr<SummaryBuilder> CountWritten() const {
    NarrowCounts written{&job_.names()};
    RETURN_IF_ERROR(Collect(job_.source(), {job_.options.threads}, written));
    if (written.saturated) {
      RETURN_IF_ERROR(
          ReportLoss(job_.options.warn, Describe(MergeProblem::kSaturated),
                     ": records that gcov cannot tell apart add up to more "
                     "than 2^64-1"));
    }
    return std::move(written.counts);
  }

  absl::Status ForEachName(
      absl::FunctionRef<void(std::string_view name,
                             std::optional<std::string_view> file)>
          visit) const {
    const bool qualified = details_ != nullptr && details_->apart != nullptr;
    NameReader reader(job_.names());
    for (const NameId id : names_.ids()) {
      std::string_view name = reader.Get(id).text();
      if (!qualified) RETURN_IF_ERROR(CheckNoNul(name));
      if (details_ != nullptr) name = details_->Resolve(name);
      visit(NameIn(name), FileIn(name));
    }
    return absl::OkStatus();
  }

  static void AppendSummary(const Summary& summary, Rope& out) {
    out.AppendFixed(kGcovSummaryTag, summary.total_count, summary.max_count,
                    summary.max_function_count, summary.num_counts,
                    summary.num_functions, uint64_t{summary.rows.size()});
    for (const Summary::Row& row : summary.rows) {
      out.AppendFixed(row.cutoff, row.min_count, row.num_counts);
    }
  }

  void AppendString(std::string_view text, Rope& out) const {
    const size_t words = (text.size() / 4) + 1;
    out.AppendFixed(Word(version_ == 1 ? words : text.size() + 1));
    out.Append(text);
    out.Append(
        std::string(version_ == 1 ? (4 * words) - text.size() : 1, '\0'));
  }

  absl::Status AppendNames(Rope& out) const {
    std::map<std::string, uint32_t, std::less<>> files;
    size_t length = 3;
    bool has_empty = false;
    RETURN_IF_ERROR(ForEachName([&](std::string_view name, auto file) {
      has_empty = has_empty || name.empty();
      length += 2 + (name.size() / 4);
      if (file) files.emplace(*file, 0);
    }));
    if (has_empty) return InvalidArgument("gcov cannot hold an empty name");
    out.AppendFixed(kGcovNamesTag, Word(length));
    if (version_ == 3) out.AppendFixed(Word(files.size()));
    for (uint32_t next = 0; auto& [file, number] : files) {
      number = next++;
      AppendString(file, out);
    }
    const auto append = [&](std::string_view name,
                            std::optional<std::string_view> file) {
      AppendString(name, out);
      if (version_ == 3)
        out.AppendFixed(file ? files.find(*file)->second : kGcovNoFile);
    };
    out.AppendFixed(Word(names_.size() + 1));
    append("", std::nullopt);
    return ForEachName(append);
  }

  uint64_t TimestampOf(NameId name) const {
    if (details_ == nullptr) return 0;
    return details_->TimestampOf(
        details_->Resolve(job_.names().ToString(name)));
  }

  void EncodeFunction(FunctionTree& tree, ByteBuffer& out) const {
    Narrow(tree, job_.names());  // CountWritten() has warned of any problem.
    tree.SortTargetsForOutput();
    PutFields(out, tree.head);
    if (version_ == 3) PutFields(out, TimestampOf(tree.root().name));
    for (const Node& node : tree.nodes) {
      if (&node != &tree.root()) PutFields(out, Word(node.call_site));
      PutFields(out, names_[node.name], Word(node.records.size()),
                Word(Inlinees(node).Count()));
      std::span<const NamedCount> rest = tree.TargetsOf(node);
      for (const Record& record : tree.RecordsOf(node)) {
        const std::span<const NamedCount> targets = TakeAt(rest, record.where);
        PutFields(out, Word(record.where), Word(targets.size()), record.count);
        for (const NamedCount& target : targets) {
          PutFields(out, kGcovCallTarget, uint64_t{names_[target.name]},
                    target.count);
        }
      }
    }
  }

  // GCC before version 9 takes its hot threshold from the working set.
  static void AppendTrailer(const SummaryBuilder& counts, Rope& out) {
    std::vector<uint32_t> cutoffs;
    for (size_t i = 1; i <= kGcovWorkingSets; ++i) {
      cutoffs.push_back(Word(i * kColdCutoff / kGcovWorkingSets));
    }
    const Summary sets = counts.Finish({.cutoffs = cutoffs});
    out.AppendFixed(kGcovModulesTag, 0U, 0U, kGcovWorkingSetTag,
                    Word(3 * kGcovWorkingSets));
    for (const Summary::Row& row : sets.rows) {
      out.AppendFixed(Word(row.num_counts), row.min_count);
    }
  }

  const WriteJob& job_;
  uint32_t version_;
  const GcovDetails* details_;  // Null unless the version holds them.
  NameNumbering names_;
};

// The functions under the names that the version's reader tells apart; null if
// the job has them so.
absl::StatusOr<SourcePtr> Renamed(const WriteJob& job) {
  const uint32_t version = job.gcov_version();
  const GcovDetails* details = job.data.properties.gcov_details.get();
  if (version == 3 && details != nullptr && details->apart != nullptr)
    return SplitAndResolve(job.data, *details, job.options.warn);
  if (version != 2) return nullptr;
  const GccNameClashes clashes =
      FindGccNameClashes(job.names(), job.UsedNames());
  if (clashes.empty()) return nullptr;
  RETURN_IF_ERROR(ReportLoss(
      job.options.warn,
      "GCC 12 cuts names at the first dot, so those that collide are added "
      "up: ",
      ListClashes(clashes)));
  return ViewRenamed(job.data.functions, [&](std::string_view name) {
    return std::string(clashes.contains(GccName(name)) ? GccName(name) : name);
  });
}

}  // namespace

absl::Status WriteGcov(const WriteJob& job, Output& output) {
  ASSIGN_OR_RETURN(SourcePtr functions, Renamed(job));
  if (functions == nullptr) return GcovWriter(job).Write(output);
  WriteOptions quiet = job.options;
  quiet.warn = IgnoreWarning;
  quiet.extra_names = {};  // They could clash again.
  ASSIGN_OR_RETURN(
      const WriteJob renamed,
      WriteJob::Prepare({std::move(functions), job.data.properties}, quiet));
  return GcovWriter(renamed).Write(output);
}

}  // namespace slimprof::internal
