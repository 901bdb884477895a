#include "ops/tally.h"

namespace slimprof::internal {

NameMap UniteIds(const NameTable& names) {
  NameMap united;
  if (names.ordered()) return united;
  united.ids.reserve(names.size());
  for (const auto [id, name] : NameReader(names))
    united.ids.push_back(names.Find(name).value_or(id));
  return united;
}

FrameFilter::FrameFilter(const StackFilter& filter, const NameTable& names)
    : initial_(filter.focus ? kNothing : kKeep),
      by_name_(filter.focus || filter.ignore ? names.size() : 0) {
  for (size_t id = 0; id < by_name_.size(); ++id) {
    const Name name(&names, ToNameId(id));
    if (filter.focus && filter.focus(name)) by_name_[id] = kKeep;
    if (filter.ignore && filter.ignore(name)) by_name_[id] = kDrop;
  }
}

Tally::Tally(const FunctionSource& source, Measure measure, Copies copies,
             const FrameFilter* filter)
    : source_(&source),
      measure_(measure),
      copies_(copies),
      filter_(filter == nullptr || filter->KeepsAll() ? nullptr : filter),
      united_(std::make_shared<NameMap>(
          copies != Copies::kNone ? UniteIds(source.names()) : NameMap())),
      enclosing_(source.names().size()),
      row_numbers_(source.names().size()) {
  if (copies != Copies::kOfEntries) return;
  for (size_t i = 0; i < source.size(); ++i)
    RowOf((*united_)(source.key(i).name));
}

void Tally::Add(size_t function, const FunctionTree& tree) {
  FrameFilter::Effect effect = FrameFilter::kKeep;
  if (filter_ != nullptr) {
    effect = filter_->initial();
    source_->GetFrames(function, frames_);
    for (const ContextFrame& frame : frames_)
      effect = filter_->Through(effect, frame.name);
  }
  const Node& root = tree.root();
  if (measure_ == Measure::kTotal) whole_ += root.total;
  if (measure_ == Measure::kTotal && copies_ == Copies::kNone &&
      filter_ == nullptr)
    return RowOf(root.name).entries.Add(root.total);
  AddNode(tree, root, effect);
}

void Tally::Add(const Tally& other) {
  for (const Sums& more : other.rows_) {
    Sums& sums = RowOf(more.name);
    sums.entries.Add(more.entries.value());
    sums.copies.Add(more.copies.value());
  }
  whole_ += other.whole_;
}

Tally::Sums& Tally::RowOf(NameId name) {
  uint32_t& number = row_numbers_[Index(name)];
  if (number == 0) {
    rows_.push_back({name});
    number = static_cast<uint32_t>(rows_.size());
  }
  return rows_[number - 1];
}

Tally::Sums Tally::Of(NameId name) const {
  const uint32_t number = row_numbers_[Index((*united_)(name))];
  return number == 0 ? Sums{name} : rows_[number - 1];
}

WideSum Tally::AddNode(const FunctionTree& tree, const Node& node,
                       FrameFilter::Effect effect) {
  const NameId name = (*united_)(node.name);
  if (filter_ != nullptr) effect = filter_->Through(effect, node.name);
  const bool recursive = enclosing_[Index(name)];
  WideSum inlined = 0;
  WideSum inlined_totals = 0;
  if (node.size > 1) {
    enclosing_[Index(name)] = true;
    for (const Node& inlinee : Inlinees(node)) {
      if (IsDuplicate(inlinee)) continue;
      inlined += AddNode(tree, inlinee, effect);
      inlined_totals += inlinee.total;
    }
    enclosing_[Index(name)] = recursive;
  }

  const bool kept = effect == FrameFilter::kKeep;
  WideSum samples = 0;
  if (measure_ == Measure::kTotal) {
    samples = kept ? node.total -
                         std::min<WideSum>(node.total, inlined_totals - inlined)
                   : std::min<WideSum>(node.total, inlined);
  } else {
    const WideSum own = OwnSamples(tree, node);
    whole_ += own;
    samples = (kept ? own : 0) + (measure_ == Measure::kAllLines ? inlined : 0);
  }
  if (samples == 0 && (!kept || copies_ == Copies::kSampled)) return 0;
  if (copies_ == Copies::kOfEntries && row_numbers_[Index(name)] == 0)
    return samples;
  if (&node == &tree.root()) {
    RowOf(name).entries.Add(samples);
  } else if (copies_ != Copies::kNone &&
             (measure_ == Measure::kOwnLines || !recursive)) {
    RowOf(name).copies.Add(samples);
  }
  return samples;
}

}  // namespace slimprof::internal
