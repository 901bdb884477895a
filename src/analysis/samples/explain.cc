// What a sample profile says of one function.

#include "analysis/explain.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/rows.h"
#include "base/hash_table.h"
#include "ops/tally.h"
#include "storage/profile/profile_data.h"
#include "storage/profile/scan.h"

namespace slimprof::internal::analysis {
namespace {

// A collector of all that a sample profile says of one function, the subject:
// in its top-level entries, in its inlined copies, and in its callers.
class FunctionCollector {
 public:
  // `source` must outlive the collector.
  FunctionCollector(const FunctionSource& source, NameRef function);

  void Add(size_t function, const FunctionTree& tree);
  void Add(const FunctionCollector& other);

  // By offset, with the samples of all entries and copies.
  std::vector<FunctionFacts::Line> Lines() const;
  std::vector<FunctionFacts::Call> Calls(size_t relation) const;
  // Completes `verdict`, which has the thresholds and the symbol list.
  void Decide(FunctionReport::Verdict& verdict) const;

 private:
  // The other function, and the offset in the one that calls.
  using Site = std::pair<NameId, uint32_t>;
  struct EdgeCount {
    WideSum count = 0;
    NameId host = kNoName;
  };
  using Edges = HashMap<Site, EdgeCount>;

  // Returns the samples in and below `node` that are not yet on a line of the
  // subject, so that those of a recursive copy count once.
  WideSum AddNode(const FunctionTree& tree, const Node& node);
  void AddEntry(size_t function, const FunctionTree& tree);
  void AddEdge(Relation relation, Site site, EdgeCount more);
  void NoteOffsets(const FunctionTree& tree, const Node& node);
  void NoteOffset(NameId function, uint32_t offset);
  Offset OffsetIn(NameId function, uint32_t offset) const;

  struct LineSums {
    WideSum own = 0;
    WideSum inlined = 0;
  };

