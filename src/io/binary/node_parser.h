// The one parser of the nodes in LLVM's binary formats. A node is
//
//   total, records, inlinees[, vtable sites]
//   record       line, discriminator, count, call targets
//   inlinee      line, discriminator, name, node
//   vtable site  line, discriminator, vtables
//
// where each list begins with its length, a call target or a vtable is a name
// and a count, and every number is a ULEB128. In a composite profile, the
// total and the records are wrapped in a block: see Blocks.
//
// The parser checks what it reads, and tells a sink, which decides what becomes
// of it: a tree, packed nodes, or nothing. A sink has these members.
//
//   kReadsValues  If false, only the lengths of lists are decoded and checked.
//   kNeedsOrder   If true, parsing stops at the first list that is not sorted.
//   Recall(start, end, call_site, depth)
//                 The end of the subtree at `start`, if it need not be parsed.
//   Open(call_site, name, total)
//                 Begins a node, and returns a handle to it.
//   AddRecords(node, count)          Returns a function that takes each record.
//   AddTargets(node, count), AddVtables(node, count)   Return room for them.
//   Close(node, start, end)          Ends a valid node that had those bytes.
#ifndef SLIMPROF_IO_BINARY_NODE_PARSER_H_
#define SLIMPROF_IO_BINARY_NODE_PARSER_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "file/cursor.h"
#include "io/binary/node_decoder.h"
#include "storage/tree/function_tree.h"

// Without optimisation, inlined code shares no stack slots. The parser
// recurses, and the deepest profile would then overflow the stack.
#ifdef __OPTIMIZE__
#define SLIMPROF_PARSER_INLINE [[gnu::always_inline]]
#else
#define SLIMPROF_PARSER_INLINE
#endif

namespace slimprof::internal {

using Position = const uint8_t*;

// Each step takes the position and returns the next, which keeps it in a
// register. A number that is not plainly valid is read again by the cursor,
// which words the error. After that, every number is 0.
template <typename Sink>
class NodeParser {
 public:
  NodeParser(Cursor& cursor, const NodeEncoding& encoding, Sink& sink)
      : cursor_(cursor),
        sink_(sink),
        name_count_(encoding.names->size()),
        name_map_(encoding.name_map),
        unordered_(name_map_.empty() && !encoding.names->ordered()
                       ? encoding.names
                       : nullptr),
        has_vtables_(encoding.has_vtables),
        composite_(encoding.composite),
        start_(cursor.position()),
        limit_(cursor.next() + std::min(cursor.left(), kMaxFunctionBytes)) {
    const size_t readable = cursor.region().bytes.size() - start_;
    quick_end_ =
        cursor.next() +
        std::min(cursor.left(), readable - std::min<size_t>(readable, 8));
  }

  // Parses the node at the cursor, whose name lay at `key`. Tells whether every
  // list was sorted and free of repeats.
  bool Parse(Position key, NameId name) {
    if (!cursor_.ok()) return in_order_;
    const NameId root = Mapped(Index(name));
    // A composite function holds its head count, so no inlinee can stand for
    // it.
    cursor_.MoveTo(composite_ ? NewNode(key, cursor_.next(), {}, root, 0)
                              : Subtree(key, cursor_.next(), {}, root, 0));
    return in_order_;
  }
  size_t unknown_blocks() const { return unknown_blocks_; }

 private:
  // The fewest bytes that one of each takes.
  static constexpr size_t kRecordBytes = 4;
  static constexpr size_t kInlineeBytes = 5;
  static constexpr size_t kCountBytes = 2;
  static constexpr size_t kSiteBytes = 3;

  bool Going() const {
    return cursor_.ok() && (in_order_ || !Sink::kNeedsOrder);
  }
  NameId Mapped(size_t name) const {
    return name_map_.empty() ? ToNameId(name) : name_map_[name];
  }
  bool Before(NameId a, NameId b) const {
    return unordered_ == nullptr ? a < b : unordered_->Compare(a, b) < 0;
  }

