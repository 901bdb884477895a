#include "names/name_table.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"
#include "base/memory.h"

namespace slimprof::internal {
namespace {

struct SortedText {
  std::string_view rest;  // What has not yet been compared.
  NameId id;
  uint32_t key_bytes = 0;
  uint64_t key = 0;
};

// Sorts by 8 bytes at a time. Mangled names have long common prefixes, which
// comparing whole strings would fetch again and again.
void SortTexts(std::span<SortedText> all) {
  constexpr size_t kFew = 12;
  const auto key_of = [](const SortedText& text) {
    return std::pair(text.key, text.key_bytes);
  };
  for (std::vector<std::span<SortedText>> groups = {all}; !groups.empty();) {
    const std::span<SortedText> texts = groups.back();
    groups.pop_back();
    if (texts.size() <= kFew) {
      std::ranges::sort(texts, {}, [](const SortedText& text) {
        return std::pair(text.rest, text.id);
      });
      continue;
    }
    for (SortedText& text : texts) {
      uint64_t bytes = 0;
      text.key_bytes = static_cast<uint32_t>(
          text.rest.copy(reinterpret_cast<char*>(&bytes), sizeof(bytes)));
      text.key = __builtin_bswap64(bytes);
      text.rest.remove_prefix(text.key_bytes);
    }
    if (!std::ranges::is_sorted(texts, {}, key_of))
      std::ranges::sort(texts, {}, key_of);
    for (size_t begin = 0, end = 0; begin < texts.size(); begin = end) {
      while (end < texts.size() && key_of(texts[end]) == key_of(texts[begin]))
        ++end;
      if (end - begin > 1 && texts[begin].key_bytes == sizeof(uint64_t))
        groups.push_back(texts.subspan(begin, end - begin));
    }
  }
}

}  // namespace

std::strong_ordering CompareNames(NameRef a, NameRef b) {
  if (a.has_text() != b.has_text()) return a.has_text() <=> b.has_text();
  return a.has_text() ? a.text() <=> b.text() : a.guid() <=> b.guid();
}

bool SameName(NameRef a, NameRef b) {
  return a.has_text() && b.has_text() ? a.text() == b.text()
                                      : a.guid() == b.guid();
}

void AppendName(NameRef name, std::string& out) {
  if (name.has_text()) {
    out.append(name.text());
  } else {
    absl::StrAppend(&out, static_cast<uint64_t>(name.guid()));
  }
}

bool NameTable::Equals(NameId id, NameRef name) const {
  std::string scratch;
  return SameName(Get(id, scratch), name);
}

std::optional<NameId> NameTable::Find(NameRef name) const {
  const auto position = index_.Find(*this, size(), ToNameId, name);
  if (!position) return std::nullopt;
  return ToNameId(*position);
}

uint64_t NameTable::HeapBytes() const {
  const auto* known = guids_.Peek();
  return index_.HeapBytes() + (known == nullptr ? 0 : AllocatedBytes(*known));
}

Guid NameTable::ComputeGuid(NameId id) const {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  std::string scratch;
  const NameRef name = Get(id, scratch);
  const Guid guid = name.guid();
  if (const std::vector<Guid>* kept = guids_.Peek()) {
    Slot(*kept, id).store(guid, kRelaxed);
  } else if (name.has_text()) {
    const size_t work =
        md5_work_.load(kRelaxed) + 1 + (name.text().size() / 1024);
    md5_work_.store(work, kRelaxed);
    if (work > size()) KeepGuids();
  }
  return guid;
}

std::strong_ordering NameTable::Compare(NameId a, NameId b) const {
  if (a == b || ordered()) return a <=> b;
  std::string first;
  std::string second;
  return CompareNames(Get(a, first), Get(b, second));
}

void NameTable::HashSpellings(std::span<const uint32_t> ids,
                              uint64_t* hashes) const {
  std::string scratch;
  for (const uint32_t id : ids)
    *hashes++ = HashSpelling(Get(ToNameId(id), scratch));
}

void NameTable::AppendTo(NameId id, std::string& out) const {
  std::string scratch;
  AppendName(Get(id, scratch), out);
}

std::string NameTable::ToString(NameId id) const {
  std::string text;
  AppendTo(id, text);
  return text;
}

size_t NameTable::CountBefore(NameRef name,
                              std::span<const NameId> sorted) const {
  std::string scratch;
  size_t low = 0;
  for (size_t high = size(); low < high;) {
    const size_t middle = (low + high) / 2;
    const NameId id = sorted.empty() ? ToNameId(middle) : sorted[middle];
    CompareNames(Get(id, scratch), name) < 0 ? low = middle + 1 : high = middle;
  }
  return low;
}

std::vector<NameId> NameTable::SortedIds() const {
  std::vector<NameId> ids(size());
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = ToNameId(i);
  if (!ordered()) Sort(ids);
  return ids;
}

void NameTable::Sort(std::span<NameId> ids) const {
  if (ordered()) {
    std::ranges::sort(ids);
    return;
  }
  // Fetches each name once, not once for each comparison.
  std::vector<std::pair<Guid, NameId>> guids;
  std::vector<SortedText> texts;
  std::deque<std::string> copies;
  std::string scratch;
  for (const NameId id : ids) {
    const NameRef name = Get(id, scratch);
    if (!name.has_text()) {
      guids.emplace_back(name.guid(), id);
    } else if (name.text().data() == scratch.data()) {
      texts.push_back({copies.emplace_back(name.text()), id});
    } else {
      texts.push_back({name.text(), id});
    }
  }
  std::ranges::sort(guids);
  SortTexts(texts);
  auto out = ids.begin();
  for (const auto& entry : guids) *out++ = entry.second;
  for (const SortedText& entry : texts) *out++ = entry.id;
}

}  // namespace slimprof::internal
