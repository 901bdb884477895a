#ifndef SLIMPROF_LLVM_SAMPLE_SUMS_H_
#define SLIMPROF_LLVM_SAMPLE_SUMS_H_

#include <deque>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/once.h"
#include "slimprof/internal/node_queries.h"

namespace slimprof::internal {

// Makes handles that answer as the sum of several others would. Nothing is
// copied: each query asks the terms. Safe from many threads.
class SampleSums final : public NodeQueries {
 public:
  // `terms` are nodes of one name, and are not empty. Those that have another
  // checksum than `checksum`, or than the hottest if none has that, are of
  // another build and are left out. The result lasts as long as this and they
  // do.
  FunctionSamples Add(std::vector<FunctionSamples> terms,
                      uint64_t checksum = 0) const;
  // An inlinee as a top-level function, with its entry estimate as head count.
  FunctionSamples AsFunction(FunctionSamples inlinee) const;

  Context ContextOf(const void* node, ContextId id) const override;
  Name NameOf(const void* node) const override;
  uint64_t TotalOf(const void* node) const override;
  NodeMetadata MetadataOf(const void* node) const override;
  std::optional<uint64_t> SamplesAt(const void* node,
                                    LineLocation where) const override;
  const void* FindInlinee(const void* node, LineLocation where,
                          NameRef callee) const override;
  std::optional<Record> FirstRecord(const void* node) const override;
  std::optional<LineLocation> FirstCallSite(const void* node) const override;
  void VisitRecords(const void* node,
                    FunctionSamples::RecordVisitor visit) const override;
  void VisitCounts(const void* node, CountKind kind, const LineLocation* only,
                   FunctionSamples::NamedCountVisitor visit) const override;
  void VisitInlinees(const void* node, const LineLocation* only,
                     FunctionSamples::InlineeVisitor visit) const override;

 private:
  struct Sum;
  using InlineeSums = std::map<std::pair<LineLocation, Name>, const Sum*>;
  struct Sum {
    std::vector<FunctionSamples> terms;
    Once<InlineeSums> inlinees = {};
  };

  static const std::vector<FunctionSamples>& TermsOf(const void* node) {
    return static_cast<const Sum*>(node)->terms;
  }
  const Sum& Keep(std::vector<FunctionSamples> terms, uint64_t checksum) const;
  const InlineeSums& InlineesOf(const void* node) const;

  mutable std::mutex mutex_;
  mutable std::deque<Sum> sums_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_LLVM_SAMPLE_SUMS_H_
