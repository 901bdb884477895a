// Internal: no part of the API, and free to change.
//
// The one implementation of the editable backends.
#ifndef SLIMPROF_INTERNAL_MAP_STORE_H_
#define SLIMPROF_INTERNAL_MAP_STORE_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "slimprof/internal/map_node.h"

namespace slimprof::internal {

// `Map` is a user's, of function numbers.
template <typename Map>
class FunctionMap final : public FunctionIndex {
 public:
  std::optional<uint32_t> Find(uint32_t id) const override {
    const uint32_t* function = map_.Find(id);
    if (function == nullptr) return std::nullopt;
    return *function;
  }
  void Set(uint32_t id, uint32_t function) override { map_[id] = function; }
  void Erase(uint32_t id) override { map_.Erase(id); }
  void Reserve(size_t size) override { ReserveIn(map_, size); }
  void CountMemory(UsageCounter& counter) const override {
    CountMap(map_, kFunctionsRole, counter);
  }

 private:
  ById<Map> map_ = ById<Map>();
};

template <>
class FunctionMap<BuiltIn> {};

template <typename Containers>
class MapStore final : public NodeStore {
 public:
  FunctionIndex* function_index() override {
    if constexpr (std::is_empty_v<Functions>) {
      return nullptr;
    } else {
      return &functions_;
    }
  }

  std::optional<uint64_t> SamplesAt(const void* node,
                                    LineLocation where) const override {
    const auto* samples = Of(node).records.Find(Ordinal(where));
    if (samples == nullptr) return std::nullopt;
    return samples->count;
  }

  const void* FindInlinee(const void* node, LineLocation where,
                          NameRef callee) const override {
    const Group* group = Of(node).inlinees.Find(Ordinal(where));
    if (group == nullptr) return nullptr;
    if (const NodeInfo* only = group->only(); only && callee.has_text()) {
      return names().IsNamed(only->name, callee) ? only : nullptr;
    }
    const std::optional<NameId> name = names().IdOf(callee);
    return name ? static_cast<const NodeInfo*>(group->Find(*name)) : nullptr;
  }

  std::optional<Record> FirstRecord(const void* node) const override {
    const std::optional<LineLocation> where = FirstKey(Of(node).records);
    if (!where) return std::nullopt;
    // A faulty map must get as far as the conformance check's verdict.
    return Record{*where, SamplesAt(node, *where).value_or(0)};
  }

  std::optional<LineLocation> FirstCallSite(const void* node) const override {
    return FirstKey(Of(node).inlinees);
  }

  void VisitRecords(const void* node,
                    FunctionSamples::RecordVisitor visit) const override {
    VisitInOrder(Of(node).records, nullptr,
                 [&](LineLocation where, const auto& samples) {
                   visit(where, samples.count);
                 });
  }

  void VisitCounts(const void* node, CountKind kind, const LineLocation* only,
                   FunctionSamples::NamedCountVisitor visit) const override {
    CountsInOrder(Of(node), kind, only, [&](const NamedCount& entry) {
      visit(entry.where, NameFor(entry.name), entry.count);
    });
  }

  void VisitInlinees(const void* node, const LineLocation* only,
                     FunctionSamples::InlineeVisitor visit) const override {
    InlineesInOrder(Of(node), only,
                    [&](LineLocation where, const NodeInfo* at) {
                      visit(where, FunctionSamples(this, at));
                    });
  }

  uint64_t& RecordAt(NodeInfo& node, LineLocation where) override {
    return Of(node).records[Ordinal(where)].count;
  }

  uint64_t& CountAt(NodeInfo& node, CountKind kind, LineLocation where,
                    NameId name) override {
    return Of(node).EditCounts(kind, where, [&](auto& counts) -> uint64_t& {
      return counts.At(name);
    });
  }

  NodeInfo& InlineeAt(NodeInfo& node, LineLocation where,
                      NameId name) override {
    Group& group = Of(node).inlinees[Ordinal(where)];
    if (Held* inlinee = group.Find(name)) return *inlinee;
    return group.Insert(NewNode(name));
  }

