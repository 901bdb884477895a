#include "io/binary/file_names.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <ranges>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/memory.h"
#include "io/binary/string_scan.h"

namespace slimprof::internal {
namespace {

class StringTable final : public NameTable {
 public:
  // Reads `count` strings, or as many as there are if `to_end`.
  StringTable(Cursor& cursor, InputPtr owner, uint64_t count, bool to_end,
              [[maybe_unused]] StringScan scan)
      : owner_(std::move(owner)), bytes_(cursor.rest()) {
    if (!to_end) ReserveToFill(marks_, (count / kStride) + 1);
    std::string_view previous;
#ifdef SLIMPROF_AVX2
    if (scan == StringScan::kFastest && CanScanStrings()) {
      cursor.Take(TakeChunks(count, previous), "the names");
    }
#endif
    for (; size_ < count && cursor.ok() && !(to_end && cursor.at_end());
         ++size_) {
      const std::string_view text = cursor.String("a name");
      if (size_ % kStride == 0) marks_.push_back(text.data());
      NoteIfLong(text);
      ordered_ = ordered_ && (size_ == 0 || previous < text);
      previous = text;
    }
    bytes_.remove_suffix(cursor.left());
    if (size_ > kMaxIds) cursor.Fail(0, "more names than 32-bit ids");
  }

  size_t size() const override { return size_; }
  size_t guid_only_count() const override { return 0; }
  bool ordered() const override { return ordered_; }
  bool HasText(NameId /*id*/) const override { return true; }
  NameRef Get(NameId id, std::string& /*scratch*/) const override {
    return TextAt(Index(id));
  }
  NameRef GetAfter(NameId /*id*/, std::string_view previous,
                   std::string& /*scratch*/) const override {
    return TextFrom(previous.data() + previous.size() + 1);
  }

  std::optional<NameId> Find(NameRef name) const override {
    if (!ordered_ || !name.has_text()) return NameTable::Find(name);
    const auto after = std::ranges::upper_bound(
        marks_, name.text(), {},
        [this](const char* mark) { return TextFrom(mark); });
    if (after == marks_.begin()) return std::nullopt;
    const char* next = after[-1];
    const size_t first = (after - marks_.begin() - 1) * kStride;
    for (size_t i = first; i < std::min(size_, first + kStride); ++i) {
      const std::string_view text = TextFrom(next);
      if (text == name.text()) return ToNameId(i);
      next += text.size() + 1;
    }
    return std::nullopt;
  }

  uint64_t HeapBytes() const override {
    return NameTable::HeapBytes() + AllocatedBytes(marks_) +
           AllocatedBytes(long_ends_);
  }
  void Release() const override { owner_->Release(bytes_); }

 private:
  // A pointer for every name would be most of the heap of a selective load.
  static constexpr size_t kStride = 8;
  // Reaching a name passes over those before it in its stride. The ends of
  // names this long are kept, so that passing one costs a bounded time.
  static constexpr size_t kLongBytes = 4096;

  void NoteIfLong(std::string_view text) {
    if (text.size() >= kLongBytes) [[unlikely]] {
      long_ends_.push_back(text.data() + text.size());
    }
  }

#ifdef SLIMPROF_AVX2
  // Adds the names up to a fault or the last few, and returns their bytes.
  [[SLIMPROF_AVX2, gnu::flatten]] size_t TakeChunks(
      uint64_t count, std::string_view& previous) {
    const char* next = bytes_.data();
    std::string_view last;
    size_t size = 0;
    bool ordered = true;
    for (std::string_view rest = bytes_;
         rest.size() > ChunkEnds::kChunkBytes + ChunkEnds::kAhead &&
         size < count &&
         rest.data() - next <=
             static_cast<ptrdiff_t>(kMaxNameBytes - ChunkEnds::kChunkBytes);
         rest.remove_prefix(ChunkEnds::kChunkBytes)) {
      for (const unsigned end : ChunkEnds(rest.data())) {
        if (size == count) break;
        const std::string_view text(next, rest.data() + end);
        ordered &=
            size == 0 || ComesBefore(last.data(), text.data(), text.size());
        if (size++ % kStride == 0) marks_.push_back(text.data());
        NoteIfLong(text);
        last = text;
        next += text.size() + 1;
      }
    }
    size_ = size;
    ordered_ = ordered;
    previous = last;
    return next - bytes_.data();
  }
#endif