  // The length of a count is hard to predict, so it takes no branch.
  template <bool kUsuallyOneByte>
  SLIMPROF_PARSER_INLINE bool TakeQuickly(Position& at, uint64_t& value) const {
    if (at >= quick_end_) [[unlikely]]
      return false;
    if (kUsuallyOneByte && *at < 0x80) [[likely]] {
      value = *at++;
      return true;
    }
    const auto word = Load<uint64_t>(at);
    value = TakeWordUleb(word, at);
    return (~word & kUlebFlags) != 0 && at <= cursor_.end();
  }
  template <typename Read>
  [[gnu::noinline]] uint64_t ReadWithCursor(Position start, Read read) {
    cursor_.MoveTo(start);
    return read();
  }
  template <bool kUsuallyOneByte, typename IsValid, typename Read>
  SLIMPROF_PARSER_INLINE uint64_t Take(Position& at, IsValid is_valid,
                                       Read read) {
    const Position start = at;
    uint64_t value = 0;
    if (TakeQuickly<kUsuallyOneByte>(at, value) && is_valid(value, at))
        [[likely]]
      return value;
    value = ReadWithCursor(start, read);
    at = cursor_.next();
    return value;
  }

  template <bool kUsuallyOneByte>
  SLIMPROF_PARSER_INLINE uint64_t Number(Position& at, const char* what,
                                         uint64_t max = UINT64_MAX) {
    return Take<kUsuallyOneByte>(
        at, [max](uint64_t value, Position) { return value <= max; },
        [=, this] { return cursor_.Uleb(what, max); });
  }
  SLIMPROF_PARSER_INLINE LineLocation Location(Position& at) {
    const uint64_t line = Number<true>(at, "a line offset", kMaxLineOffset);
    return {
        static_cast<uint32_t>(line),
        static_cast<uint32_t>(Number<true>(at, "a discriminator", UINT32_MAX))};
  }
  // A table is never empty here, since the function itself has a name.
  SLIMPROF_PARSER_INLINE NameId Name(Position& at, const char* what) {
    return Mapped(Take<true>(
        at, [this](uint64_t value, Position) { return value < name_count_; },
        [=, this] { return cursor_.UlebIndex(what, name_count_); }));
  }
  // The length of a list, which must fit in the bytes that are left.
  SLIMPROF_PARSER_INLINE size_t Length(Position& at, const char* what,
                                       size_t least_bytes) {
    const auto fits = [=, this](uint64_t count, Position after) {
      return count == 0 ||
             static_cast<ptrdiff_t>(count * least_bytes) <= limit_ - after;
    };
    return Take<true>(at, fits, [=, this]() -> size_t {
      const size_t count = cursor_.UlebCount(what, least_bytes);
      if (fits(count, cursor_.next())) return count;
      FailTooLarge(cursor_, start_);
      return 0;
    });
  }
  SLIMPROF_PARSER_INLINE Position SkipThree(Position at, const char* what) {
    uint64_t stops = at < quick_end_ ? ~Load<uint64_t>(at) & kUlebFlags : 0;
    stops &= stops - 1;
    stops &= stops - 1;
    if (stops != 0) [[likely]]
      return at + ((std::countr_zero(stops) + 1) / 8);
    return Skip(at, 3, what);
  }
  Position Skip(Position at, size_t numbers, const char* what) {
    for (; numbers > 0 && cursor_.ok(); --numbers) Number<false>(at, what);
    return at;
  }

  // Files list call targets by count, and trees by name.
  Position Counts(Position at, LineLocation where,
                  std::span<NamedCount> counts) {
    for (NamedCount& entry : counts) {
      const NameId name = Name(at, "a target's name");
      entry = {where, name, Number<true>(at, "a target's count")};
    }
    if (counts.size() < 2) return at;
    std::ranges::sort(
        counts, [this](NameId a, NameId b) { return Before(a, b); },
        &NamedCount::name);
    for (size_t i = 1; i < counts.size(); ++i)
      in_order_ &= Before(counts[i - 1].name, counts[i].name);
    return at;
  }

  SLIMPROF_PARSER_INLINE Position Records(Position at, auto& node) {
    size_t left = Length(at, "the number of records", kRecordBytes);
    [[maybe_unused]] auto add = sink_.AddRecords(node, left);
    for ([[maybe_unused]] uint64_t least = 0; left > 0; --left) {
      LineLocation where;
      if constexpr (Sink::kReadsValues) {
        where = Location(at);
        add(Record{where, Number<false>(at, "a sample count")});
        if (Ordinal(where) < least) [[unlikely]] {
          in_order_ = false;
          if (!Going()) break;
        }
        least = Ordinal(where) + 1;
      } else {
        at = SkipThree(at, "a record");
      }
      const size_t targets =
          Length(at, "the number of call targets", kCountBytes);
      if (targets == 0) [[likely]]
        continue;
      at = Sink::kReadsValues
               ? Counts(at, where, sink_.AddTargets(node, targets))
               : Skip(at, 2 * targets, "a target");
    }
    return at;
  }

