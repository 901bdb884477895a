#include "io/write_job.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "io/gcov/layout.h"
#include "io/gcov/source_files.h"
#include "io/name_role.h"
#include "names/name_pool.h"
#include "storage/profile/summary_builder.h"
#include "storage/profile/symbol_list.h"
#include "storage/profile/tree_list.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {
namespace {

// Threads take turns with batches of about this many entries.
constexpr size_t kBatchEntries = size_t{1} << 14U;

void Mark(std::vector<uint8_t>& roles, NameId name, NameRole role) {
  const std::atomic_ref slot(roles[Index(name)]);
  if ((slot.load(std::memory_order_relaxed) & role) == 0) {
    slot.fetch_or(role, std::memory_order_relaxed);
  }
}

bool HasStoredTotals(const FunctionTree& tree) {
  return std::ranges::any_of(tree.nodes, [&](const Node& node) {
    uint64_t sum = 0;
    for (const Record& record : tree.RecordsOf(node))
      sum = SaturatingAdd(sum, record.count);
    for (const Node& inlinee : Inlinees(node))
      sum = SaturatingAdd(sum, inlinee.total);
    return sum != node.total;
  });
}

absl::Status LineOutOfRange(const FunctionSource& source, FunctionKey key) {
  return absl::InvalidArgumentError(
      absl::StrCat("function ", Quote(source.KeyToString(key)),
                   " has a line offset outside the range 0-", kMaxLineOffset,
                   ", which no format holds"));
}

bool ProvesFlowSensitivity(const WriteJob& job, LineLocation where) {
  return where.discriminator > kLargestBaseDiscriminator &&
         !job.flags().probe_based && job.data.properties.gcov_version == 0;
}

// Marks the names that `tree` uses, and returns its features.
absl::StatusOr<unsigned> Inspect(size_t function, const FunctionTree& tree,
                                 WriteJob& job, uint64_t& largest_count) {
  unsigned features = tree.vtables.empty() ? 0 : kVtableCounts;
  uint64_t locations = 0;  // All of them, or-ed together.
  for (const Node& node : tree.nodes) {
    const bool inlined = &node != &tree.root();
    if (inlined) Mark(job.roles, node.name, kInlineeRole);
    locations |= Ordinal(node.call_site);
    if ((node.checksum | node.attributes) == 0) continue;
    features |= (node.attributes != 0 ? kAttributes : 0) |
                (node.checksum != 0 ? kChecksums : 0) |
                (inlined ? kInlineeMetadata : 0);
  }
  Mark(job.roles, tree.root().name,
       job.source().contexts() == nullptr ? kFunctionRole : kLastFrameRole);
  uint64_t largest = largest_count;
  for (const Record& record : tree.records) {
    locations |= Ordinal(record.where);
    largest = std::max(largest, record.count);
  }
  for (const NamedCount& target : tree.targets) {
    Mark(job.roles, target.name, kTargetRole);
    largest = std::max(largest, target.count);
  }
  largest_count = largest;
  for (const NamedCount& vtable : tree.vtables) {
    Mark(job.roles, vtable.name, kVtableRole);
    locations |= Ordinal(vtable.where);
  }
  if (LocationOf(locations).line > kMaxLineOffset) {
    return LineOutOfRange(job.source(), job.source().key(function));
  }
  if (LocationOf(locations).discriminator > kGcovMaxDiscriminator)
    features |= kWideDiscriminators;
  if (ProvesFlowSensitivity(job, LocationOf(locations)))
    features |= kFlowDiscriminators;
  if (job.options.format == Format::kGcov && HasStoredTotals(tree))
    features |= kStoredTotals;
  job.shapes[function] = {
      static_cast<uint32_t>(tree.EntryCount()) & 0x7fffffffU,
      tree.nodes.size() > 1};
  return features;
}

absl::Status InspectContexts(WriteJob& job) {
  const ContextTrie& trie = *job.source().contexts();
  std::vector<bool> seen(trie.size());
  for (size_t function = 0; function < job.source().size(); ++function) {
    const FunctionKey key = job.source().key(function);
    for (ContextId id = key.context; id != kNoContext && !seen[Index(id)];
         id = trie.vertex(id).parent) {
      seen[Index(id)] = true;
      const ContextTrie::Vertex& vertex = trie.vertex(id);
      if (vertex.name != kNoName) Mark(job.roles, vertex.name, kFrameRole);
      if (vertex.call_site.line > kMaxLineOffset)
        return LineOutOfRange(job.source(), key);
      if (ProvesFlowSensitivity(job, vertex.call_site))
        job.features |= kFlowDiscriminators;
    }
  }
  return absl::OkStatus();
}

absl::Status Survey(WriteJob& job) {
  const WriteOptions& options = job.options;
  const bool contextless =
      job.source().contexts() != nullptr && options.contextless_summary;
  const bool stored = job.writes_given_summary();
  const bool needs_summary = options.format != Format::kText && !stored;
  job.roles.resize(job.names().size());
  job.shapes.resize(job.source().size());
  std::atomic<unsigned> features = 0;
  PerWorker<SummaryBuilder> builders(
      ScanWorkers(job.source(), options.threads));
  PerWorker<uint64_t> largest(builders.size());
  RETURN_IF_ERROR(ScanFunctions(
      job.source(), {options.threads, options.progress, "checking"},
      [&](size_t worker, size_t function, FunctionTree& tree) {
        ASSIGN_OR_RETURN(const unsigned found,
                         Inspect(function, tree, job, largest[worker]));
        if ((found & ~features) != 0) features |= found;
        if (needs_summary && !contextless) builders[worker].Add(tree);
        return absl::OkStatus();
      }));
  job.features = features;
  for (size_t i = 0; i < largest.size(); ++i) {
    job.largest_count = std::max(job.largest_count, largest[i]);
  }
  if (job.source().contexts() != nullptr) RETURN_IF_ERROR(InspectContexts(job));

  const SummaryOptions summary_options{.threads = options.threads,
                                       .warn = options.warn};
  if (stored) {
    job.summary = *job.data.properties.summary;
  } else if (needs_summary && contextless) {
    ASSIGN_OR_RETURN(job.summary,
                     ComputeSummary(job.data.functions, summary_options));
  } else if (needs_summary) {
    for (size_t i = 1; i < builders.size(); ++i) builders[0].Add(builders[i]);
    job.summary = builders[0].Finish(summary_options);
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
  const auto none = std::make_shared<TreeList>(Tables{pool});
  none->Finish(/*tables_frozen=*/true);
  return UnionSource::Create({{source}, {none}});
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
  RETURN_IF_ERROR(Survey(job));
  for (const std::string& name : extra)
    Mark(job.roles, *job.names().Find(name), kTargetRole);
  for (size_t i = 0; i < job.roles.size() && job.names().guid_only_count() > 0;
       ++i) {
    if (job.roles[i] == 0 || job.names().HasText(ToNameId(i))) continue;
    job.features |= kGuidNames;
    break;
  }
  if (job.Has(kGuidNames) && (options.format == Format::kRawBinary ||
                              options.format == Format::kGcov)) {
    return absl::InvalidArgumentError(absl::StrCat(
        ToAbsl(FormatName(options.format)),
        " cannot hold MD5 names; use extended binary, compact binary or text"));
  }
  ProfileProperties& properties = job.data.properties;
  properties.flags.flow_sensitive |=
      options.infer_flow_sensitive &&
      (job.Has(kFlowDiscriminators)
           ? options.format == Format::kExtendedBinary
           : properties.had_flow_discriminators == true);
  properties.symbols = WithoutUnusedNames(
      properties.symbols, job.names(),
      [&](NameId name) { return job.roles[Index(name)] != 0; });
  ASSIGN_OR_RETURN(job.order, OutputOrder(job.source()));
  return job;
}

bool WriteJob::writes_guids() const {
  return options.format == Format::kCompactBinary ||
         (options.format == Format::kExtendedBinary &&
          options.use_md5.value_or(flags().md5_names || Has(kGuidNames)));
}

bool WriteJob::writes_vtables() const {
  return options.format == Format::kText ||
         (options.format == Format::kExtendedBinary &&
          options.vtables.value_or(Has(kVtableCounts)));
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
  lose(!extended && properties.symbols != nullptr, "the symbol list");
  lose(properties.summary && !writes_given_summary(),
       "the summary of the whole profile, so the compiler's hot threshold "
       "moves (extended binary keeps it)");
  lose(!extended && flags().partial, "the partial flag");
  lose(!extended && flags().flow_sensitive,
       "the flow-sensitive (fs-discriminator) flag",
       !gcov && Has(kFlowDiscriminators));
  lose(!extended && !text && flags().preinlined, "the preinlined flag");
  lose(!extended && !text && Has(kVtableCounts), "vtable counts");
  lose(!extended && !text && Has(kAttributes), "attributes");
  lose(extended && Has(kAttributes) && !flags().context_sensitive &&
           !flags().preinlined,
       "attributes in a profile that is neither context-sensitive nor "
       "preinlined");
  lose(!text && Has(kChecksums) && !flags().probe_based,
       "checksums in a profile that is not probe-based");
  lose(extended && flags().context_sensitive && Has(kInlineeMetadata),
       "checksums and attributes of the inlinees of a context");
  lose(!writes_guids() && Has(kGuidNames),
       "MD5 names in a form that a compiler finds", /*recoverable=*/true);
  lose(gcov && Has(kStoredTotals),
       "totals that differ from the sum of the counts");
  lose(gcov && Has(kWideDiscriminators),
       "discriminator bits above the 16th, so some records are added together");
  if (properties.gcov_details != nullptr && (!gcov || gcov_version() != 3)) {
    losses.push_back({"the source files and timestamps of gcov version 3"});
    lose(UsesNamesakes(*this),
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

absl::Status WriteJob::Encode(
    std::span<const uint32_t> functions,
    absl::FunctionRef<void(uint32_t function, FunctionTree&, ByteBuffer&)>
        encode,
    absl::FunctionRef<absl::Status(const ByteBuffer&)> deliver) const {
  std::vector<std::span<const uint32_t>> batches;
  for (size_t begin = 0, end = 0; begin < functions.size(); begin = end) {
    for (size_t entries = 0; end < functions.size() && entries < kBatchEntries;
         ++end) {
      entries += shapes[functions[end]].entries;
    }
    batches.push_back(functions.subspan(begin, end - begin));
  }
  PerWorker<std::pair<FunctionTree, ByteBuffer>> scratch(
      WorkerCount(batches.size(), options.threads));
  Progress progress(options.progress, "writing", functions.size());
  return OrderedParallelFor(
      batches.size(), options.threads,
      [&](size_t worker, size_t batch) {
        auto& [tree, bytes] = scratch[worker];
        bytes.Clear();
        for (const uint32_t function : batches[batch]) {
          RETURN_IF_ERROR(source().Decode(function, tree));
          encode(function, tree, bytes);
        }
        return absl::OkStatus();
      },
      [&](size_t worker, size_t batch) {
        progress.Advance(batches[batch].size());
        return deliver(scratch[worker].second);
      });
}

}  // namespace slimprof::internal
