#include "storage/tree/node_format.h"

#include <vector>

namespace slimprof::internal {
namespace {

Range UnpackCounts(EntryCursor& entry, std::vector<NamedCount>& counts) {
  const size_t first = counts.size();
  while (entry.Next()) {
    counts.push_back({entry.where(), entry.name(), entry.value()});
  }
  return RangeFrom(first, counts);
}

void UnpackNode(const uint8_t* start, LineLocation call_site,
                unsigned name_bits, FunctionTree& tree) {
  const PackedNode packed(start, name_bits);
  const size_t index = tree.nodes.size();
  tree.nodes.emplace_back();
  EntryCursor inlinee = packed.Inlinees();
  while (inlinee.Next()) {
    UnpackNode(packed.Inlinee(inlinee), inlinee.where(), name_bits, tree);
  }
  Node& node = tree.nodes[index];
  node.call_site = call_site;
  node.name = packed.name;
  node.size = static_cast<uint32_t>(tree.nodes.size() - index);
  node.total = packed.total;
  node.checksum = packed.checksum;
  node.attributes = packed.attributes;

  const size_t first = tree.records.size();
  EntryCursor record = packed.Records(inlinee);
  while (record.Next())
    tree.records.emplace_back(record.where(), record.value());
  node.records = RangeFrom(first, tree.records);
  if (packed.target_count + packed.vtable_count == 0) return;
  EntryCursor target = packed.Targets(record);
  node.targets = UnpackCounts(target, tree.targets);
  EntryCursor vtable = packed.Vtables(target);
  node.vtables = UnpackCounts(vtable, tree.vtables);
}

}  // namespace

void PackedFunction::Unpack(unsigned name_bits, FunctionTree& tree) const {
  tree.Clear();
  tree.head = head;
  UnpackNode(root, {}, name_bits, tree);
}

}  // namespace slimprof::internal
