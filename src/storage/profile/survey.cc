#include "storage/profile/survey.h"

#include <algorithm>
#include <atomic>

#include "base/counts.h"
#include "base/memory.h"
#include "storage/profile/packed_functions.h"

namespace slimprof::internal {
namespace {

bool HasStoredTotals(const FunctionTree& tree) {
  return std::ranges::any_of(tree.nodes, [&](const Node& node) {
    WideSum sum = OwnSamples(tree, node);
    for (const Node& inlinee : Inlinees(node)) sum += inlinee.total;
    return Saturate(sum) != node.total;
  });
}

}  // namespace

uint64_t Survey::HeapBytes() const {
  return AllocatedBytes(roles) + AllocatedBytes(entries) +
         AllocatedBytes(has_inlinees);
}

Surveyor::Surveyor(const Tables& tables, size_t functions, bool with_summary)
    : survey_(std::make_shared<Survey>()),
      root_role_(tables.contexts == nullptr ? kFunctionRole : kLastFrameRole) {
  survey_->roles.resize(tables.names->size());
  survey_->entries.resize(functions);
  survey_->has_inlinees.resize(functions);
  if (with_summary) counts_.emplace();
}

inline void Surveyor::Mark(NameId name, NameRole role) {
  const std::atomic_ref slot(survey_->roles[Index(name)]);
  if ((slot.load(std::memory_order_relaxed) & role) == 0)
    slot.fetch_or(role, std::memory_order_relaxed);
}

void Surveyor::AddLocations(size_t function, LineLocation bits) {
  found_.discriminator_bits |= bits.discriminator;
  if (bits.line > kMaxLineOffset)
    found_.line_out_of_range = std::min(found_.line_out_of_range, function);
}

void Surveyor::Add(size_t function, const FunctionTree& tree) {
  uint64_t locations = 0;
  Mark(tree.root().name, root_role_);
  for (const Node& node : tree.nodes) {
    const bool inlined = &node != &tree.root();
    if (inlined) Mark(node.name, kInlineeRole);
    locations |= Ordinal(node.call_site);
    if ((node.checksum | node.attributes) == 0) continue;
    found_.features |= (node.attributes != 0 ? kAttributes : 0) |
                       (node.checksum != 0 ? kChecksums : 0) |
                       (inlined ? kInlineeMetadata : 0);
  }
  uint64_t largest = found_.largest_count;
  WideSum samples = found_.samples;
  for (const Record& record : tree.records) {
    locations |= Ordinal(record.where);
    largest = std::max(largest, record.count);
    samples += record.count;
  }
  for (const NamedCount& target : tree.targets) {
    Mark(target.name, kTargetRole);
    largest = std::max(largest, target.count);
  }
  found_.largest_count = largest;
  found_.samples = samples;
  for (const NamedCount& vtable : tree.vtables) {
    Mark(vtable.name, kVtableRole);
    locations |= Ordinal(vtable.where);
    found_.features |= kVtableCounts;
  }
  AddLocations(function, LocationOf(locations));
  if ((found_.features & kStoredTotals) == 0 && HasStoredTotals(tree))
    found_.features |= kStoredTotals;
  survey_->entries[function] = static_cast<uint32_t>(tree.EntryCount());
  survey_->has_inlinees[function] = tree.nodes.size() > 1 ? 1 : 0;
  if (counts_) counts_->Add(function, tree);
}

void Surveyor::Add(const Surveyor& other) {
  found_ = {found_.features | other.found_.features,
            found_.discriminator_bits | other.found_.discriminator_bits,
            std::max(found_.largest_count, other.found_.largest_count),
            found_.samples + other.found_.samples,
            std::min(found_.line_out_of_range, other.found_.line_out_of_range)};
  if (counts_ && other.counts_) counts_->Add(*other.counts_);
}

std::shared_ptr<Survey> Surveyor::Finish(const FunctionSource& source) {
  if (const ContextTrie* trie = source.contexts()) {
    std::vector<bool> seen(trie->size());
    for (size_t function = 0; function < source.size(); ++function) {
      for (ContextId id = source.key(function).context;
           id != kNoContext && !seen[Index(id)]; id = trie->vertex(id).parent) {
        seen[Index(id)] = true;
        const ContextTrie::Vertex vertex = trie->vertex(id);
        if (vertex.name != kNoName) Mark(vertex.name, kFrameRole);
        AddLocations(function, vertex.call_site);
      }
    }
  }
  static_cast<Findings&>(*survey_) = found_;
  if (counts_) {
    survey_->summary = counts_->Finish({.warn = [this](std::string_view text) {
      survey_->summary_warnings.emplace_back(text);
    }});
  }
  return survey_;
}

std::shared_ptr<const Survey> KnownSurvey(const FunctionSource& source) {
  const auto* packed = dynamic_cast<const PackedSource*>(&source);
  return packed == nullptr ? nullptr : packed->survey();
}

absl::StatusOr<std::shared_ptr<const Survey>> SurveyOf(
    const FunctionSource& source, const ScanOptions& options,
    bool with_summary) {
  if (auto known = KnownSurvey(source);
      known && (known->summary || !with_summary))
    return known;
  Surveyor surveyor(source.tables(), source.size(), with_summary);
  RETURN_IF_ERROR(Collect(source, options, surveyor));
  return surveyor.Finish(source);
}

}  // namespace slimprof::internal
