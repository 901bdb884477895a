#include "analysis/samples/explain.h"

#include <algorithm>
#include <tuple>

#include "ops/tally.h"

namespace slimprof::internal::cli {

Surroundings::Surroundings(const FunctionSource& source, NameRef function)
    : source_(&source), is_it_(source.names().size()) {
  // A file's table may repeat a name.
  for (const auto [id, name] : NameReader(source.names()))
    is_it_[Index(id)] = SameName(name, function);
}

void Surroundings::Add(size_t function, const FunctionTree& tree) {
  const auto is_it = [this](const auto& entry) {
    return is_it_[Index(entry.name)];
  };
  if (std::ranges::none_of(tree.nodes, is_it) &&
      std::ranges::none_of(tree.targets, is_it))
    return;
  if (is_it(tree.root())) AddEntry(function, tree);
  AddNode(tree, tree.root());
}

void Surroundings::AddEntry(size_t function, const FunctionTree& tree) {
  total_ += tree.root().total;
  has_lines_ |= !tree.records.empty();
  head_ = head_.value_or(0) + tree.head;
  std::span<const NamedCount> targets = tree.TargetsOf(tree.root());
  for (const Record& record : tree.RecordsOf(tree.root())) {
    blocks_[record.where] += record.count;
    if (!TakeAt(targets, record.where).empty()) calls_ += record.count;
  }
  for (const Record& record : tree.records)
    largest_ = std::max(largest_, record.count);
  std::vector<ContextFrame> frames;
  source_->GetFrames(function, frames);
  if (frames.size() < 2) return;
  const ContextFrame& caller = frames[frames.size() - 2];
  NoteLine(caller.name, caller.location.line);
  AddEdge(kContexts, {caller.name, caller.location.line},
          {tree.root().total, frames[0].name});
}

WideSum Surroundings::AddNode(const FunctionTree& tree, const Node& node) {
  const bool is_it = is_it_[Index(node.name)];
  const NameId host = tree.root().name;
  WideSum samples = OwnSamples(tree, node);
  NoteHighestLine(tree, node);
  if (is_it) {
    for (const Record& record : tree.RecordsOf(node))
      lines_[record.where.line].own += record.count;
  }
  for (const NamedCount& target : tree.TargetsOf(node)) {
    if (is_it)
      AddEdge(kCallees, {target.name, target.where.line}, {target.count, host});
    if (is_it_[Index(target.name)])
      AddEdge(kCallers, {node.name, target.where.line}, {target.count, host});
  }
  for (const Node& inlinee : Inlinees(node)) {
    const uint32_t offset = inlinee.call_site.line;
    if (is_it)
      AddEdge(kInlinees, {inlinee.name, offset}, {inlinee.total, host});
    if (is_it_[Index(inlinee.name)]) {
      AddEdge(kInliners, {node.name, offset}, {inlinee.total, host});
      copies_.push_back(inlinee.total);
    }
    if (IsDuplicate(inlinee)) continue;
    const WideSum inlined = AddNode(tree, inlinee);
    samples += inlined;
    if (is_it) lines_[offset].inlined += inlined;
  }
  return is_it ? 0 : samples;
}

void Surroundings::AddEdge(Kind kind, Site site, Weight more) {
  Weight& weight = edges_[kind][site];
  weight.count += more.count;
  weight.host = std::min(weight.host, more.host);
}

void Surroundings::NoteHighestLine(const FunctionTree& tree, const Node& node) {
  for (const Record& record : tree.RecordsOf(node))
    NoteLine(node.name, record.where.line);
  for (const Node& inlinee : Inlinees(node))
    NoteLine(node.name, inlinee.call_site.line);
}

void Surroundings::NoteLine(NameId function, uint32_t offset) {
  if (offset <= kLastForwardOffset) return;
  if (function != kNoName && is_it_[Index(function)]) function = kNoName;
  uint32_t& highest =
      highest_lines_.try_emplace(function, offset).first->second;
  highest = std::min(highest, offset);
}

Offset Surroundings::OffsetIn(NameId function, uint32_t offset) const {
  if (function != kNoName && is_it_[Index(function)]) function = kNoName;
  const auto highest = highest_lines_.find(function);
  return {offset, highest != highest_lines_.end() && highest->second == offset};
}

void Surroundings::Add(const Surroundings& other) {
  for (const auto& [function, offset] : other.highest_lines_)
    NoteLine(function, offset);
  for (size_t kind = 0; kind < kKinds; ++kind) {
    for (const auto& [site, weight] : other.edges_[kind])
      AddEdge(static_cast<Kind>(kind), site, weight);
  }
  for (const auto& [offset, sums] : other.lines_) {
    lines_[offset].own += sums.own;
    lines_[offset].inlined += sums.inlined;
  }
  for (const auto& [where, count] : other.blocks_) blocks_[where] += count;
  copies_.insert(copies_.end(), other.copies_.begin(), other.copies_.end());
  total_ += other.total_;
  has_lines_ |= other.has_lines_;
  if (other.head_) head_ = head_.value_or(0) + *other.head_;
  calls_ += other.calls_;
  largest_ = std::max(largest_, other.largest_);
}

std::vector<FunctionFacts::Line> Surroundings::Lines() const {
  const NameTable& names = source_->names();
  std::map<uint32_t, std::pair<WideSum, NameId>> hottest_callees;
  for (const Kind kind : {kCallees, kInlinees}) {
    for (const auto& [site, weight] : edges_[kind]) {
      auto& [count, name] =
          hottest_callees.try_emplace(site.second, weight.count, site.first)
              .first->second;
      if (weight.count > count ||
          (weight.count == count && names.Compare(site.first, name) < 0))
        std::tie(count, name) = std::pair(weight.count, site.first);
    }
  }
  std::vector<FunctionFacts::Line> lines;
  for (const auto& [offset, sums] : lines_) {
    if (sums.own + sums.inlined == 0) continue;
    lines.push_back({OffsetIn(kNoName, offset), sums.own, sums.inlined});
    if (const auto callee = hottest_callees.find(offset);
        callee != hottest_callees.end())
      lines.back().callee = NameAt(names, callee->second.second);
  }
  return lines;
}

std::vector<FunctionFacts::Relation> Surroundings::Relations() const {
  const NameTable& names = source_->names();
  std::vector<FunctionFacts::Relation> relations = {
      {"callers", "Called by", "Calls", true},
      {"inliners", "Inlined into", "Total", true},
      {"contexts", "Contexts, by their last caller", "Total", true},
      {"callees", "Calls", "Calls", false},
      {"inlinees", "Inlines", "Total", false}};
  for (size_t kind = 0; kind < kKinds; ++kind) {
    std::vector<std::pair<Site, Weight>> sites(edges_[kind].begin(),
                                               edges_[kind].end());
    // Each function's hottest site comes first.
    std::ranges::sort(sites, [&names](const auto& a, const auto& b) {
      if (const auto order = names.Compare(a.first.first, b.first.first);
          order != 0)
        return order < 0;
      return std::tie(b.second.count, a.first.second) <
             std::tie(a.second.count, b.first.second);
    });
    std::vector<FunctionFacts::Relative>& functions = relations[kind].functions;
    for (const auto& [site, weight] : sites) {
      FoundName name = NameAt(names, site.first);
      if (functions.empty() || functions.back().name.text != name.text)
        functions.push_back(
            {std::move(name), 0,
             OffsetIn(relations[kind].they_call ? site.first : kNoName,
                      site.second),
             NameAt(names, weight.host)});
      functions.back().count += weight.count;
    }
  }
  return relations;
}

// As LLVM's sample loader and its ProfileSummaryInfo decide, but without the
// inference that then makes the counts of blocks consistent.
void Surroundings::Judge(FunctionFacts::Verdict& verdict) const {
  verdict.copies = copies_.size();
  verdict.hot_copies =
      std::ranges::count_if(copies_, [&verdict](uint64_t total) {
        // With a symbol list, all that is not cold is inlined again.
        return verdict.hot_threshold && verdict.cold_threshold &&
               (verdict.in_symbol_list ? total > *verdict.cold_threshold
                                       : total >= *verdict.hot_threshold);
      });
  if (head_) verdict.entries = Saturate(*head_);
  if (total_ != 0 && has_lines_) {
    WideSum largest = largest_;
    for (const auto& [where, count] : blocks_)
      largest = std::max(largest, count);
    // The entry count that is inferred from the lines replaces the head count.
    if (largest == 0) {
      verdict.Weigh("its head count plus one", Saturate(*head_ + 1));
    } else if (calls_ > largest) {
      verdict.Weigh("the sum of its calls", Saturate(calls_));
    } else {
      verdict.Weigh("its largest count", Saturate(largest));
    }
  } else if (!copies_.empty()) {
    verdict.reason = "it has samples only as an inlined copy";
  } else if (std::ranges::count(is_it_, true) != 0) {
    verdict.reason = "the profile names it, but has no samples of it";
  } else if (verdict.in_symbol_list == true) {
    verdict.heat = "cold";
    verdict.reason = "it is on the symbol list, and was never sampled";
  } else {
    verdict.reason = "it was never sampled, and is on no symbol list";
  }
}

}  // namespace slimprof::internal::cli