  // It stays within the table even if the file is overwritten.
  std::string_view TextFrom(const char* start) const {
    const char* const end = bytes_.data() + bytes_.size();
    start = std::min(start, end);
    const size_t size =
        strnlen(start, std::min<size_t>(end - start, kLongBytes));
    if (size < kLongBytes) [[likely]]
      return {start, size};
    const auto known = std::ranges::lower_bound(long_ends_, start);
    return {start, known == long_ends_.end() ? end : *known};
  }

  std::string_view TextAt(size_t index) const {
    assert(index < size_);
    const char* text = marks_[index / kStride];
    for (size_t i = index % kStride; i > 0; --i)
      text += TextFrom(text).size() + 1;
    return TextFrom(text);
  }

  InputPtr owner_;
  std::string_view bytes_;
  std::vector<const char*> marks_;
  std::vector<const char*> long_ends_;
  size_t size_ = 0;
  bool ordered_ = true;
};

class GuidTable final : public NameTable {
 public:
  GuidTable(std::string_view bytes, InputPtr owner, bool owner_is_private)
      : owner_(std::move(owner)),
        bytes_(bytes),
        owner_is_private_(owner_is_private) {
    for (size_t i = 1; i < size() && ordered_; ++i)
      ordered_ = At(i - 1) < At(i);
  }

  size_t size() const override { return bytes_.size() / sizeof(Guid); }
  size_t guid_only_count() const override { return size(); }
  bool ordered() const override { return ordered_; }
  bool HasText(NameId /*id*/) const override { return false; }
  NameRef Get(NameId id, std::string& /*scratch*/) const override {
    return At(Index(id));
  }
  std::string_view GuidArray() const override { return bytes_; }
  bool Equals(NameId id, NameRef name) const override {
    return At(Index(id)) == name.guid();
  }
  std::optional<NameId> Find(NameRef name) const override {
    if (!ordered_) return NameTable::Find(name);
    const Guid guid = name.guid();
    const size_t at = CountBefore(guid);
    if (at == size() || At(at) != guid) return std::nullopt;
    return ToNameId(at);
  }
  void HashSpellings(std::span<const uint32_t> ids,
                     uint64_t* hashes) const override {
    for (const uint32_t id : ids) *hashes++ = HashSpelling(At(id));
  }
  uint64_t HeapBytes() const override {
    return NameTable::HeapBytes() + (owner_is_private_ ? bytes_.size() : 0);
  }
  void Release() const override { owner_->Release(bytes_); }

 private:
  Guid At(size_t index) const {
    return Load<Guid>(bytes_.data() + (index * sizeof(Guid)));
  }

  InputPtr owner_;
  std::string_view bytes_;
  bool owner_is_private_;
  bool ordered_ = true;
};

size_t ReadNameCount(Cursor& cursor, size_t min_bytes) {
  const size_t start = cursor.position();
  const char* what = "the number of names";
  return cursor.CheckCount(start, what, cursor.Uleb(what, kMaxIds), min_bytes);
}

}  // namespace

NameTablePtr ReadStringTable(Cursor& cursor, InputPtr owner, StringScan scan) {
  const size_t count = ReadNameCount(cursor, 1);
  return std::make_shared<StringTable>(cursor, std::move(owner), count, false,
                                       scan);
}

NameTablePtr ReadSymbolList(Cursor& cursor, InputPtr owner, uint64_t limit,
                            StringScan scan) {
  return std::make_shared<StringTable>(cursor, std::move(owner), limit, true,
                                       scan);
}

NameTablePtr ReadFixedGuidTable(Cursor& cursor, InputPtr owner) {
  return ReadGuids(cursor, std::move(owner),
                   ReadNameCount(cursor, sizeof(Guid)));
}

NameTablePtr ReadGuids(Cursor& cursor, InputPtr owner, uint64_t count) {
  if (count > kMaxIds) cursor.Fail(0, "more names than 32-bit ids");
  return std::make_shared<GuidTable>(
      cursor.Take(count * sizeof(Guid), "the names"), std::move(owner), false);
}

NameTablePtr ReadUlebGuidTable(Cursor& cursor) {
  const size_t count = ReadNameCount(cursor, 1);
  std::string bytes;
  bytes.reserve(count * sizeof(Guid));
  for (size_t i = 0; i < count && cursor.ok(); ++i) {
    AppendFixed(bytes, cursor.Uleb("a GUID"));
  }
  const InputPtr owner = Input::FromBytes(std::move(bytes), "");
  return std::make_shared<GuidTable>(owner->bytes(), owner, true);
}

}  // namespace slimprof::internal
