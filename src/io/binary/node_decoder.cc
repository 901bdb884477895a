#include "io/binary/node_decoder.h"

#include <algorithm>
#include <vector>

#include "base/strings.h"
#include "io/binary/layout.h"
#include "io/binary/node_parser.h"

namespace slimprof::internal {
namespace {

[[gnu::always_inline]] inline LineLocation ReadLocation(Cursor& cursor) {
  const auto line =
      static_cast<uint32_t>(cursor.Uleb("a line offset", kMaxLineOffset));
  return {line, cursor.Uleb32("a discriminator")};
}

struct ForgetfulSink {
  static constexpr bool kNeedsOrder = false;

  static Position Recall(Position /*start*/, Position /*end*/,
                         LineLocation /*call_site*/, size_t /*depth*/) {
    return nullptr;
  }
};

// A node's handle is its index.
struct TreeSink : ForgetfulSink {
  static constexpr bool kReadsValues = true;

  size_t Open(LineLocation call_site, NameId name, uint64_t total) {
    Node& node = tree.nodes.emplace_back();
    node.call_site = call_site;
    node.name = name;
    node.total = total;
    return tree.nodes.size() - 1;
  }
  auto AddRecords(size_t node, size_t count) {
    const auto first = static_cast<uint32_t>(tree.records.size());
    tree.nodes[node].records = {first, first + static_cast<uint32_t>(count)};
    return [&records = tree.records](Record record) {
      records.emplace_back(record.where, record.count);
    };
  }
  std::span<NamedCount> AddTargets(size_t node, size_t count) {
    return Extend(tree.targets, tree.nodes[node].targets, count);
  }
  std::span<NamedCount> AddVtables(size_t node, size_t count) {
    return Extend(tree.vtables, tree.nodes[node].vtables, count);
  }
  void Close(size_t node, Position /*start*/, Position /*end*/) {
    tree.nodes[node].size = static_cast<uint32_t>(tree.nodes.size() - node);
  }

  static std::span<NamedCount> Extend(std::vector<NamedCount>& array,
                                      Range& range, size_t count) {
    const size_t begin = range.empty() ? array.size() : range.begin;
    // Unlike resize(), this doubles the capacity of a tree that is reused.
    for (size_t i = 0; i < count; ++i) array.emplace_back();
    range = RangeFrom(begin, array);
    return std::span(array).last(count);
  }

  FunctionTree& tree;
};

// Keeps nothing but the number of entries.
template <bool kValues>
struct EmptySink : ForgetfulSink {
  static constexpr bool kReadsValues = kValues;

  size_t Open(LineLocation /*call_site*/, NameId /*name*/, uint64_t /*total*/) {
    return entries++;
  }
  auto AddRecords(size_t /*node*/, size_t count) {
    entries += count;
    return [](Record) {};
  }
  std::span<NamedCount> AddTargets(size_t /*node*/, size_t count) {
    entries += count;
    scratch->resize(count);
    return *scratch;
  }
  std::span<NamedCount> AddVtables(size_t node, size_t count) {
    return AddTargets(node, count);
  }
  static void Close(size_t /*node*/, Position /*start*/, Position /*end*/) {}

  std::vector<NamedCount>* scratch = nullptr;  // Needed for values.
  size_t entries = 0;
};

class MetadataReader {
 public:
  MetadataReader(Cursor& cursor, const NameTable& names, MetadataLayout layout)
      : cursor_(cursor), names_(names), layout_(layout) {}

  void Read(Node* node, size_t depth) {
    const uint64_t checksum =
        layout_.checksums ? cursor_.Uleb("a checksum") : 0;
    const uint32_t attributes =
        layout_.attributes ? cursor_.Uleb32("attributes") : 0;
    if (node != nullptr) {
      node->checksum = checksum;
      node->attributes = attributes;
    }
    if (!layout_.inlinees) return;
    size_t left = cursor_.UlebCount("the number of inlinees", 4);
    if (left == 0) return;
    if (depth == kMaxInlineDepth)
      cursor_.Fail(cursor_.position(), TooDeepMessage());
    const size_t first = inlinees_.size();
    if (node != nullptr) {
      for (Node* in = node + 1; in != node + node->size; in += in->size) {
        inlinees_.push_back(in);
      }
    }
    for (; left > 0 && cursor_.ok(); --left)
      Read(ReadKey(node, first), depth + 1);
    inlinees_.resize(first);
  }

