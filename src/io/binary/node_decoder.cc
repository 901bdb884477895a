#include "io/binary/node_decoder.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/strings.h"
#include "io/binary/layout.h"

namespace slimprof::internal {
namespace {

// The fewest bytes that one of each takes.
constexpr size_t kRecordBytes = 4;
constexpr size_t kInlineeBytes = 6;
constexpr size_t kCountBytes = 2;
constexpr size_t kSiteBytes = 3;

// Every entry takes at least two bytes.
constexpr size_t kMaxFunctionBytes = 2 * kMaxTreeEntries;

[[gnu::always_inline]] inline LineLocation ReadLocation(Cursor& cursor) {
  const auto line =
      static_cast<uint32_t>(cursor.Uleb("a line offset", kMaxLineOffset));
  return {line, cursor.Uleb32("a discriminator")};
}

void FailTooDeep(Cursor& cursor) {
  cursor.Fail(
      cursor.position(),
      absl::StrCat("inlining is deeper than the limit of ", kMaxInlineDepth));
}

void FailTooLarge(Cursor& cursor, size_t start) {
  cursor.Fail(start, "the function is larger than the limit of 2 GiB");
}

class NodeDecoder {
 public:
  NodeDecoder(Cursor& cursor, const NameTable& names, bool has_vtables,
              FunctionTree& tree)
      : cursor_(cursor),
        names_(names),
        name_count_(names.size()),
        ordered_(names.ordered()),
        has_vtables_(has_vtables),
        tree_(tree) {}

  void Decode(LineLocation call_site, NameId name, size_t depth) {
    const size_t index = tree_.nodes.size();
    Node& node = tree_.nodes.emplace_back();
    node.call_site = call_site;
    node.name = name;
    node.total = cursor_.Uleb("a total");
    DecodeRecords(node);

    size_t left = cursor_.UlebCount("the number of inlinees", kInlineeBytes);
    if (left > 0 && depth == kMaxInlineDepth) FailTooDeep(cursor_);
    LineLocation last_site;
    for (NameId last = kNoName; left > 0; --left) {
      const LineLocation site = ReadLocation(cursor_);
      const NameId callee =
          ToNameId(cursor_.UlebIndex("an inlinee's name", name_count_));
      if (!cursor_.ok()) return;
      if (last != kNoName && Ordinal(site) <= Ordinal(last_site)) [[unlikely]] {
        canonical_ = canonical_ && site == last_site && Before(last, callee);
      }
      last_site = site;
      last = callee;
      Decode(site, callee, depth + 1);
    }
    tree_.nodes[index].size = static_cast<uint32_t>(tree_.nodes.size() - index);
    if (has_vtables_) DecodeVtables(tree_.nodes[index]);
  }

  bool canonical() const { return canonical_; }

 private:
  bool Before(NameId a, NameId b) const {
    return ordered_ ? a < b : names_.Compare(a, b) < 0;
  }

  [[gnu::always_inline]] void DecodeRecords(Node& node) {
    const size_t first = tree_.records.size();
    const size_t first_target = tree_.targets.size();
    uint64_t least = 0;
    for (size_t left = cursor_.UlebCount("the number of records", kRecordBytes);
         left > 0 && cursor_.ok(); --left) {
      const LineLocation where = ReadLocation(cursor_);
      tree_.records.emplace_back(where, cursor_.Uleb("a sample count"));
      canonical_ &= Ordinal(where) >= least;
      least = Ordinal(where) + 1;
      const size_t targets =
          cursor_.UlebCount("the number of call targets", kCountBytes);
      if (targets > 0) DecodeCounts(targets, where, tree_.targets);
    }
    node.records = RangeFrom(first, tree_.records);
    node.targets = RangeFrom(first_target, tree_.targets);
  }

  // Files list call targets by count.
  void DecodeCounts(size_t count, LineLocation where,
                    std::vector<NamedCount>& out) {
    for (size_t i = 0; i < count && cursor_.ok(); ++i) {
      const NameId name =
          ToNameId(cursor_.UlebIndex("a target's name", name_count_));
      out.push_back({where, name, cursor_.Uleb("a target's count")});
    }
    if (count < 2 || !cursor_.ok()) return;
    const std::span<NamedCount> added = std::span(out).last(count);
    const auto before = [this](NameId a, NameId b) { return Before(a, b); };
    std::ranges::sort(added, before, &NamedCount::name);
    for (size_t i = 1; i < count; ++i) {
      canonical_ = canonical_ && Before(added[i - 1].name, added[i].name);
    }
  }

  void DecodeVtables(Node& node) {
    const size_t first = tree_.vtables.size();
    uint64_t least = 0;
    for (size_t left =
             cursor_.UlebCount("the number of vtable sites", kSiteBytes);
         left > 0 && cursor_.ok(); --left) {
      const LineLocation where = ReadLocation(cursor_);
      canonical_ &= Ordinal(where) >= least;
      least = Ordinal(where) + 1;
      DecodeCounts(cursor_.UlebCount("the number of vtables", kCountBytes),
                   where, tree_.vtables);
    }
    node.vtables = RangeFrom(first, tree_.vtables);
  }

  Cursor& cursor_;
  const NameTable& names_;
  size_t name_count_;
  bool ordered_;
  bool has_vtables_;
  FunctionTree& tree_;
  bool canonical_ = true;
};

// Finds the end of one function. It stops at the first list whose length shows
// that the function is too large.
class NodeSkipper {
 public:
  NodeSkipper(Cursor& cursor, bool has_vtables)
      : cursor_(cursor), start_(cursor.position()), has_vtables_(has_vtables) {}