  Position Vtables(Position at, auto& node) {
    uint64_t least = 0;
    for (size_t left = Length(at, "the number of vtable sites", kSiteBytes);
         left > 0 && Going(); --left) {
      const LineLocation where = Location(at);
      in_order_ &= Ordinal(where) >= least;
      least = Ordinal(where) + 1;
      const size_t vtables = Length(at, "the number of vtables", kCountBytes);
      at = Sink::kReadsValues
               ? Counts(at, where, sink_.AddVtables(node, vtables))
               : Skip(at, 2 * vtables, "a vtable");
    }
    return at;
  }

  // The subtree's bytes begin at `start`, with its name, and `at` is past that.
  SLIMPROF_PARSER_INLINE Position Subtree(Position start, Position at,
                                          LineLocation call_site, NameId name,
                                          size_t depth) {
    const Position known = sink_.Recall(start, cursor_.end(), call_site, depth);
    return known != nullptr ? known
                            : NewNode(start, at, call_site, name, depth);
  }

  [[gnu::noinline]] auto OpenComposite(Position& at, LineLocation call_site,
                                       NameId name, size_t depth) {
    cursor_.MoveTo(at);
    const Blocks blocks = ReadBlocks(cursor_);
    unknown_blocks_ += blocks.unknown;
    at = cursor_.next();
    if (blocks.begin == nullptr || !Sink::kReadsValues) {
      auto node = sink_.Open(call_site, name, 0);
      sink_.AddRecords(node, 0);
      return node;
    }
    Position inside = blocks.begin;
    if (depth == 0) Number<false>(inside, "a head count");
    auto node = sink_.Open(call_site, name, Number<false>(inside, "a total"));
    if (Records(inside, node) != blocks.end && Going()) {
      cursor_.MoveTo(blocks.begin);
      cursor_.Fail(cursor_.position(),
                   "the contents of a block do not fill its ",
                   blocks.end - blocks.begin, " bytes exactly");
    }
    return node;
  }

  SLIMPROF_PARSER_INLINE auto OpenNode(Position& at, LineLocation call_site,
                                       NameId name, size_t depth) {
    if (composite_) [[unlikely]] {
      Position after = at;  // So that `at` can stay in a register.
      auto node = OpenComposite(after, call_site, name, depth);
      at = after;
      return node;
    }
    auto node = sink_.Open(call_site, name, Number<false>(at, "a total"));
    at = Records(at, node);
    return node;
  }

  Position NewNode(Position start, Position at, LineLocation call_site,
                   NameId name, size_t depth) {
    auto node = OpenNode(at, call_site, name, depth);
    size_t left =
        Going() ? Length(at, "the number of inlinees", kInlineeBytes) : 0;
    if (left > 0 && depth == kMaxInlineDepth) [[unlikely]] {
      ReadWithCursor(at, [this] {
        cursor_.Fail(cursor_.position(), TooDeepMessage());
        return 0;
      });
    }
    uint64_t last_site = 0;
    for (NameId last = kNoName; left > 0 && Going(); --left) {
      if constexpr (!Sink::kReadsValues) {
        at = NewNode(at, SkipThree(at, "an inlinee"), {}, kNoName, depth + 1);
        continue;
      }
      const LineLocation site = Location(at);
      const Position callee_start = at;
      const NameId callee = Name(at, "an inlinee's name");
      if (Ordinal(site) <= last_site && last != kNoName) [[unlikely]]
        in_order_ &= Ordinal(site) == last_site && Before(last, callee);
      last_site = Ordinal(site);
      last = callee;
      at = Subtree(callee_start, at, site, callee, depth + 1);
    }
    if (has_vtables_) at = Vtables(at, node);
    if (Going()) sink_.Close(node, start, at);
    return at;
  }

  Cursor& cursor_;
  Sink& sink_;
  size_t name_count_;
  std::span<const NameId> name_map_;
  const NameTable* unordered_;  // Null if ids are in name order.
  bool has_vtables_;
  bool composite_;
  size_t start_;
  Position limit_;      // No list may reach past it.
  Position quick_end_;  // A number that begins before it can be loaded whole.
  bool in_order_ = true;
  size_t unknown_blocks_ = 0;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_IO_BINARY_NODE_PARSER_H_