  bool EraseRecord(NodeInfo& node, LineLocation where) override {
    if (Of(node).rare != nullptr) Of(node).rare->targets.Erase(Ordinal(where));
    return Of(node).records.Erase(Ordinal(where));
  }

  bool EraseCount(NodeInfo& node, CountKind kind, LineLocation where,
                  NameId name) override {
    bool has_list = false;
    Of(node).VisitCounts(kind, &where, [&](auto, auto&) { has_list = true; });
    return has_list && Of(node).EditCounts(kind, where, [&](auto& counts) {
      return counts.Erase(name);
    });
  }

  bool EraseInlinee(NodeInfo& node, LineLocation where, NameId name) override {
    auto& inlinees = Of(node).inlinees;
    if (inlinees.Find(Ordinal(where)) == nullptr) return false;
    Group& group = inlinees[Ordinal(where)];
    const bool erased = group.Erase(name);
    if (group.size() == 0) inlinees.Erase(Ordinal(where));
    return erased;
  }

 private:
  using Held = MapNode<Containers>;
  using Group = Held::Group;
  using Functions =
      FunctionMap<typename Containers::template Functions<uint32_t>>;

  struct Function : EditableFunction {
    Held node;
  };

  static Held& Of(NodeInfo& node) { return static_cast<Held&>(node); }
  static const Held& Of(const void* node) {
    return static_cast<const Held&>(*static_cast<const NodeInfo*>(node));
  }

  static std::optional<LineLocation> FirstKey(const auto& map) {
    if (map.size() == 0) return std::nullopt;
    return LocationOf(FirstKeyOf(map));
  }

  // Lists are kept by id, since a name moves in name order if it gains text.
  template <typename List, typename NameOf, typename Visit>
  void InNameOrder(const List& list, NameOf name_of, Visit visit) const {
    if (list.size() <= 1) {
      list.ForEach(visit);
      return;
    }
    using Entry = List::Entry;
    std::vector<Entry> sorted;
    sorted.reserve(list.size());
    list.ForEach([&](const Entry& entry) { sorted.push_back(entry); });
    std::ranges::sort(sorted, [&](const Entry& a, const Entry& b) {
      return names().Before(name_of(a), name_of(b));
    });
    for (const Entry& entry : sorted) visit(entry);
  }

  template <typename Visit>
  void CountsInOrder(const Held& node, CountKind kind, const LineLocation* only,
                     Visit visit) const {
    node.VisitCounts(kind, only, [&](LineLocation where, const auto& counts) {
      InNameOrder(
          counts, [](const auto& entry) { return entry.first; },
          [&](const auto& entry) {
            visit(NamedCount{where, entry.first, entry.second});
          });
    });
  }

  template <typename Visit>
  void InlineesInOrder(const Held& node, const LineLocation* only,
                       Visit visit) const {
    VisitInOrder(node.inlinees, only,
                 [&](LineLocation where, const Group& group) {
                   InNameOrder(
                       group, [](const Held* inlinee) { return inlinee->name; },
                       [&](const Held* inlinee) { visit(where, inlinee); });
                 });
  }

  // The next four allocate for one purpose each. They are not inlined, so that
  // a heap profile tells them apart.
  [[gnu::noinline]] static std::unique_ptr<Held> NewNode(NameId name) {
    auto node = std::make_unique<Held>();
    node->name = name;
    return node;
  }

  [[gnu::noinline]] static void AddRecords(std::span<const Record> records,
                                           Held& held) {
    ReserveIn(held.records, records.size());
    for (const Record& record : records)
      held.records[Ordinal(record.where)].count = record.count;
  }

  [[gnu::noinline]] static void AddCounts(std::span<const NamedCount> counts,
                                          CountKind kind, Held& held) {
    for (size_t begin = 0, end = 0; begin < counts.size(); begin = end) {
      while (end < counts.size() && counts[end].where == counts[begin].where)
        ++end;
      held.EditCounts(kind, counts[begin].where,
                      [&](auto& list) __attribute__((always_inline)) {
                        list.Fill(counts.subspan(begin, end - begin));
                      });
    }
  }