 private:
  // The inlinee of `node` that the next entry describes.
  Node* ReadKey(const Node* node, size_t first) {
    const size_t start = cursor_.position();
    const LineLocation site = ReadLocation(cursor_);
    const NameId name =
        ToNameId(cursor_.UlebIndex("an inlinee's name", names_.size()));
    if (node == nullptr || !cursor_.ok()) return nullptr;
    const auto compare = [&](const Node* inlinee) {
      return SiteOrder(&names_).Compare(inlinee->call_site, inlinee->name, site,
                                        name);
    };
    const auto found =
        std::partition_point(inlinees_.begin() + first, inlinees_.end(),
                             [&](const Node* at) { return compare(at) < 0; });
    if (found != inlinees_.end() && compare(*found) == 0) return *found;
    cursor_.Fail(start, "metadata for the inlinee ",
                 Quote(names_.ToString(name)),
                 ", which the function does not have");
    return nullptr;
  }

  Cursor& cursor_;
  const NameTable& names_;
  MetadataLayout layout_;
  std::vector<Node*> inlinees_;  // A stack: one group for each level.
};

}  // namespace

uint32_t ReadVersion(Cursor& cursor) {
  cursor.Take(kRawMagic.size(), "the magic number");
  const size_t start = cursor.position();
  const uint64_t version = cursor.Uleb("the version");
  if (version < kBinaryVersion || version > kLastBinaryVersion) {
    cursor.Fail(start, "unsupported format version ", version, "; versions ",
                kBinaryVersion, " to ", kLastBinaryVersion, " can be read");
  }
  return static_cast<uint32_t>(version);
}

Summary ReadSummary(Cursor& cursor) {
  const char* what = "the summary";
  Summary summary{.total_count = cursor.Uleb(what),
                  .max_count = cursor.Uleb(what),
                  .max_function_count = cursor.Uleb(what),
                  .num_counts = cursor.Uleb(what),
                  .num_functions = cursor.Uleb(what)};
  for (size_t left = cursor.UlebCount("the number of summary rows", 3);
       left > 0 && cursor.ok(); --left) {
    summary.rows.push_back({cursor.Uleb32("a summary cutoff"),
                            cursor.Uleb(what), cursor.Uleb(what)});
  }
  return summary;
}

Blocks ReadBlocks(Cursor& cursor) {
  Blocks blocks;
  const size_t start = cursor.position();
  std::vector<uint64_t> unknown;
  bool repeats = false;
  for (size_t left = cursor.UlebCount("the number of blocks", 2);
       left > 0 && cursor.ok(); --left) {
    const uint64_t type = cursor.Uleb("a block's type");
    const uint64_t size = cursor.Uleb("a block's size");
    const uint8_t* const begin = cursor.next();
    cursor.Take(size, "a block");
    if (type != 0) {
      unknown.push_back(type);
    } else {
      repeats = repeats || blocks.begin != nullptr;
      blocks = {begin, cursor.next()};
    }
  }
  std::ranges::sort(unknown);
  if (repeats || std::ranges::adjacent_find(unknown) != unknown.end())
    cursor.Fail(start, "a node has two blocks of one type");
  blocks.unknown = unknown.size();
  return cursor.ok() ? blocks : Blocks();
}

void FailTooLarge(Cursor& cursor, size_t start) {
  cursor.Fail(start, "the function is larger than the limit of 2 GiB");
}

bool DecodeNodes(Cursor& cursor, const NodeEncoding& encoding, NameId root_name,
                 FunctionTree& tree) {
  TreeSink sink{{}, tree};
  return NodeParser(cursor, encoding, sink).Parse(cursor.next(), root_name);
}

std::optional<size_t> CountNodes(Cursor& cursor, const NodeEncoding& encoding,
                                 NameId root_name,
                                 std::vector<NamedCount>& scratch) {
  EmptySink<true> sink{{}, &scratch};
  const bool canonical =
      NodeParser(cursor, encoding, sink).Parse(cursor.next(), root_name);
  return canonical ? std::optional(sink.entries) : std::nullopt;
}

size_t SkipNodes(Cursor& cursor, const NodeEncoding& encoding) {
  EmptySink<false> sink;
  NodeParser parser(cursor, encoding, sink);
  parser.Parse(cursor.next(), kNoName);
  return parser.unknown_blocks();
}

void ReadMetadata(Cursor& cursor, const NameTable& names, MetadataLayout layout,
                  FunctionTree* tree) {
  MetadataReader(cursor, names, layout)
      .Read(tree == nullptr ? nullptr : tree->nodes.data(), 0);
}

}  // namespace slimprof::internal
