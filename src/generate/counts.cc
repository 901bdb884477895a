#include "generate/counts.h"

#include <utility>

namespace slimprof::internal::generate {

void Counts::Normalise() {
  for (std::vector<Count>* list : {&ranges, &branches, &stack_calls}) {
    std::ranges::sort(*list, {}, [](const Count& entry) {
      return WideSum{Index(entry.key)} << 64U | uint64_t{entry.from} << 32U |
             entry.to;
    });
    size_t kept = 0;
    for (const Count& next : *list) {
      if (kept > 0 && (*list)[kept - 1].place() == next.place()) {
        (*list)[kept - 1].count =
            SaturatingAdd((*list)[kept - 1].count, next.count);
      } else {
        (*list)[kept++] = next;
      }
    }
    list->resize(kept);
  }
}

void Counts::Flatten() {
  for (Count& range : ranges) range.key = kNoContext;
  for (Count& branch : branches) branch.key = kNoContext;
  has_contexts = false;
  Normalise();
}

std::vector<Counts::Block> Counts::ByKey() const {
  // By key: first the size of its subtree, and then the next place within that.
  std::vector<uint32_t> next(keys.size(), 1);
  for (size_t id = keys.size(); id-- > 1;)
    next[Index(keys.vertex(ToContextId(id)).parent)] += next[id];
  std::vector<uint32_t> places(keys.size());
  next[0] = 1;
  for (size_t id = 1; id < keys.size(); ++id) {
    uint32_t& in_parent = next[Index(keys.vertex(ToContextId(id)).parent)];
    places[id] = in_parent;
    in_parent += std::exchange(next[id], places[id] + 1);
  }
  std::vector<Block> blocks(keys.size());
  for (const auto& [list, part] :
       {std::pair(&ranges, &Block::ranges), {&branches, &Block::branches}}) {
    for (const Count& entry : *list) {
      Block& block = blocks[places[Index(entry.key)]];
      block.key = entry.key;
      block.*part = {(block.*part).empty() ? &entry : (block.*part).data(),
                     &entry + 1};
    }
  }
  std::erase_if(blocks, [](const Block& block) {
    return block.ranges.empty() && block.branches.empty();
  });
  return blocks;
}

void FindDisjointRanges(std::span<const Count> ranges,
                        std::vector<DisjointRange>& disjoint) {
  struct Edge {
    Address address;
    bool opens;
    uint64_t count;
  };
  std::vector<Edge> edges;
  edges.reserve(2 * ranges.size());
  for (const Count& range : ranges) {
    edges.push_back({range.from, true, range.count});
    edges.push_back({range.to + 1, false, range.count});
  }
  std::ranges::sort(edges, {}, &Edge::address);
  disjoint.clear();
  size_t open = 0;
  WideSum sum = 0;
  for (size_t i = 0; i + 1 < edges.size(); ++i) {
    open = edges[i].opens ? open + 1 : open - 1;
    sum = edges[i].opens ? sum + edges[i].count : sum - edges[i].count;
    if (open != 0 && edges[i].address != edges[i + 1].address)
      disjoint.push_back(
          {{edges[i].address, edges[i + 1].address}, Saturate(sum)});
  }
}

}  // namespace slimprof::internal::generate