  // Each inlinee of a tree's node, and the empty node that it goes into.
  using Pending = absl::InlinedVector<std::pair<const Node*, Held*>, 8>;

  [[gnu::noinline]] static void IndexInlinees(const Node& node, Held& held,
                                              Pending& inlinees) {
    size_t locations = 0;
    for (const Node& inlinee : Inlinees(node)) {
      if (inlinees.empty() ||
          inlinees.back().first->call_site != inlinee.call_site)
        ++locations;
      inlinees.emplace_back(&inlinee, nullptr);
    }
    // By id within a location, so that each insertion appends.
    if (locations < inlinees.size()) {
      std::ranges::sort(inlinees, {}, [](const auto& inlinee) {
        return std::pair(Ordinal(inlinee.first->call_site),
                         inlinee.first->name);
      });
    }
    ReserveIn(held.inlinees, locations);
    for (auto at = inlinees.begin(), end = inlinees.end(); at != end; ++at) {
      const LineLocation where = at->first->call_site;
      Group& group = held.inlinees[Ordinal(where)];
      if constexpr (requires { group.Reserve(0); }) {
        const auto is_elsewhere = [where](const auto& inlinee) {
          return inlinee.first->call_site != where;
        };
        if (group.size() == 0)
          group.Reserve(std::find_if(at, end, is_elsewhere) - at);
      }
      at->second = &group.Insert(NewNode(at->first->name));
    }
  }

  static void Import(const FunctionTree& tree, const Node& node, Held& held) {
    static_cast<NodeInfo&>(held) = {node.name, node.attributes, node.total,
                                    node.checksum};
    if (!node.records.empty()) AddRecords(tree.RecordsOf(node), held);
    if (!node.targets.empty())
      AddCounts(tree.TargetsOf(node), CountKind::kCallTarget, held);
    if (!node.vtables.empty())
      AddCounts(tree.VtablesOf(node), CountKind::kVtable, held);
    if (node.size == 1) return;
    Pending inlinees;
    IndexInlinees(node, held, inlinees);
    for (const auto& [from, to] : inlinees) Import(tree, *from, *to);
  }

  std::unique_ptr<EditableFunction> MakeFunction(
      const FunctionTree& tree) const override {
    auto function = std::make_unique<Function>();
    function->root = &function->node;
    Import(tree, tree.root(), function->node);
    return function;
  }

  void Export(const NodeInfo& info, LineLocation call_site,
              FunctionTree& tree) const override {
    const Held& held = Of(&info);
    const auto export_counts = [&](CountKind kind,
                                   std::vector<NamedCount>& out) {
      const size_t first = out.size();
      CountsInOrder(held, kind, nullptr,
                    [&](const NamedCount& entry) { out.push_back(entry); });
      return RangeFrom(first, out);
    };
    const size_t first_record = tree.records.size();
    VisitInOrder(held.records, nullptr,
                 [&](LineLocation where, const auto& at) {
                   tree.records.push_back({where, at.count});
                 });
    const size_t index = tree.nodes.size();
    tree.nodes.push_back(
        {.call_site = call_site,
         .name = held.name,
         .total = held.total,
         .checksum = held.checksum,
         .attributes = held.attributes,
         .records = RangeFrom(first_record, tree.records),
         .targets = export_counts(CountKind::kCallTarget, tree.targets),
         .vtables = export_counts(CountKind::kVtable, tree.vtables)});
    InlineesInOrder(held, nullptr,
                    [&](LineLocation where, const Held* inlinee) {
                      Export(*inlinee, where, tree);
                    });
    tree.nodes[index].size = static_cast<uint32_t>(tree.nodes.size() - index);
  }

  void CountMemory(const EditableFunction& function,
                   UsageCounter& counter) const override {
    counter.Add(kNodesRole, sizeof(Function), sizeof(Function));
    Of(function.root).CountMemory(counter);
  }

  [[no_unique_address]] Functions functions_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_INTERNAL_MAP_STORE_H_
