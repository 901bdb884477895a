#include "names/packed_names.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <functional>
#include <iterator>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace slimprof::internal {
namespace {

// Pages spare a large table the copies and the peak of one growing buffer.
constexpr size_t kPageBytes = (size_t{1} << 20U) - 8192;

constexpr size_t kFirstPageBytes = 4096;

// The fields of a link.
constexpr unsigned kHasTail = 1;
constexpr unsigned kSourceShift = 1;
constexpr unsigned kPrefixShift = 5;
constexpr size_t kMaxPrefix = 0xffff >> kPrefixShift;

constexpr unsigned kTailSizeBits = 12;
constexpr size_t kMaxTailSize = (1U << kTailSizeBits) - 1;
constexpr size_t kMaxTailDistance = (1U << (32 - kTailSizeBits)) - 1;
// A shorter tail would not repay its four bytes and its cache miss.
constexpr size_t kMinTailSize = 16;
constexpr size_t kFirstTailSlots = 256;
constexpr size_t kMaxTailSlots = size_t{1} << 13U;

size_t SharedPrefix(std::string_view a, std::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t shared = 0;
  for (; shared + 8 <= limit; shared += 8) {
    const uint64_t difference =
        Load<uint64_t>(a.data() + shared) ^ Load<uint64_t>(b.data() + shared);
    if (difference != 0) return shared + (std::countr_zero(difference) / 8);
  }
  while (shared < limit && a[shared] == b[shared]) ++shared;
  return shared;
}

// How many of the `limit` bytes before `a` and before `b` are the same.
size_t SharedSuffix(const char* a, const char* b, size_t limit) {
  size_t shared = 0;
  for (; shared + 8 <= limit; shared += 8) {
    const uint64_t difference =
        Load<uint64_t>(a - shared - 8) ^ Load<uint64_t>(b - shared - 8);
    if (difference != 0) return shared + (std::countl_zero(difference) / 8);
  }
  while (shared < limit && *(a - shared - 1) == *(b - shared - 1)) ++shared;
  return shared;
}

}  // namespace

class PackedNames::Block {
 public:
  struct Record {
    size_t prefix;
    size_t source;  // The name that has the last byte of the prefix.
    std::string_view own;
    std::string_view tail;

    size_t size() const { return prefix + own.size() + tail.size(); }
  };

  explicit Block(const uint8_t* header) : header_(header) {}

  // Requests the records up to about that of `name` along with the header, and
  // not after it. They begin near the header before, unless the page does.
  void Prefetch(const uint8_t* header_before, size_t name) const {
    constexpr size_t kLine = 64;
    const size_t size = std::min(reinterpret_cast<uintptr_t>(header_) -
                                     reinterpret_cast<uintptr_t>(header_before),
                                 16 * kLine);
    PrefetchLine(header_ + kLine);
    for (size_t at = kLine;
         at <= (size * (name + 1) / kBlockNames) + (2 * kLine); at += kLine)
      PrefetchLine(header_ - size + at);
  }

  [[gnu::always_inline]] Record operator[](size_t name) const {
    const unsigned link = Load<uint16_t>(header_ + 1 + (2 * name));
    const unsigned width = *header_;
    const uint32_t mask = ~uint32_t{0} >> (32 - (8 * width));
    const uint8_t* const starts = header_ + 1 + (2 * kBlockNames);
    const auto* const end = reinterpret_cast<const char*>(header_);
    const char* const start =
        end - (Load<uint32_t>(starts + (width * name)) & mask);
    const char* const next =
        end - (Load<uint32_t>(starts + (width * (name + 1))) &
               (name + 1 < kBlockNames ? mask : 0));
    const uint32_t has_tail = link & kHasTail;
    const uint32_t tail = Load<uint32_t>(start) & -has_tail;
    return {link >> kPrefixShift,
            (link >> kSourceShift) % kBlockNames,
            {start + (sizeof(tail) * has_tail), next},
            {start - (tail >> kTailSizeBits), tail & kMaxTailSize}};
  }

  // Calls `use(offset, bytes)` for the pieces of the name, while it returns
  // true.
  template <typename Use>
  [[gnu::always_inline]] bool ForEachPiece(Record record, Use use) const {
    for (size_t end = record.size();; record = (*this)[record.source]) {
      const size_t own = std::min(record.own.size(), end - record.prefix);
      const size_t tail = end - record.prefix - own;
      if (!use(record.prefix, {record.own.data(), own}) ||
          (tail != 0 && !use(end - tail, {record.tail.data(), tail})))
        return false;
      end = record.prefix;
      if (end == 0) return true;
    }
  }

 private:
  const uint8_t* header_;
};

inline PackedNames::Block PackedNames::Fetch(size_t position) const {
  const size_t number = position / kBlockNames;
  const Block block(blocks_[number]);
  block.Prefetch(blocks_[number == 0 ? 0 : number - 1], position % kBlockNames);
  return block;
}

NameRef PackedNames::Get(NameId id, std::string& scratch) const {
  assert(Index(id) < size());
  if (!HasText(id)) return guids_[Index(id)];
  const size_t position = Index(id) - guids_.size();
  const Block block = Fetch(position);
  const Block::Record record = block[position % kBlockNames];
  scratch.resize(record.size());
  block.ForEachPiece(record, [&](size_t offset, std::string_view bytes) {
    std::memcpy(scratch.data() + offset, bytes.data(), bytes.size());
    return true;
  });
  return scratch;
}

NameRef PackedNames::GetAfter(NameId id, std::string_view /*previous*/,
                              std::string& scratch) const {
  const size_t position = Index(id) - guids_.size();
  const Block::Record record =
      Block(blocks_[position / kBlockNames])[position % kBlockNames];
  return scratch.erase(record.prefix).append(record.own).append(record.tail);
}

