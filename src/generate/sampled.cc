#include "generate/sampled.h"

#include <algorithm>

#include "base/errors.h"

namespace slimprof::internal::generate {

absl::Status Sampled::FromCounts(const Counts& counts) {
  HashSet<Address> addresses;
  const auto mark = [&](Address address) {
    if (address != kOutside) addresses.insert(address);
  };
  for (const Count& range : counts.ranges) mark(range.from);
  for (const Count& branch : counts.branches) {
    mark(branch.from);
    mark(branch.to);
  }
  for (size_t key = 1;
       counts.has_contexts && program_.has_probes() && key < counts.keys.size();
       ++key)
    mark(Index(counts.keys.function(ToContextId(key))));
  HashSet<NameId> names;
  std::vector<Address> sorted(addresses.begin(), addresses.end());
  std::ranges::sort(sorted);
  for (const Address address : sorted) {
    if (const program::Function* function =
            program_.functions().FunctionAt(address))
      names.insert(function->name);
  }
  return FromNames(names);
}

absl::Status Sampled::FromNames(const HashSet<NameId>& names) {
  program_.functions().Complete(names);
  for (const NameId name : names) {
    if (program::Function* function = program_.functions().Find(name))
      functions_.push_back(function);
  }
  return ReadProbes();
}

absl::Status Sampled::All() {
  program_.functions().ReadAll();
  for (program::Function& function : program_.functions().all())
    functions_.push_back(&function);
  return ReadProbes();
}

absl::Status Sampled::ReadProbes() {
  std::ranges::sort(functions_, {}, [](const program::Function* f) {
    return f->ranges[0].begin;
  });
  if (!program_.has_probes()) return absl::OkStatus();
  ASSIGN_OR_RETURN(probes_, program_.ReadProbes(functions_));
  return absl::OkStatus();
}

std::vector<DisjointRange> Sampled::RangesToAttribute(const Counts& counts,
                                                      bool zero_all) const {
  HashSet<const program::Function*> ran;
  for (const Count& range : counts.ranges)
    ran.insert(program_.functions().FunctionAt(range.from));
  ran.erase(nullptr);
  if (zero_all) ran.insert(functions_.begin(), functions_.end());
  std::vector<Count> ranges = counts.ranges;
  for (const program::Function* function : ran) {
    for (const program::AddressRange range : function->ranges)
      ranges.push_back({kNoContext, range.begin, range.end - 1, 0});
  }
  std::vector<DisjointRange> disjoint;
  FindDisjointRanges(ranges, disjoint);
  return disjoint;
}

// Where DWARF and the symbols disagree, the probes have the compiler's own
// name.
NameId Sampled::NameOfEntry(const program::Function& function) const {
  if (function.aliases.empty()) return function.name;
  for (const program::AddressRange range : function.ranges) {
    const program::Piece* const piece =
        program_.functions().PieceAt(range.begin);
    const std::span<const program::Probe> inside = probes_->In(range);
    if (inside.empty() || !program_.functions().IsEntry(*piece)) continue;
    const program::ProbeRecord* record = &probes_->records()[inside[0].record];
    while (record->parent != program::kNoRecord)
      record = &probes_->records()[record->parent];
    return record->name;
  }
  return function.name;
}

NameId Sampled::CalleeAt(Address target) {
  const auto [known, is_new] = callees_.try_emplace(target, kNoName);
  if (!is_new) return known->second;
  const program::Piece* const piece = program_.functions().PieceAt(target);
  if (piece == nullptr || piece->range.begin != target ||
      !program_.functions().IsEntry(*piece))
    return kNoName;
  NamePool& names = *program_.names();
  const NameId whole = NameOfEntry(*piece->function);
  if (!names.HasText(whole)) return known->second = whole;
  return known->second =
             names.Intern(program::WithoutCloneSuffix(names.Get(whole).text()))
                 .value_or(whole);
}

}  // namespace slimprof::internal::generate
