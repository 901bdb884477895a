// How packed nodes lie in memory, and how they are read in place. The bytes are
// our own, so nothing here checks them.
//
//   function = uleb head  uleb context  uleb distance back to the root node
//   node     = flags  name  uleb total  [uleb counts that the flags cannot
//   hold]
//              [uleb checksum  uleb attributes  uleb vtable count]
//              list of inlinees, of records, of call targets, of vtables
//   list     = [u32 end of each group, if there are several]  entries
//   entry    = control  line  discriminator  value  [name]
//
// Most nodes have a record or two of small numbers, so an entry has one control
// byte that gives the widths of its fields, and is decoded without branches.
// Lines are deltas within a group, and groups allow a binary search. An
// inlinee's value is the distance back to its node, which several callers may
// share.
#ifndef SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_
#define SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/keys.h"

namespace slimprof::internal {

// Fields are read as whole words, so this many bytes follow the last.
inline constexpr size_t kPackedPadding = 8;
inline constexpr size_t kGroupEntries = 16;

// A node's flags: two counts of three bits, then these.
inline constexpr unsigned kCountEscape = 7;
inline constexpr unsigned kInlineeCountShift = 3;
inline constexpr unsigned kHasTargets = 0x40;
inline constexpr unsigned kHasRareFields = 0x80;

// A control byte is line class + 8 * (discriminator bytes + 5 * value class).
// Line classes up to kMaxBareLine are the delta itself.
inline constexpr uint32_t kMaxBareLine = 4;
inline constexpr std::array<uint8_t, 8> kLineBytes = {0, 0, 0, 0, 0, 1, 2, 4};
inline constexpr std::array<uint8_t, 6> kValueBytes = {0, 1, 2, 3, 4, 8};

struct alignas(8) EntryShape {
  uint8_t bare_line;
  uint8_t line_bytes;
  uint8_t discriminator_at;
  uint8_t discriminator_bytes;
  uint8_t value_at;
  uint8_t value_bytes;
  uint8_t size;
};

inline constexpr auto kEntryShapes = [] {
  std::array<EntryShape, 240> shapes{};
  for (unsigned control = 0; control < shapes.size(); ++control) {
    EntryShape& shape = shapes[control];
    shape.bare_line =
        static_cast<uint8_t>(control % 8 <= kMaxBareLine ? control % 8 : 0);
    shape.line_bytes = kLineBytes[control % 8];
    shape.discriminator_at = static_cast<uint8_t>(1 + shape.line_bytes);
    shape.discriminator_bytes = static_cast<uint8_t>(control / 8 % 5);
    shape.value_at = static_cast<uint8_t>(shape.discriminator_at +
                                          shape.discriminator_bytes);
    shape.value_bytes = kValueBytes[control / 40];
    shape.size = static_cast<uint8_t>(shape.value_at + shape.value_bytes);
  }
  return shapes;
}();

inline constexpr std::array<uint64_t, 9> kByteMasks = [] {
  std::array<uint64_t, 9> masks{};
  for (size_t i = 1; i < masks.size(); ++i)
    masks[i] = masks[i - 1] << 8U | 0xff;
  return masks;
}();

inline uint64_t LoadBytes(const uint8_t* from, unsigned bytes) {
  return Load<uint64_t>(from) & kByteMasks[bytes];
}

// Compares up to 16 bytes without a branch, and reads all 16.
inline bool SameFewBytes(const uint8_t* a, const uint8_t* b, size_t size) {
  const size_t first = std::min<size_t>(size, 8);
  return (((Load<uint64_t>(a) ^ Load<uint64_t>(b)) & kByteMasks[first]) |
          ((Load<uint64_t>(a + 8) ^ Load<uint64_t>(b + 8)) &
           kByteMasks[size - first])) == 0;
}

constexpr size_t GroupCount(size_t entries) {
  return (entries + kGroupEntries - 1) / kGroupEntries;
}

// Steps through one list. The accessors describe the entry that Next() read.
class EntryCursor {
 public:
  // `name_bytes` is 0 if the entries have no names.
  EntryCursor(const uint8_t* list, size_t count, unsigned name_bytes)
      : list_(list),
        next_(count > kGroupEntries ? list + (4 * GroupCount(count)) : list),
        count_(count),
        name_bytes_(name_bytes) {}

  bool Next() {
    if (index_ == count_) return false;
    if (index_++ % kGroupEntries == 0) where_.line = 0;
    const EntryShape& shape = kEntryShapes[*next_];
    where_.line += static_cast<uint32_t>(
        shape.bare_line + LoadBytes(next_ + 1, shape.line_bytes));
    where_.discriminator = static_cast<uint32_t>(
        LoadBytes(next_ + shape.discriminator_at, shape.discriminator_bytes));
    value_ = LoadBytes(next_ + shape.value_at, shape.value_bytes);
    next_ += shape.size + name_bytes_;
    return true;
  }

