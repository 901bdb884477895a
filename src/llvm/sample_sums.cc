#include "llvm/sample_sums.h"

#include <algorithm>

#include "base/counts.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {
namespace {

void Increase(uint64_t& sum, uint64_t count) {
  sum = SaturatingAdd(sum, count);
}

uint64_t ChooseChecksum(const std::vector<FunctionSamples>& terms,
                        uint64_t wanted) {
  std::map<uint64_t, uint64_t> samples;
  uint64_t hottest = 0;
  for (const FunctionSamples term : terms) {
    const uint64_t checksum = term.checksum();
    if (checksum == 0) continue;
    if (checksum == wanted) return wanted;
    Increase(samples[checksum], term.total());
    if (hottest == 0 || samples[checksum] > samples[hottest])
      hottest = checksum;
  }
  return hottest;
}

}  // namespace

const SampleSums::Sum& SampleSums::Keep(std::vector<FunctionSamples> terms,
                                        uint64_t checksum) const {
  checksum = ChooseChecksum(terms, checksum);
  std::erase_if(terms, [=](FunctionSamples term) {
    return term.checksum() != 0 && term.checksum() != checksum;
  });
  const std::scoped_lock lock(mutex_);
  return sums_.emplace_back(std::move(terms));
}

FunctionSamples SampleSums::Add(std::vector<FunctionSamples> terms,
                                uint64_t checksum) const {
  if (terms.size() == 1) return terms[0];
  const Sum& sum = Keep(std::move(terms), checksum);
  uint64_t head = 0;
  for (const FunctionSamples term : sum.terms) Increase(head, term.head());
  // Any id says that there is a context. ContextOf() tells which.
  return {this, &sum, head, ContextId{sum.terms[0].context() ? 1U : 0U}};
}

FunctionSamples SampleSums::AsFunction(FunctionSamples inlinee) const {
  return {this, &Keep({inlinee}, 0), inlinee.EntryEstimate(), kNoContext};
}

const SampleSums::InlineeSums& SampleSums::InlineesOf(const void* node) const {
  return static_cast<const Sum*>(node)->inlinees.Get([&] {
    std::map<std::pair<LineLocation, Name>, std::vector<FunctionSamples>>
        groups;
    for (const FunctionSamples term : TermsOf(node)) {
      term.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
        groups[{where, inlinee.name()}].push_back(inlinee);
      });
    }
    InlineeSums sums;
    for (auto& [key, terms] : groups) sums[key] = &Keep(std::move(terms), 0);
    return sums;
  });
}

Context SampleSums::ContextOf(const void* node, ContextId /*id*/) const {
  return *TermsOf(node)[0].context();
}

Name SampleSums::NameOf(const void* node) const {
  return TermsOf(node)[0].name();
}

uint64_t SampleSums::TotalOf(const void* node) const {
  uint64_t total = 0;
  for (const FunctionSamples term : TermsOf(node))
    Increase(total, term.total());
  return total;
}

NodeMetadata SampleSums::MetadataOf(const void* node) const {
  NodeMetadata metadata;
  for (const FunctionSamples term : TermsOf(node)) {
    metadata.checksum |= term.checksum();
    metadata.attributes |= term.attributes();
  }
  return metadata;
}

std::optional<uint64_t> SampleSums::SamplesAt(const void* node,
                                              LineLocation where) const {
  std::optional<uint64_t> sum;
  for (const FunctionSamples term : TermsOf(node)) {
    if (const auto count = term.SamplesAt(where))
      sum = SaturatingAdd(sum.value_or(0), *count);
  }
  return sum;
}

const void* SampleSums::FindInlinee(const void* node, LineLocation where,
                                    NameRef callee) const {
  for (const FunctionSamples term : TermsOf(node)) {
    if (const auto found = term.FindInlinee(where, callee))
      return InlineesOf(node).at({where, found->name()});
  }
  return nullptr;
}

std::optional<Record> SampleSums::FirstRecord(const void* node) const {
  std::optional<Record> first;
  VisitRecords(node, [&](LineLocation where, uint64_t count) {
    if (!first) first = {where, count};
  });
  return first;
}

std::optional<LineLocation> SampleSums::FirstCallSite(const void* node) const {
  if (InlineesOf(node).empty()) return std::nullopt;
  return InlineesOf(node).begin()->first.first;
}

void SampleSums::VisitRecords(const void* node,
                              FunctionSamples::RecordVisitor visit) const {
  std::map<LineLocation, uint64_t> sums;
  for (const FunctionSamples term : TermsOf(node)) {
    term.ForEachRecord([&](LineLocation where, uint64_t count) {
      Increase(sums[where], count);
    });
  }
  for (const auto& [where, count] : sums) visit(where, count);
}

void SampleSums::VisitCounts(const void* node, CountKind kind,
                             const LineLocation* only,
                             FunctionSamples::NamedCountVisitor visit) const {
  std::map<std::pair<LineLocation, Name>, uint64_t> sums;
  const auto add = [&](LineLocation where, Name name, uint64_t count) {
    Increase(sums[{where, name}], count);
  };
  for (const FunctionSamples term : TermsOf(node)) {
    if (kind == CountKind::kCallTarget) {
      only != nullptr ? term.ForEachCallTargetAt(*only, add)
                      : term.ForEachCallTarget(add);
    } else {
      only != nullptr ? term.ForEachVtableAt(*only, add)
                      : term.ForEachVtable(add);
    }
  }
  for (const auto& [key, count] : sums) visit(key.first, key.second, count);
}

void SampleSums::VisitInlinees(const void* node, const LineLocation* only,
                               FunctionSamples::InlineeVisitor visit) const {
  for (const auto& [key, sum] : InlineesOf(node)) {
    if (only == nullptr || key.first == *only) visit(key.first, {this, sum});
  }
}

}  // namespace slimprof::internal