bool PackedNames::Equals(NameId id, NameRef name) const {
  assert(Index(id) < size());
  if (!HasText(id)) return guids_[Index(id)] == name.guid();
  if (!name.has_text()) return GuidAt(id) == name.guid();
  const size_t position = Index(id) - guids_.size();
  const Block block = Fetch(position);
  const Block::Record record = block[position % kBlockNames];
  const std::string_view text = name.text();
  if (record.size() != text.size()) return false;
  return block.ForEachPiece(record, [text](size_t offset,
                                           std::string_view bytes) {
    return std::memcmp(text.data() + offset, bytes.data(), bytes.size()) == 0;
  });
}

uint64_t PackedNames::HeapBytes() const {
  uint64_t bytes =
      NameTable::HeapBytes() + AllocatedBytes(guids_) + AllocatedBytes(blocks_);
  for (const ByteBuffer& page : pages_)
    bytes += AllocatedBytes(page.capacity());
  return bytes;
}

void PackedNames::Builder::Add(std::string_view text) {
  assert(text_count() == 0 || previous_ < text);
  const size_t common = SharedPrefix(previous_, text);

  const size_t name = text_count() % kBlockNames;
  const size_t prefix = name == 0 ? 0 : std::min(common, kMaxPrefix);
  size_t source = name == 0 ? 0 : name - 1;
  while (prefix != 0 && links_[source] >> kPrefixShift >= prefix)
    source = (links_[source] >> kSourceShift) % kBlockNames;
  links_[name] =
      static_cast<uint16_t>(prefix << kPrefixShift | source << kSourceShift);
  starts_[name] = static_cast<uint32_t>(page_.size());
  AddRecord(text.substr(prefix), links_[name]);
  previous_.erase(common).append(text.substr(common));
  if (++names_->text_count_ % kBlockNames != 0) return;
  CloseBlock();
  if (page_.size() >= kPageBytes) ClosePage();
}

void PackedNames::Builder::Append(Builder& later) {
  assert(text_count() % kSliceNames == 0 && later.page_.size() == 0);

  PackedNames& slice = *later.names_;
  names_->text_count_ += std::exchange(slice.text_count_, 0);
  names_->blocks_.insert(names_->blocks_.end(), slice.blocks_.begin(),
                         slice.blocks_.end());
  std::ranges::move(slice.pages_, std::back_inserter(names_->pages_));
  slice.blocks_.clear();
  slice.pages_.clear();
  // Which builder packs a slice must not show in its size.
  later.tails_.clear();
}

void PackedNames::Builder::AddRecord(std::string_view rest, uint16_t& link) {
  if (page_.size() == 0) page_.Reserve(kFirstPageBytes);
  if (rest.size() < kMinTailSize) return page_.Append(rest);
  // It grows with the names, so that a few cost little.
  if (tails_.size() < kMaxTailSlots && tails_.size() <= text_count())
    tails_.assign(tails_.empty() ? kFirstTailSlots : kMaxTailSlots, 0);
  const char* const end = rest.data() + rest.size();
  uint32_t& slot = tails_[MixHash(MixHash(0, Load<uint64_t>(end - 8)),
                                  Load<uint64_t>(end - 16)) &
                          (tails_.size() - 1)];
  // Any bytes of the page will do, even those of a header.
  const size_t size =
      SharedSuffix(end, page_.data() + slot,
                   std::min<size_t>({rest.size(), slot, kMaxTailSize}));
  const size_t distance = page_.size() - slot + size;
  if (size < kMinTailSize || distance > kMaxTailDistance) {
    page_.Append(rest);
    slot = static_cast<uint32_t>(page_.size());
    return;
  }
  link |= kHasTail;
  char* const out = page_.Reserve(sizeof(uint32_t) + rest.size());
  Store(out, static_cast<uint32_t>(distance << kTailSizeBits | size));
  page_.Commit(std::copy(rest.data(), end - size, out + sizeof(uint32_t)));
}

void PackedNames::Builder::CloseBlock() {
  const size_t names = ((text_count() - 1) % kBlockNames) + 1;
  const size_t header = page_.size();
  blocks_in_page_.push_back(header);
  const unsigned width = ByteWidth((header - starts_[0]) | 1U);
  char* out = page_.Reserve(1 + sizeof(links_) + sizeof(starts_));
  *out++ = static_cast<char>(width);
  Store(out, links_);
  out += sizeof(links_);
  for (size_t i = 0; i < kBlockNames; ++i, out += width)
    Store(out, static_cast<uint32_t>(i < names ? header - starts_[i] : 0));
  page_.Commit(out);
}

void PackedNames::Builder::ClosePage() {
  if (text_count() >
      kBlockNames * (names_->blocks_.size() + blocks_in_page_.size()))
    CloseBlock();
  if (blocks_in_page_.empty()) return;
  const auto* page = reinterpret_cast<const uint8_t*>(
      names_->pages_.emplace_back(page_.TightCopy(sizeof(uint32_t))).data());
  for (const size_t block : blocks_in_page_) {
    names_->blocks_.push_back(page + block);
  }
  blocks_in_page_.clear();
  page_.Clear();
  std::ranges::fill(tails_, 0);
}

std::shared_ptr<const PackedNames> PackedNames::Builder::Finish(
    std::vector<Guid> guids) {
  assert(std::ranges::adjacent_find(guids, std::greater_equal()) ==
         guids.end());
  ClosePage();
  names_->blocks_.shrink_to_fit();
  names_->guids_ = std::move(guids);
  names_->guids_.shrink_to_fit();
  return std::move(names_);
}

}  // namespace slimprof::internal