  LineLocation where() const { return where_; }
  uint64_t value() const { return value_; }
  const uint8_t* name_field() const { return next_ - name_bytes_; }
  NameId name() const { return ToNameId(LoadBytes(name_field(), name_bytes_)); }

  // On a new cursor, reads up to the first entry for which `before(cursor)` is
  // false. Tells whether there is one.
  template <typename Before>
  bool Seek(Before before) {
    if (count_ > kGroupEntries) {
      size_t low = 0;
      for (size_t high = GroupCount(count_); high - low > 1;) {
        const size_t middle = (low + high) / 2;
        EntryCursor probe = *this;
        probe.JumpToGroup(middle);
        probe.Next();
        (before(probe) ? low : high) = middle;
      }
      if (low > 0) JumpToGroup(low);
    }
    while (Next()) {
      if (!before(*this)) return true;
    }
    return false;
  }

  // Tells whether an entry is at `where`, and reads up to the first.
  bool SeekLocation(LineLocation where) {
    return Seek([where](const EntryCursor& entry) {
             return Ordinal(entry.where()) < Ordinal(where);
           }) &&
           where_ == where;
  }

  // Where the next list begins.
  const uint8_t* End() const {
    if (count_ > kGroupEntries) return GroupEnd(GroupCount(count_) - 1);
    const uint8_t* end = next_;
    for (size_t i = index_; i < count_; ++i) {
      end += kEntryShapes[*end].size + name_bytes_;
    }
    return end;
  }

 private:
  const uint8_t* GroupEnd(size_t group) const {
    return list_ + Load<uint32_t>(list_ + (4 * group));
  }
  void JumpToGroup(size_t group) {
    next_ = GroupEnd(group - 1);
    index_ = group * kGroupEntries;
  }

  const uint8_t* list_;
  const uint8_t* next_;
  size_t index_ = 0;
  size_t count_;
  unsigned name_bytes_;
  LineLocation where_;
  uint64_t value_ = 0;
};

// The header of a node, and the way to its lists.
struct PackedNode {
  [[gnu::always_inline]] PackedNode(const void* node, unsigned name_width)
      : start(static_cast<const uint8_t*>(node)),
        lists(start + 1 + name_width),
        name_bytes(name_width),
        name(NameAt(start, name_width)),
        total(GetWordUleb(lists)),
        record_count(*start & kCountEscape),
        inlinee_count((*start >> kInlineeCountShift) & kCountEscape) {
    if (record_count == kCountEscape) record_count = GetUleb(lists);
    if (inlinee_count == kCountEscape) inlinee_count = GetUleb(lists);
    if (*start < kHasTargets) [[likely]]
      return;
    if ((*start & kHasTargets) != 0) target_count = GetUleb(lists);
    if ((*start & kHasRareFields) != 0) {
      checksum = GetUleb(lists);
      attributes = static_cast<uint32_t>(GetUleb(lists));
      vtable_count = GetUleb(lists);
    }
  }

  static NameId NameAt(const uint8_t* node, unsigned name_width) {
    return ToNameId(LoadBytes(node + 1, name_width));
  }

  static uint64_t TotalAt(const uint8_t* node, unsigned name_width) {
    node += 1 + name_width;
    return GetWordUleb(node);
  }

  EntryCursor Inlinees() const { return {lists, inlinee_count, 0}; }
  EntryCursor Records() const { return {Inlinees().End(), record_count, 0}; }
  EntryCursor Targets() const {
    return {Records().End(), target_count, name_bytes};
  }
  EntryCursor Vtables() const {
    return {Targets().End(), vtable_count, name_bytes};
  }
  const uint8_t* Inlinee(const EntryCursor& entry) const {
    return start - entry.value();
  }

  const uint8_t* start;
  const uint8_t* lists;
  unsigned name_bytes;
  NameId name;
  uint64_t total;
  size_t record_count;
  size_t inlinee_count;
  size_t target_count = 0;
  size_t vtable_count = 0;
  uint64_t checksum = 0;
  uint32_t attributes = 0;
};

struct PackedFunction {
  explicit PackedFunction(const uint8_t* start) {
    const uint8_t* next = start;
    head = GetUleb(next);
    context = ToContextId(GetUleb(next));
    root = start - GetUleb(next);
  }

  // Replaces `tree`.
  void Unpack(unsigned name_bytes, FunctionTree& tree) const;

  uint64_t head;
  ContextId context;
  const uint8_t* root;
};

// The width of an id into a table of `names` names.
constexpr unsigned NameBytes(size_t names) { return ByteWidth(names | 1U); }

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_
