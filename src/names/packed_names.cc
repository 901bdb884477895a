#include "names/packed_names.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <functional>
#include <utility>

#include "base/bytes.h"
#include "base/memory.h"

namespace slimprof::internal {
namespace {

// Pages spare a large table the copies and the peak of one growing buffer.
constexpr size_t kPageBytes = (size_t{1} << 20U) - 8192;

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

}  // namespace

// The names of a block, up to the wanted one.
struct PackedNames::Pieces {
  size_t count;
  size_t length;  // Of the wanted name.
  std::array<size_t, kBlockNames> shared;
  std::array<const char*, kBlockNames> suffix;
  const uint8_t* next_lengths;
  const char* next_suffix;

  // Calls `use(offset, bytes, size)` for the parts of the wanted name, last
  // first, while it returns true.
  template <typename Use>
  bool ForEach(Use use) const {
    size_t end = length;
    for (size_t i = count; end > 0; --i) {
      const size_t begin = shared[i - 1];
      if (begin >= end) continue;
      if (!use(begin, suffix[i - 1], end - begin)) return false;
      end = begin;
    }
    return true;
  }

  void CopyTo(std::string& text) const {
    text.resize(length);
    ForEach([&](size_t offset, const char* bytes, size_t size) {
      std::memcpy(text.data() + offset, bytes, size);
      return true;
    });
  }
};

inline PackedNames::Pieces PackedNames::Locate(NameId id) const {
  assert(HasText(id) && Index(id) < size());
  const size_t position = Index(id) - guids_.size();
  const uint8_t* lengths = blocks_[position / kBlockNames];
  const size_t lengths_size = GetUleb(lengths);
  const char* suffix = reinterpret_cast<const char*>(lengths) + lengths_size;
  Pieces pieces;
  pieces.count = (position % kBlockNames) + 1;
  pieces.length = 0;
  for (size_t i = 0; i < pieces.count; ++i) {
    pieces.shared[i] = GetUleb(lengths);
    const size_t rest = GetUleb(lengths);
    pieces.suffix[i] = suffix;
    pieces.length = pieces.shared[i] + rest;
    suffix += rest;
  }
  pieces.next_lengths = lengths;
  pieces.next_suffix = suffix;
  return pieces;
}

NameRef PackedNames::Get(NameId id, std::string& scratch) const {
  if (!HasText(id)) return guids_[Index(id)];
  Locate(id).CopyTo(scratch);
  return scratch;
}

bool PackedNames::Equals(NameId id, NameRef name) const {
  if (!HasText(id) || !name.has_text()) return GuidAt(id) == name.guid();
  const Pieces pieces = Locate(id);
  const std::string_view text = name.text();
  return pieces.length == text.size() &&
         pieces.ForEach([text](size_t offset, const char* bytes, size_t size) {
           return std::memcmp(text.data() + offset, bytes, size) == 0;
         });
}

uint64_t PackedNames::HeapBytes() const {
  uint64_t bytes =
      NameTable::HeapBytes() + AllocatedBytes(guids_) + AllocatedBytes(blocks_);
  for (const ByteBuffer& page : pages_)
    bytes += AllocatedBytes(page.capacity());
  return bytes;
}

bool PackedNames::Builder::Add(std::string_view text) {
  assert(previous_ <= text);
  const size_t common = SharedPrefix(previous_, text);
  if (text_count() > 0 && common == text.size()) return false;
  const size_t shared = text_count() % kBlockNames == 0 ? 0 : common;
  AppendUleb(lengths_, shared);
  AppendUleb(lengths_, text.size() - shared);
  suffixes_.append(text.substr(shared));
  previous_.erase(common).append(text.substr(common));
  if (++names_->text_count_ % kBlockNames == 0) CloseBlock();
  return true;
}

void PackedNames::Builder::CloseBlock() {
  if (lengths_.empty()) return;
  blocks_in_page_.push_back(page_.size());
  page_.Commit(PutUleb(page_.Reserve(kMaxUlebBytes), lengths_.size()));
  page_.Append(lengths_);
  page_.Append(suffixes_);
  lengths_.clear();
  suffixes_.clear();
  if (page_.size() >= kPageBytes) ClosePage();
}

void PackedNames::Builder::ClosePage() {
  if (blocks_in_page_.empty()) return;
  const auto* page = reinterpret_cast<const uint8_t*>(
      names_->pages_.emplace_back(page_.TightCopy()).data());
  for (const size_t block : blocks_in_page_) {
    names_->blocks_.push_back(page + block);
  }
  blocks_in_page_.clear();
  page_.Clear();
}

std::shared_ptr<const PackedNames> PackedNames::Builder::Finish(
    std::vector<Guid> guids) {
  assert(std::ranges::adjacent_find(guids, std::greater_equal()) ==
         guids.end());
  CloseBlock();
  ClosePage();
  names_->blocks_.shrink_to_fit();
  names_->guids_ = std::move(guids);
  names_->guids_.shrink_to_fit();
  return std::move(names_);
}

NameReader::NameReader(const NameTable& table)
    : table_(&table), packed_(dynamic_cast<const PackedNames*>(&table)) {}

NameRef NameReader::Get(NameId id) {
  if (packed_ == nullptr) {
    const NameRef name = last_ != kNoName && Index(id) == Index(last_) + 1
                             ? table_->GetAfter(id, last_text_, text_)
                             : table_->Get(id, text_);
    last_ = id;
    last_text_ = name.text();
    return name;
  }
  if (!packed_->HasText(id)) return packed_->Get(id, text_);
  if (id == last_) return text_;
  const size_t position = Index(id) - packed_->guid_only_count();
  if (position % PackedNames::kBlockNames != 0 &&
      Index(id) - 1 == Index(last_)) {
    const size_t shared = GetUleb(next_lengths_);
    const size_t rest = GetUleb(next_lengths_);
    text_.erase(shared).append(next_suffix_, rest);
    next_suffix_ += rest;
  } else {
    const PackedNames::Pieces pieces = packed_->Locate(id);
    pieces.CopyTo(text_);
    next_lengths_ = pieces.next_lengths;
    next_suffix_ = pieces.next_suffix;
  }
  last_ = id;
  return text_;
}

}  // namespace slimprof::internal
