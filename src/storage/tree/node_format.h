// How packed nodes lie in memory, and how they are read in place. The bytes are
// our own, so nothing here checks them.
//
//   function = uleb head  uleb context  uleb distance back to the root node
//              [the root's name, if the root is far away]
//   node     = word  [uleb total]  [uleb counts that the flags cannot hold]
//              [uleb checksum  uleb attributes  uleb vtable count]
//              list of inlinees, of records, of call targets, of vtables
//   word     = 8 bits of flags, 2 of length, the name, then the total
//   list     = [the end of each group, if there are several]  entries
//
// An entry is as entry_format.h describes, and that of a call target or a
// vtable is followed by a name. Lines are steps within a group, and groups
// allow a binary search. A group's first value may repeat the node's total. An
// inlinee's value is the distance back to its node, which several callers may
// share. It is never given as a repeat, so that a search can pass over it.
#ifndef SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_
#define SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "storage/tree/entry_format.h"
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

// The word takes the bytes that its name reaches into, and as many more as its
// length says. A total below the length means that a ULEB follows in its place.
inline constexpr unsigned kLengthShift = 8;
inline constexpr unsigned kMaxLength = 3;
inline constexpr unsigned kNameShift = 10;

// The width of an id into a table of `names` names.
constexpr unsigned NameBits(size_t names) {
  return static_cast<unsigned>(std::bit_width(names | 1U));
}
constexpr unsigned BytesFor(unsigned bits) { return (bits + 7) / 8; }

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

// The width of the end of a group, in a list of that many entries.
constexpr unsigned GroupEndBytes(size_t entries) {
  return entries < 0xffff / (kMaxEntrySize + sizeof(NameId) + 1) ? 2 : 4;
}

// Steps through one list. The accessors describe the entry that Next() read.
class EntryCursor {
 public:
  // `name_bytes` is 0 if the entries have no names.
  EntryCursor(const uint8_t* list, size_t count, uint64_t total,
              unsigned name_bytes = 0)
      : list_(list),
        next_(count > kGroupEntries
                  ? list + (GroupEndBytes(count) * GroupCount(count))
                  : list),
        count_(count),
        total_(total),
        name_bytes_(name_bytes) {}

  [[gnu::always_inline]] bool Next() {
    if (index_ == count_) return false;
    if (index_++ % kGroupEntries == 0) {
      where_.line = 0;
      last_ = total_;
    }
    const EntryShape& shape = kEntryTables.shapes[*next_];
    where_ = {where_.line + shape.LineStep(next_), shape.Discriminator(next_)};
    TakeValue(shape);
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
    SeekGroup([&](size_t group) {
      EntryCursor probe = *this;
      probe.JumpToGroup(group);
      return probe.Next() && before(probe);
    });
    while (Next()) {
      if (!before(*this)) return true;
    }
    return false;
  }

  // On a new cursor, tells whether an entry is at `where`, and reads up to the
  // first. Every lookup comes here, so it decodes no more than it must.
  template <bool kValuesRepeat = true>
  [[gnu::always_inline]] bool SeekLocation(LineLocation where) {
    SeekGroup([&](size_t group) {
      const uint8_t* const entry = GroupEnd(group - 1);
      const EntryShape& shape = kEntryTables.shapes[*entry];
      return Ordinal({shape.LineStep(entry), shape.Discriminator(entry)}) <
             Ordinal(where);
    });
    last_ = total_;
    for (const size_t end = std::min(count_, index_ + kGroupEntries);
         index_ < end;) {
      const EntryShape& shape = kEntryTables.shapes[*next_];
      ++index_;
      where_ = {where_.line + shape.LineStep(next_),
                shape.Discriminator(next_)};
      if (Ordinal(where_) >= Ordinal(where)) {
        TakeValue(shape);
        return where_ == where;
      }
      kValuesRepeat ? TakeValue(shape) : Pass(shape);
    }
    return Next() && where_ == where;
  }

  // Where the next list begins.
  const uint8_t* End() const {
    if (count_ > kGroupEntries) return GroupEnd(GroupCount(count_) - 1);
    const uint8_t* end = next_;
    for (size_t i = index_; i < count_; ++i) {
      end += kEntryTables.shapes[*end].size + name_bytes_;
    }
    return end;
  }

