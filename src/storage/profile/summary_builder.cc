#include "storage/profile/summary_builder.h"

#include <algorithm>

#include "base/errors.h"
#include "storage/profile/scan.h"
#include "storage/profile/survey.h"
#include "storage/profile/union_source.h"

namespace slimprof::internal {

void SummaryBuilder::Add(size_t /*function*/, const FunctionTree& tree) {
  ++functions_;
  max_head_ = std::max(max_head_, tree.head);
  for (size_t i = 0; i < tree.nodes.size();) {
    const Node& node = tree.nodes[i];
    if (i > 0 && (node.attributes & kDuplicatedIntoBase) != 0) {
      i += node.size;
    } else {
      for (const Record& record : tree.RecordsOf(node))
        counts_.Add(record.count);
      ++i;
    }
  }
}

void SummaryBuilder::Add(uint64_t head, std::span<const uint64_t> counts) {
  ++functions_;
  max_head_ = std::max(max_head_, head);
  for (const uint64_t count : counts) counts_.Add(count);
}

void SummaryBuilder::Add(const SummaryBuilder& other) {
  functions_ += other.functions_;
  max_head_ = std::max(max_head_, other.max_head_);
  counts_.Add(other.counts_);
}

Summary SummaryBuilder::Finish(const SummaryOptions& options) const {
  Summary summary = counts_.Summarise(options);
  summary.max_function_count = max_head_;
  summary.num_functions = functions_;
  return summary;
}

absl::StatusOr<Summary> ComputeSummary(const SourcePtr& source,
                                       const SummaryOptions& options) {
  for (const uint32_t cutoff : options.cutoffs) {
    if (cutoff > kCutoffScale) {
      return InvalidArgument("the summary cutoff ", cutoff, " is above ",
                             kCutoffScale);
    }
  }
  const auto survey = KnownSurvey(*source);
  if (survey != nullptr && survey->summary && options.cutoffs.empty() &&
      survey->summary_warnings.empty()) {
    return *survey->summary;  // Packing summarises no contexts.
  }
  SourcePtr functions = source;
  if (source->contexts() != nullptr && options.contextless) {
    ASSIGN_OR_RETURN(functions, AddUpContexts(source));
  }
  SummaryBuilder builder;
  RETURN_IF_ERROR(Collect(*functions, {options.threads}, builder));
  return builder.Finish(options);
}

}  // namespace slimprof::internal
