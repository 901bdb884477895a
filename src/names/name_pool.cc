#include "names/name_pool.h"

#include <algorithm>

#include "base/errors.h"
#include "base/memory.h"

namespace slimprof::internal {

absl::StatusOr<NameId> NamePool::Intern(NameRef name, uint64_t hash) {
  if (const auto id = FindSpelling(name, hash)) return *id;
  if (!MayHaveOtherSpelling(name)) return Add(name, hash, std::nullopt);
  return Add(name, hash, name.guid());
}

void NamePool::Reserve(size_t names, bool with_guids) {
  names = std::min(names, kMaxIds);
  by_spelling_ = HashIndex(names);
  if (!with_guids) return;
  entries_.reserve(names);
  ByGuid();
  guids_.Mutable()->reserve(names);
  *by_guid_.Mutable() = HashIndex(names);
}

absl::StatusOr<NameId> NamePool::Add(NameRef name, uint64_t hash,
                                     std::optional<Guid> guid) {
  if (name.text().size() > kMaxNameBytes) {
    return InvalidArgument("the name ", Quote(name.text()),
                           " is longer than the limit of ", kMaxNameBytes,
                           " bytes");
  }
  if (const auto id = guid ? FindHashed(name, *guid) : std::nullopt) {
    if (name.has_text() && !HasText(*id)) {
      entries_[Index(*id)] = Store(name);
      --guid_only_count_;
    }
    return *id;
  }
  if (size() == kMaxIds) return OutOfIds("names");
  const NameId id = ToNameId(size());
  entries_.push_back(Store(name));
  if (!name.has_text()) ++guid_only_count_;
  by_spelling_.Append(hash, Index(id), [this](size_t i) {
    return HashSpelling(Get(ToNameId(i)));
  });
  if (auto* kept = guids_.Mutable()) kept->push_back(guid.value_or(Guid{}));
  if (HashIndex* by_guid = by_guid_.Mutable()) AppendGuid(Index(id), *by_guid);
  return id;
}

std::optional<NameId> NamePool::Find(NameRef name) const {
  const auto id = FindSpelling(name, HashSpelling(name));
  if (id || !MayHaveOtherSpelling(name)) return id;
  return FindHashed(name, name.guid());
}

std::optional<NameId> NamePool::FindSpelling(NameRef name,
                                             uint64_t hash) const {
  const auto position = by_spelling_.Find(hash, [&](uint32_t i) {
    const NameRef held = Get(ToNameId(i));
    return held.has_text() == name.has_text() && SameName(held, name);
  });
  if (!position) return std::nullopt;
  return ToNameId(*position);
}

// A name that gained its text is still filed under its GUID.
bool NamePool::MayHaveOtherSpelling(NameRef name) const {
  return name.has_text() ? guid_only_count_ > 0 || by_guid_.Peek() != nullptr
                         : guid_only_count_ < size();
}

const HashIndex& NamePool::ByGuid() const {
  return by_guid_.Get([this] {
    KeepGuids();
    HashIndex by_guid;
    for (size_t i = 0; i < size(); ++i) AppendGuid(i, by_guid);
    return by_guid;
  });
}

void NamePool::AppendGuid(size_t position, HashIndex& by_guid) const {
  const auto hash_of = [this](size_t i) {
    return HashSpelling(GuidAt(ToNameId(i)));
  };
  by_guid.Append(hash_of(position), position, hash_of);
}

std::optional<NameId> NamePool::FindHashed(NameRef name, Guid guid) const {
  const auto position = ByGuid().Find(HashSpelling(guid), [&](uint32_t i) {
    const NameRef held = Get(ToNameId(i));
    return GuidAt(ToNameId(i)) == guid &&
           (!held.has_text() || !name.has_text() || held.text() == name.text());
  });
  if (!position) return std::nullopt;
  return ToNameId(*position);
}

NamePool::Entry NamePool::Store(NameRef name) {
  if (!name.has_text()) return {nullptr, static_cast<uint64_t>(name.guid())};
  const std::string_view text = name.text();
  if (text.empty()) return {"", 0};
  if (text.size() > free_bytes_) {
    // Blocks grow with the pool, so that small and large pools waste little.
    const size_t bytes = std::max<size_t>(
        text.size(), std::clamp<size_t>(block_bytes_, 1024, size_t{64} << 10U));
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): uninitialised bytes.
    blocks_.push_back(std::make_unique_for_overwrite<char[]>(bytes));
    free_ = blocks_.back().get();
    Prefault(free_, bytes);
    free_bytes_ = bytes;
    block_bytes_ += bytes;
  }
  const Entry entry{free_, text.size()};
  free_ = std::ranges::copy(text, free_).out;
  free_bytes_ -= text.size();
  return entry;
}

void NamePool::ShrinkToFit() { entries_.shrink_to_fit(); }

uint64_t NamePool::HeapBytes() const {
  uint64_t bytes = NameTable::HeapBytes() + AllocatedBytes(entries_) +
                   block_bytes_ + by_spelling_.HeapBytes();
  if (const HashIndex* by_guid = by_guid_.Peek()) bytes += by_guid->HeapBytes();
  return bytes;
}

}  // namespace slimprof::internal