  void Skip(size_t depth) {
    cursor_.Uleb("a total");
    SkipCountedGroups(3);
    size_t left = Count("the number of inlinees", kInlineeBytes);
    if (left > 0 && depth == kMaxInlineDepth) FailTooDeep(cursor_);
    for (; left > 0 && cursor_.ok(); --left) {
      for (size_t i = 0; i < 3; ++i) cursor_.Uleb("an inlinee");
      Skip(depth + 1);
    }
    if (has_vtables_) SkipCountedGroups(2);
  }

 private:
  size_t Count(const char* what, size_t min_bytes) {
    const size_t count = cursor_.UlebCount(what, min_bytes);
    if (cursor_.position() - start_ + (count * min_bytes) > kMaxFunctionBytes) {
      FailTooLarge(cursor_, start_);
    }
    return count;
  }

  // Skips a list of groups: `fields` numbers, then names with counts.
  void SkipCountedGroups(size_t fields) {
    for (size_t left = Count("the number of records", fields + 1);
         left > 0 && cursor_.ok(); --left) {
      for (size_t i = 0; i < fields; ++i) cursor_.Uleb("a record");
      const size_t counts = Count("the number of targets", kCountBytes);
      for (size_t i = 0; i < 2 * counts && cursor_.ok(); ++i) {
        cursor_.Uleb("a target");
      }
    }
  }

  Cursor& cursor_;
  size_t start_;
  bool has_vtables_;
};

// The size of a valid tree without vtable counts, or 0 to leave it to
// NodeSkipper. Only the lengths of lists are decoded, and inlinees need no
// stack.
size_t QuickTreeSize(std::string_view bytes) {
  constexpr size_t kReadAhead = 8 * sizeof(uint64_t);
  if (bytes.size() < kReadAhead) return 0;
  const auto* const begin = reinterpret_cast<const uint8_t*>(bytes.data());
  const uint8_t* const limit = begin + bytes.size() - kReadAhead;
  const uint8_t* at = begin;
  bool too_long = false;
  const auto number = [&] {
    const auto word = Load<uint64_t>(at);
    too_long |= (~word & kUlebFlags) == 0;
    return (word & 0x80U) == 0 ? *at++ : TakeWordUleb(word, at);
  };
  const auto skip_three = [&] {
    uint64_t stops = ~Load<uint64_t>(at) & kUlebFlags;
    stops &= stops - 1;
    stops &= stops - 1;
    at += (std::countr_zero(stops) + 1) / 8 * (stops != 0 ? 1 : 0);
    for (int i = 0; i < 3 && stops == 0; ++i) number();
  };
  for (uint64_t nodes = 1; at < limit && nodes < bytes.size() && !too_long;
       skip_three()) {
    const auto total = Load<uint64_t>(at);
    too_long |= (~total & kUlebFlags) == 0;
    TakeWordUleb(total, at);
    for (uint64_t records = number(); records > 0 && at < limit; --records) {
      skip_three();
      for (uint64_t fields = 2 * number(); fields > 0 && at < limit; --fields)
        number();
    }
    if (at >= limit) break;
    nodes += number() - 1;
    if (nodes == 0) return too_long ? 0 : at - begin;
  }
  return 0;
}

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
    if (depth == kMaxInlineDepth) FailTooDeep(cursor_);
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
      return inlinee->call_site != site ? inlinee->call_site <=> site
                                        : names_.Compare(inlinee->name, name);
    };
    const auto found =
        std::partition_point(inlinees_.begin() + first, inlinees_.end(),
                             [&](const Node* at) { return compare(at) < 0; });
    if (found != inlinees_.end() && compare(*found) == 0) return *found;
    cursor_.Fail(start, absl::StrCat("metadata for the inlinee ",
                                     Quote(names_.ToString(name)),
                                     ", which the function does not have"));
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
    cursor.Fail(start, absl::StrCat("unsupported format version ", version,
                                    version == kLastBinaryVersion + 1
                                        ? " (composite profiles, after LLVM 22)"
                                        : "",
                                    "; versions ", kBinaryVersion, " and ",
                                    kLastBinaryVersion, " can be read"));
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

bool DecodeNodes(Cursor& cursor, const NameTable& names, bool has_vtables,
                 NameId root_name, FunctionTree& tree) {
  if (cursor.left() > kMaxFunctionBytes)
    FailTooLarge(cursor, cursor.position());
  NodeDecoder decoder(cursor, names, has_vtables, tree);
  decoder.Decode({}, root_name, 0);
  return decoder.canonical();
}

void SkipNodes(Cursor& cursor, bool has_vtables) {
  // The quick way knows no limit, so it is shown only the first bytes.
  constexpr size_t kQuickBytes = size_t{16} << 20U;
  const size_t size =
      has_vtables ? 0 : QuickTreeSize(cursor.rest().substr(0, kQuickBytes));
  if (size == 0) return NodeSkipper(cursor, has_vtables).Skip(0);
  cursor.Take(size, "a function");
}

void ReadMetadata(Cursor& cursor, const NameTable& names, MetadataLayout layout,
                  FunctionTree* tree) {
  MetadataReader(cursor, names, layout)
      .Read(tree == nullptr ? nullptr : tree->nodes.data(), 0);
}

}  // namespace slimprof::internal
