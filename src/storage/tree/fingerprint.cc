#include "storage/tree/fingerprint.h"

namespace slimprof::internal {

std::vector<uint64_t> BodyWords(const FunctionTree& tree) {
  std::vector<uint64_t> words;
  words.reserve((7 * tree.nodes.size()) + (3 * tree.EntryCount()));
  for (const Node& node : tree.nodes) {
    if (&node != &tree.root()) {
      words.insert(words.end(),
                   {Ordinal(node.call_site), Index(node.name), node.total});
    }
    words.insert(words.end(), {node.size, node.checksum, node.attributes,
                               node.records.size()});
    for (const Record& record : tree.RecordsOf(node)) {
      words.insert(words.end(), {Ordinal(record.where), record.count});
    }
    for (const auto counts : {tree.TargetsOf(node), tree.VtablesOf(node)}) {
      words.push_back(counts.size());
      for (const NamedCount& count : counts) {
        words.insert(words.end(),
                     {Ordinal(count.where), Index(count.name), count.count});
      }
    }
  }
  return words;
}

bool SameTree(const FunctionTree& a, const FunctionTree& b) {
  return a.head == b.head && a.root().total == b.root().total &&
         BodyWords(a) == BodyWords(b);
}

}  // namespace slimprof::internal