  const FunctionSource* source_;
  std::vector<bool> is_subject_;  // By name id.
  std::array<Edges, kRelations> edges_;
  std::map<uint32_t, LineSums> lines_;
  // The offset farthest above each function, which is taken for line 0. The
  // subject's is under kNoName.
  HashMap<NameId, uint32_t> topmost_offsets_;
  std::vector<uint64_t> copies_;  // The total of each inlined copy.
  // The fields below cover only the subject's top-level entries, by which a
  // compiler judges it.
  WideSum total_ = 0;
  bool has_lines_ = false;
  std::optional<WideSum> head_;
  std::map<LineLocation, WideSum> blocks_;
  WideSum calls_ = 0;
  uint64_t largest_ = 0;  // Of one record, also in an inlinee.
};

FunctionCollector::FunctionCollector(const FunctionSource& source,
                                     NameRef function)
    : source_(&source), is_subject_(source.names().size()) {
  // A file's table may repeat a name.
  for (const auto [id, name] : NameReader(source.names()))
    is_subject_[Index(id)] = SameName(name, function);
}

void FunctionCollector::Add(size_t function, const FunctionTree& tree) {
  const auto is_subject = [this](const auto& entry) {
    return is_subject_[Index(entry.name)];
  };
  if (std::ranges::none_of(tree.nodes, is_subject) &&
      std::ranges::none_of(tree.targets, is_subject))
    return;
  if (is_subject(tree.root())) AddEntry(function, tree);
  AddNode(tree, tree.root());
}

void FunctionCollector::AddEntry(size_t function, const FunctionTree& tree) {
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
  NoteOffset(caller.name, caller.location.line);
  AddEdge(kContexts, {caller.name, caller.location.line},
          {tree.root().total, frames[0].name});
}

WideSum FunctionCollector::AddNode(const FunctionTree& tree, const Node& node) {
  const bool is_subject = is_subject_[Index(node.name)];
  const NameId host = tree.root().name;
  WideSum samples = OwnSamples(tree, node);
  NoteOffsets(tree, node);
  if (is_subject) {
    for (const Record& record : tree.RecordsOf(node))
      lines_[record.where.line].own += record.count;
  }
  for (const NamedCount& target : tree.TargetsOf(node)) {
    if (is_subject)
      AddEdge(kCallees, {target.name, target.where.line}, {target.count, host});
    if (is_subject_[Index(target.name)])
      AddEdge(kCallers, {node.name, target.where.line}, {target.count, host});
  }
  for (const Node& inlinee : Inlinees(node)) {
    const uint32_t offset = inlinee.call_site.line;
    if (is_subject)
      AddEdge(kInlinees, {inlinee.name, offset}, {inlinee.total, host});
    if (is_subject_[Index(inlinee.name)]) {
      AddEdge(kInliners, {node.name, offset}, {inlinee.total, host});
      copies_.push_back(inlinee.total);
    }
    if (IsDuplicate(inlinee)) continue;
    const WideSum inlined = AddNode(tree, inlinee);
    samples += inlined;
    if (is_subject) lines_[offset].inlined += inlined;
  }
  return is_subject ? 0 : samples;
}

void FunctionCollector::AddEdge(Relation relation, Site site, EdgeCount more) {
  EdgeCount& edge = edges_[relation][site];
  edge.count += more.count;
  edge.host = std::min(edge.host, more.host);
}

void FunctionCollector::NoteOffsets(const FunctionTree& tree,
                                    const Node& node) {
  for (const Record& record : tree.RecordsOf(node))
    NoteOffset(node.name, record.where.line);
  for (const Node& inlinee : Inlinees(node))
    NoteOffset(node.name, inlinee.call_site.line);
}

void FunctionCollector::NoteOffset(NameId function, uint32_t offset) {
  if (offset <= kLastForwardOffset) return;
  if (function != kNoName && is_subject_[Index(function)]) function = kNoName;
  uint32_t& topmost =
      topmost_offsets_.try_emplace(function, offset).first->second;
  topmost = std::min(topmost, offset);
}

Offset FunctionCollector::OffsetIn(NameId function, uint32_t offset) const {
  if (function != kNoName && is_subject_[Index(function)]) function = kNoName;
  const auto topmost = topmost_offsets_.find(function);
  return {offset,
          topmost != topmost_offsets_.end() && topmost->second == offset};
}

void FunctionCollector::Add(const FunctionCollector& other) {
  for (const auto& [function, offset] : other.topmost_offsets_)
    NoteOffset(function, offset);
  for (size_t relation = 0; relation < kRelations; ++relation) {
    for (const auto& [site, edge] : other.edges_[relation])
      AddEdge(static_cast<Relation>(relation), site, edge);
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

std::vector<FunctionFacts::Line> FunctionCollector::Lines() const {
  const NameTable& names = source_->names();
  std::map<uint32_t, std::pair<WideSum, NameId>> hottest_callees;
  for (const Relation relation : {kCallees, kInlinees}) {
    for (const auto& [site, edge] : edges_[relation]) {
      auto& [count, name] =
          hottest_callees.try_emplace(site.second, edge.count, site.first)
              .first->second;
      if (edge.count > count ||
          (edge.count == count && names.Compare(site.first, name) < 0))
        std::tie(count, name) = std::pair(edge.count, site.first);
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

std::vector<FunctionFacts::Call> FunctionCollector::Calls(
    size_t relation) const {
  const NameTable& names = source_->names();
  std::vector<std::pair<Site, EdgeCount>> sites(edges_[relation].begin(),
                                                edges_[relation].end());
  // Each function's hottest site comes first.
  std::ranges::sort(sites, [&names](const auto& a, const auto& b) {
    if (const auto order = names.Compare(a.first.first, b.first.first);
        order != 0)
      return order < 0;
    return std::tie(b.second.count, a.first.second) <
           std::tie(a.second.count, b.first.second);
  });
  std::vector<FunctionFacts::Call> calls;
  for (const auto& [site, edge] : sites) {
    const auto [other, offset] = site;
    OwnedName name = NameAt(names, other);
    if (calls.empty() || calls.back().name.text != name.text)
      calls.push_back({std::move(name), 0,
                       OffsetIn(IsInbound(relation) ? other : kNoName, offset),
                       NameAt(names, edge.host)});
    calls.back().count += edge.count;
  }
  return calls;
}

// Decides as LLVM's sample loader and its ProfileSummaryInfo do, but without
// the inference that then makes the counts of blocks consistent.
void FunctionCollector::Decide(FunctionReport::Verdict& verdict) const {
  verdict.inlined_copies = copies_.size();
  verdict.hot_inlined_copies =
      std::ranges::count_if(copies_, [&verdict](uint64_t total) {
        // With a symbol list, all that is not cold is inlined again.
        return verdict.hot_threshold && verdict.cold_threshold &&
               (verdict.in_symbol_list ? total > *verdict.cold_threshold
                                       : total >= *verdict.hot_threshold);
      });
  if (head_) verdict.head_count = Saturate(*head_);
  if (total_ != 0 && has_lines_) {
    WideSum largest = largest_;
    for (const auto& [where, count] : blocks_)
      largest = std::max(largest, count);
    // The entry count that is inferred from the lines replaces the head count.
    if (largest == 0) {
      JudgeCount("its head count plus one", Saturate(*head_ + 1), verdict);
    } else if (calls_ > largest) {
      JudgeCount("the sum of its calls", Saturate(calls_), verdict);
    } else {
      JudgeCount("its largest count", Saturate(largest), verdict);
    }
  } else if (!copies_.empty()) {
    verdict.reason = "it has samples only as an inlined copy";
  } else if (std::ranges::count(is_subject_, true) != 0) {
    verdict.reason = "the profile names it, but has no samples of it";
  } else if (verdict.in_symbol_list == true) {
    verdict.heat = Heat::kCold;
    verdict.reason = "it is on the symbol list, and was never sampled";
  } else {
    verdict.reason = "it was never sampled, and is on no symbol list";
  }
}

// Collect() tells its collectors apart by their types.
struct OwnTally : Tally {
  using Tally::Tally;
};

// Sets the ranks of `function` by its entries alone, and with its copies.
void RankIn(const Tally& tally, std::optional<NameId> function,
            FunctionReport::Rank& alone, FunctionReport::Rank& with_copies) {
  const auto entries = [](const Tally::Sums& s) { return s.entries.value(); };
  const Tally::Sums own = function ? tally.Of(*function) : Tally::Sums();
  alone = RankAmong(entries(own), tally.whole(), tally.rows(), entries);
  with_copies =
      RankAmong(own.both(), tally.whole(), tally.rows(), &Tally::Sums::both);
}

}  // namespace

absl::StatusOr<FunctionFacts> FactsOf(const Profile& profile, NameRef function,
                                      const ExplainOptions& options) {
  const SourcePtr source = DataOf(profile).functions;
  Tally totals(*source, Tally::Measure::kTotal, Tally::Copies::kSampled);
  OwnTally own(*source, Tally::Measure::kOwnLines, Tally::Copies::kSampled);
  FunctionCollector found(*source, function);
  RETURN_IF_ERROR(Collect(*source, {options.threads}, totals, own, found));
  ASSIGN_OR_RETURN(
      const Summary summary,
      profile.GetSummary({.contextless = options.thresholds.contextless,
                          .threads = options.threads}));

  FunctionFacts facts{.lines = RowsOf(found.Lines())};
  for (size_t relation = 0; relation < kRelations; ++relation)
    facts.calls[relation] = found.Calls(relation);
  FunctionReport& report = facts.report;
  if (profile.flags().probe_based) report.unit = OffsetUnit::kProbe;
  const std::optional<NameId> name = source->names().Find(function);
  RankIn(totals, name, report.total, report.total_with_inlined);
  RankIn(own, name, report.own, report.own_with_inlined);
  report.verdict = StartVerdict(summary, options.thresholds);
  if (const NameTable* const symbols = SymbolsOf(profile))
    report.verdict.in_symbol_list = symbols->Find(function).has_value();
  found.Decide(report.verdict);
  return facts;
}

absl::StatusOr<Totals> TotalsOf(const Profile& profile,
                                std::span<const OwnedName> functions,
                                int threads) {
  const SourcePtr source = DataOf(profile).functions;
  Tally tally(*source, Tally::Measure::kTotal, Tally::Copies::kSampled);
  RETURN_IF_ERROR(Collect(*source, {threads}, tally));
  Totals totals;
  for (const OwnedName& name : functions) {
    const std::optional<NameId> id = source->names().Find(name.Ref());
    totals.push_back(Unranked(id ? tally.Of(*id).both() : 0, tally.whole()));
  }
  return totals;
}

absl::StatusOr<SampledLines> LinesOf(const Profile& profile, NameRef function,
                                     int threads) {
  const SourcePtr source = DataOf(profile).functions;
  FunctionCollector found(*source, function);
  Tally all(*source, Tally::Measure::kOwnLines, Tally::Copies::kNone);
  RETURN_IF_ERROR(Collect(*source, {threads}, found, all));
  return SampledLines{found.Lines(), all.whole()};
}

}  // namespace slimprof::internal::analysis