 private:
  void Pass(const EntryShape& shape) { next_ += shape.size + name_bytes_; }
  [[gnu::always_inline]] void TakeValue(const EntryShape& shape) {
    value_ = shape.Value(next_, last_);
    last_ = LastUnlessZero(value_, last_);
    Pass(shape);
  }
  // Moves to the last group that `begins_before(group)`, or stays at the first.
  template <typename BeginsBefore>
  [[gnu::always_inline]] void SeekGroup(BeginsBefore begins_before) {
    if (count_ <= kGroupEntries) [[likely]]
      return;
    size_t low = 0;
    for (size_t left = GroupCount(count_); left > 1; left -= left / 2)
      low += (left / 2) & -static_cast<size_t>(begins_before(low + (left / 2)));
    if (low > 0) JumpToGroup(low);
  }
  const uint8_t* GroupEnd(size_t group) const {
    const unsigned bytes = GroupEndBytes(count_);
    return list_ + LoadBytes(list_ + (bytes * group), bytes);
  }
  void JumpToGroup(size_t group) {
    next_ = GroupEnd(group - 1);
    index_ = group * kGroupEntries;
  }

  const uint8_t* list_;
  const uint8_t* next_;
  size_t index_ = 0;
  size_t count_;
  uint64_t total_;
  unsigned name_bytes_;
  LineLocation where_;
  uint64_t value_ = 0;
  uint64_t last_ = 0;
};

// The header of a node, and the way to its lists.
struct PackedNode {
  [[gnu::always_inline]] PackedNode(const void* node, unsigned name_bits)
      : start(static_cast<const uint8_t*>(node)),
        lists(start),
        name_bytes(BytesFor(name_bits)),
        name(NameAt(start, name_bits)),
        total(TakeTotal(lists, name_bits)),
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

  static NameId NameAt(const uint8_t* node, unsigned name_bits) {
    return ToNameId((Load<uint64_t>(node) >> kNameShift) &
                    ((uint64_t{1} << name_bits) - 1));
  }
  static void SetName(uint8_t* node, unsigned name_bits, NameId name) {
    const uint64_t change = Index(NameAt(node, name_bits)) ^ Index(name);
    Store(node, Load<uint64_t>(node) ^ change << kNameShift);
  }

  // Moves `node` past its word and total.
  [[gnu::always_inline]] static uint64_t TakeTotal(const uint8_t*& node,
                                                   unsigned name_bits) {
    const auto word = Load<uint64_t>(node);
    const unsigned length = (word >> kLengthShift) & kMaxLength;
    const unsigned bytes = BytesFor(kNameShift + name_bits) + length;
    const uint64_t total =
        (word & kByteMasks[bytes]) >> (kNameShift + name_bits);
    node += bytes;
    if (total < length) [[unlikely]]
      return GetUleb(node);
    return total;
  }

  EntryCursor Inlinees() const { return {lists, inlinee_count, total}; }
  // Each list is found from the cursor of the list before it.
  EntryCursor Records(const EntryCursor& inlinees) const {
    return {inlinees.End(), record_count, total};
  }
  EntryCursor Targets(const EntryCursor& records) const {
    return {records.End(), target_count, total, name_bytes};
  }
  EntryCursor Vtables(const EntryCursor& targets) const {
    return {targets.End(), vtable_count, total, name_bytes};
  }
  EntryCursor Records() const { return Records(Inlinees()); }
  EntryCursor Targets() const { return Targets(Records()); }
  EntryCursor Vtables() const { return Vtables(Targets()); }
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
  explicit PackedFunction(const uint8_t* header) : start(header), end(header) {
    head = GetUleb(end);
    context = ToContextId(GetUleb(end));
    root = start - GetUleb(end);
  }

  // Finding a function by name would else take one cache miss after the other.
  static bool RepeatsName(ContextId context, size_t distance) {
    return context == kNoContext && distance > 64;
  }
  bool repeats_name() const { return RepeatsName(context, start - root); }
  NameId Name(unsigned name_bits) const {
    PrefetchLine(root);
    return repeats_name() ? ToNameId(LoadBytes(end, BytesFor(name_bits)))
                          : PackedNode::NameAt(root, name_bits);
  }

  // Replaces `tree`.
  void Unpack(unsigned name_bits, FunctionTree& tree) const;

  const uint8_t* start;
  const uint8_t* end;  // Of the header, but for the name.
  uint64_t head;
  ContextId context;
  const uint8_t* root;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_TREE_NODE_FORMAT_H_
