#include "slimprof/function_samples.h"

#include "base/counts.h"
#include "storage/profile/storage.h"

namespace slimprof {

using internal::CountKind;

Name FunctionSamples::name() const {
  return {&storage_->names(), storage_->NameOf(node_)};
}

std::optional<Context> FunctionSamples::context() const {
  if (context_ == internal::kNoContext) return std::nullopt;
  return Context(storage_, context_);
}

uint64_t FunctionSamples::total() const { return storage_->TotalOf(node_); }

uint64_t FunctionSamples::checksum() const {
  return storage_->MetadataOf(node_).checksum;
}

uint32_t FunctionSamples::attributes() const {
  return storage_->MetadataOf(node_).attributes;
}

uint64_t FunctionSamples::EntryEstimate() const {
  if (context_ != internal::kNoContext && head_ != 0) return head_;
  return internal::EstimateEntry(
      total(), storage_->FirstRecord(node_), storage_->FirstCallSite(node_),
      [this](LineLocation call_site) {
        uint64_t sum = 0;
        ForEachInlineeAt(call_site, [&](LineLocation, FunctionSamples inlinee) {
          sum = internal::SaturatingAdd(sum, inlinee.EntryEstimate());
        });
        return sum;
      });
}

std::optional<uint64_t> FunctionSamples::SamplesAt(LineLocation where) const {
  return storage_->SamplesAt(node_, where);
}

std::optional<FunctionSamples> FunctionSamples::FindInlinee(
    LineLocation where, NameRef callee) const {
  const void* inlinee = storage_->FindInlinee(node_, where, callee);
  if (inlinee == nullptr) return std::nullopt;
  return FunctionSamples(storage_, inlinee);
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
  storage_->VisitRecords(node_, visit);
}

void FunctionSamples::ForEachCallTarget(NamedCountVisitor visit) const {
  storage_->VisitCounts(node_, CountKind::kCallTarget, nullptr, visit);
}

void FunctionSamples::ForEachCallTargetAt(LineLocation where,
                                          NamedCountVisitor visit) const {
  storage_->VisitCounts(node_, CountKind::kCallTarget, &where, visit);
}

void FunctionSamples::ForEachVtable(NamedCountVisitor visit) const {
  storage_->VisitCounts(node_, CountKind::kVtable, nullptr, visit);
}

void FunctionSamples::ForEachVtableAt(LineLocation where,
                                      NamedCountVisitor visit) const {
  storage_->VisitCounts(node_, CountKind::kVtable, &where, visit);
}

void FunctionSamples::ForEachInlinee(InlineeVisitor visit) const {
  storage_->VisitInlinees(node_, nullptr, visit);
}

void FunctionSamples::ForEachInlineeAt(LineLocation where,
                                       InlineeVisitor visit) const {
  storage_->VisitInlinees(node_, &where, visit);
}

}  // namespace slimprof
