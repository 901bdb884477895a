#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/status_macros.h"
#include "io/gcov/layout.h"
#include "io/name_numbering.h"
#include "io/readers.h"
#include "io/rope.h"
#include "io/write_job.h"
#include "storage/summary_builder.h"
#include "storage/tree_merge.h"

namespace slimprof::internal {
namespace {

template <typename... Fields>
void Put(ByteBuffer& out, Fields... fields) {
  (out.Append({reinterpret_cast<const char*>(&fields), sizeof(fields)}), ...);
}

uint32_t Word(size_t value) { return static_cast<uint32_t>(value); }
uint32_t Word(LineLocation where) {
  return where.line << 16U | where.discriminator;
}

class GcovWriter {
 public:
  // Index 0 is the empty string, which no function may have.
  explicit GcovWriter(const WriteJob& job)
      : job_(job), version_(job.gcov_version()), names_(job, 1) {}

  absl::Status Write(Output& output) {
    Rope head;
    head.Append(kGcovMagic);
    head.AppendFixed(version_ == 1 ? kGcovLegacyVersion : version_);
    head.AppendFixed(uint32_t{0});
    if (version_ == 3) AppendSummary(head);
    RETURN_IF_ERROR(AppendNames(head));

    Rope body;
    std::atomic<size_t> length = 1;
    RETURN_IF_ERROR(job_.Encode(
        job_.order,
        [&](uint32_t, FunctionTree& tree, ByteBuffer& out) {
          EncodeFunction(tree, out);
          length += (4 * (tree.nodes.size() + tree.records.size())) +
                    (5 * tree.targets.size()) + 1;
        },
        [&](const ByteBuffer& bytes) {
          body.Append(bytes.view());
          return absl::OkStatus();
        }));
    for (const uint32_t word :
         {kGcovFunctionsTag, Word(length), Word(job_.order.size())}) {
      head.AppendFixed(word);
    }
    RETURN_IF_ERROR(AppendTrailer(body));
    RETURN_IF_ERROR(head.WriteTo(output));
    return body.WriteTo(output);
  }

 private:
  // Null unless the version holds it.
  const GcovDetail* DetailOf(std::string_view name) const {
    const GcovDetails* details = job_.data.properties.gcov_details.get();
    if (version_ != 3 || details == nullptr) return nullptr;
    const auto entry = details->find(name);
    return entry == details->end() ? nullptr : &entry->second;
  }

  void AppendSummary(Rope& out) const {
    const Summary& summary = job_.summary;
    out.AppendFixed(kGcovSummaryTag);
    for (const uint64_t field :
         {summary.total_count, summary.max_count, summary.max_function_count,
          summary.num_counts, summary.num_functions,
          uint64_t{summary.rows.size()}}) {
      out.AppendFixed(field);
    }
    for (const Summary::Row& row : summary.rows) {
      out.AppendFixed(row.cutoff);
      out.AppendFixed(row.min_count);
      out.AppendFixed(row.num_counts);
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
    std::map<std::string_view, uint32_t> files;
    size_t length = 3;
    bool has_empty = false;
    RETURN_IF_ERROR(names_.ForEachString([&](std::string_view name) {
      has_empty = has_empty || name.empty();
      length += 2 + (name.size() / 4);
      const GcovDetail* detail = DetailOf(name);
      if (detail != nullptr && detail->source_file)
        files.emplace(*detail->source_file, 0);
    }));
    if (has_empty)
      return absl::InvalidArgumentError("gcov cannot hold an empty name");
    out.AppendFixed(kGcovNamesTag);
    out.AppendFixed(Word(length));
    if (version_ == 3) out.AppendFixed(Word(files.size()));
    for (uint32_t next = 0; auto& [file, number] : files) {
      number = next++;
      AppendString(file, out);
    }
    const auto append = [&](std::string_view name) {
      AppendString(name, out);
      if (version_ != 3) return;
      const GcovDetail* detail = name.empty() ? nullptr : DetailOf(name);
      out.AppendFixed(detail != nullptr && detail->source_file
                          ? files[*detail->source_file]
                          : kGcovNoFile);
    };
    out.AppendFixed(Word(names_.size() + 1));
    append("");
    return names_.ForEachString(append);
  }

  void EncodeFunction(FunctionTree& tree, ByteBuffer& out) const {
    if (MaskDiscriminators(kGcovMaxDiscriminator, tree)) {
      Canonicalize(tree, job_.names(), Collision::kRepeat);
    }
    tree.SortTargetsForOutput();
    Put(out, tree.head);
    if (version_ == 3) {
      const GcovDetail* detail =
          DetailOf(job_.names().ToString(tree.root().name));
      Put(out, detail == nullptr ? uint64_t{0} : detail->timestamp);
    }
    for (const Node& node : tree.nodes) {
      if (&node != &tree.root()) Put(out, Word(node.call_site));
      Put(out, names_[node.name], Word(node.records.size()),
          Word(Inlinees(node).Count()));
      std::span<const NamedCount> rest = tree.TargetsOf(node);
      for (const Record& record : tree.RecordsOf(node)) {
        const std::span<const NamedCount> targets = TakeAt(rest, record.where);
        Put(out, Word(record.where), Word(targets.size()), record.count);
        for (const NamedCount& target : targets) {
          Put(out, kGcovCallTarget, uint64_t{names_[target.name]},
              target.count);
        }
      }
    }
  }

  // GCC before version 9 takes its hot threshold from the working set.
  absl::Status AppendTrailer(Rope& out) const {
    std::vector<uint32_t> cutoffs;
    for (size_t i = 1; i <= kGcovWorkingSets; ++i) {
      cutoffs.push_back(Word(i * kColdCutoff / kGcovWorkingSets));
    }
    ASSIGN_OR_RETURN(
        const Summary sets,
        ComputeSummary(job_.data.functions,
                       {.cutoffs = cutoffs, .threads = job_.options.threads}));
    for (const uint32_t word : {kGcovModulesTag, 0U, 0U, kGcovWorkingSetTag,
                                Word(3 * kGcovWorkingSets)}) {
      out.AppendFixed(word);
    }
    for (const Summary::Row& row : sets.rows) {
      out.AppendFixed(Word(row.num_counts));
      out.AppendFixed(row.min_count);
    }
    return absl::OkStatus();
  }

  const WriteJob& job_;
  uint32_t version_;
  NameNumbering names_;
};

}  // namespace

absl::Status WriteGcov(const WriteJob& job, Output& output) {
  return GcovWriter(job).Write(output);
}

}  // namespace slimprof::internal
