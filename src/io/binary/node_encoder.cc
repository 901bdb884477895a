#include "io/binary/node_encoder.h"

#include <span>

#include "base/bytes.h"

namespace slimprof::internal {
namespace {

// No entry of a tree is written as more numbers than this.
constexpr size_t kMaxEntryBytes = 7 * kMaxUlebBytes;

template <typename... Values>
char* Put(char* out, Values... values) {
  ((out = PutUleb(out, values)), ...);
  return out;
}

char* PutCounts(char* out, std::span<const NamedCount> counts,
                const NameNumbering& names) {
  out = Put(out, counts.size());
  for (const NamedCount& entry : counts)
    out = Put(out, names[entry.name], entry.count);
  return out;
}

char* PutVtables(char* out, std::span<const NamedCount> vtables,
                 const NameNumbering& names) {
  size_t sites = 0;
  for (auto rest = vtables; !rest.empty(); ++sites) TakeAt(rest, rest[0].where);
  out = Put(out, sites);
  while (!vtables.empty()) {
    const LineLocation where = vtables[0].where;
    out = PutCounts(Put(out, where.line, where.discriminator),
                    TakeAt(vtables, where), names);
  }
  return out;
}

char* PutNode(char* out, const FunctionTree& tree, const Node& node,
              const NameNumbering& names, bool with_vtables) {
  out = Put(PutWordUleb(out, node.total), node.records.size());
  std::span<const NamedCount> targets = tree.TargetsOf(node);
  for (const auto& [where, count] : tree.RecordsOf(node)) {
    out = PutWordUleb(Put(out, where.line, where.discriminator), count);
    out = targets.empty() ? Put(out, 0U)
                          : PutCounts(out, TakeAt(targets, where), names);
  }
  out = Put(out, Inlinees(node).Count());
  for (const Node& inlinee : Inlinees(node)) {
    out = PutWordUleb(
        Put(out, inlinee.call_site.line, inlinee.call_site.discriminator),
        names[inlinee.name]);
    out = PutNode(out, tree, inlinee, names, with_vtables);
  }
  return with_vtables ? PutVtables(out, tree.VtablesOf(node), names) : out;
}

}  // namespace

void AppendSummary(const Summary& summary, Rope& out) {
  out.AppendUleb(summary.total_count, summary.max_count,
                 summary.max_function_count, summary.num_counts,
                 summary.num_functions, uint64_t{summary.rows.size()});
  for (const Summary::Row& row : summary.rows) {
    out.AppendUleb(row.cutoff, row.min_count, row.num_counts);
  }
}

size_t EncodeFunction(FunctionTree& tree, uint32_t key,
                      const NameNumbering& names, bool with_vtables,
                      ByteBuffer& out) {
  tree.SortTargetsForOutput();
  const size_t before = out.size();
  char* next =
      Put(out.Reserve(tree.EntryCount() * kMaxEntryBytes), tree.head, key);
  out.Commit(PutNode(next, tree, tree.root(), names, with_vtables));
  return out.size() - before;
}

void EncodeMetadata(const FunctionTree& tree, uint32_t key,
                    const NameNumbering& names, MetadataLayout layout,
                    ByteBuffer& out) {
  char* next = Put(out.Reserve(tree.nodes.size() * kMaxEntryBytes), key);
  for (const Node& node : tree.nodes) {
    if (&node != &tree.root()) {
      next = Put(next, node.call_site.line, node.call_site.discriminator,
                 names[node.name]);
    }
    if (layout.checksums) next = Put(next, node.checksum);
    if (layout.attributes) next = Put(next, node.attributes);
    if (!layout.inlinees) break;
    next = Put(next, Inlinees(node).Count());
  }
  out.Commit(next);
}

}  // namespace slimprof::internal
