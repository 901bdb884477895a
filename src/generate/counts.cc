#include "generate/counts.h"

namespace slimprof::internal::generate {

void Counts::Normalise() {
  for (std::vector<Count>* list : {&ranges, &branches}) {
    std::ranges::sort(*list, {}, &Count::place);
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

void FindStretches(std::span<const Count> ranges,
                   std::vector<Stretch>& stretches) {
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
  stretches.clear();
  size_t open = 0;
  WideSum sum = 0;
  for (size_t i = 0; i + 1 < edges.size(); ++i) {
    open = edges[i].opens ? open + 1 : open - 1;
    sum = edges[i].opens ? sum + edges[i].count : sum - edges[i].count;
    if (open != 0 && edges[i].address != edges[i + 1].address)
      stretches.push_back(
          {{edges[i].address, edges[i + 1].address}, Saturate(sum)});
  }
}

}  // namespace slimprof::internal::generate
