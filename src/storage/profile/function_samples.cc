#include "slimprof/function_samples.h"

#include "base/counts.h"
#include "slimprof/internal/node_queries.h"
#include "storage/tree/function_tree.h"

namespace slimprof {

using internal::CountKind;

Name FunctionSamples::name() const { return queries_->NameOf(node_); }

std::optional<Context> FunctionSamples::context() const {
  if (context_ == internal::kNoContext) return std::nullopt;
  return queries_->ContextOf(node_, context_);
}

uint64_t FunctionSamples::total() const { return queries_->TotalOf(node_); }

uint64_t FunctionSamples::checksum() const {
  return queries_->MetadataOf(node_).checksum;
}

uint32_t FunctionSamples::attributes() const {
  return queries_->MetadataOf(node_).attributes;
}

uint64_t FunctionSamples::EntryEstimate() const {
  if (context_ != internal::kNoContext && head_ != 0) return head_;
  return internal::EstimateEntry(
      total(), queries_->FirstRecord(node_), queries_->FirstCallSite(node_),
      [this](LineLocation call_site) {
        uint64_t sum = 0;
        ForEachInlineeAt(call_site, [&](LineLocation, FunctionSamples inlinee) {
          sum = internal::SaturatingAdd(sum, inlinee.EntryEstimate());
        });
        return sum;
      });
}

std::optional<uint64_t> FunctionSamples::SamplesAt(LineLocation where) const {
  return queries_->SamplesAt(node_, where);
}

const void* FunctionSamples::InlineeNode(LineLocation where,
                                         NameRef callee) const {
  return queries_->FindInlinee(node_, where, callee);
}

std::optional<FunctionSamples> FunctionSamples::HottestInlineeAt(
    LineLocation where) const {
  std::optional<FunctionSamples> hottest;
  ForEachInlineeAt(where, [&](LineLocation, FunctionSamples inlinee) {
    if (!hottest || inlinee.total() >= hottest->total()) hottest = inlinee;
  });
  return hottest;
}

void FunctionSamples::ForEachRecord(RecordVisitor visit) const {
  queries_->VisitRecords(node_, visit);
}

void FunctionSamples::ForEachCallTarget(NamedCountVisitor visit) const {
  queries_->VisitCounts(node_, CountKind::kCallTarget, nullptr, visit);
}

void FunctionSamples::ForEachCallTargetAt(LineLocation where,
                                          NamedCountVisitor visit) const {
  queries_->VisitCounts(node_, CountKind::kCallTarget, &where, visit);
}

void FunctionSamples::ForEachVtable(NamedCountVisitor visit) const {
  queries_->VisitCounts(node_, CountKind::kVtable, nullptr, visit);
}

void FunctionSamples::ForEachVtableAt(LineLocation where,
                                      NamedCountVisitor visit) const {
  queries_->VisitCounts(node_, CountKind::kVtable, &where, visit);
}

void FunctionSamples::ForEachInlinee(InlineeVisitor visit) const {
  queries_->VisitInlinees(node_, nullptr, visit);
}

void FunctionSamples::ForEachInlineeAt(LineLocation where,
                                       InlineeVisitor visit) const {
  queries_->VisitInlinees(node_, &where, visit);
}

}  // namespace slimprof
