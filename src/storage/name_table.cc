#include "storage/name_table.h"

#include <algorithm>
#include <deque>

#include "absl/strings/str_cat.h"

namespace slimprof::internal {

std::strong_ordering CompareNames(NameRef a, NameRef b) {
  if (a.has_text() != b.has_text()) return a.has_text() <=> b.has_text();
  return a.has_text() ? a.text() <=> b.text() : a.guid() <=> b.guid();
}

bool SameName(NameRef a, NameRef b) {
  return a.has_text() && b.has_text() ? a.text() == b.text()
                                      : a.guid() == b.guid();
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

uint64_t NameTable::HeapBytes() const { return index_.HeapBytes(); }

Guid NameTable::GuidAt(NameId id) const {
  std::string scratch;
  return Get(id, scratch).guid();
}

std::strong_ordering NameTable::Compare(NameId a, NameId b) const {
  if (a == b || ordered()) return a <=> b;
  std::string first;
  std::string second;
  return CompareNames(Get(a, first), Get(b, second));
}

void NameTable::AppendTo(NameId id, std::string& out) const {
  std::string scratch;
  const NameRef name = Get(id, scratch);
  if (name.has_text()) {
    out.append(name.text());
  } else {
    absl::StrAppend(&out, static_cast<uint64_t>(name.guid()));
  }
}

std::string NameTable::ToString(NameId id) const {
  std::string text;
  AppendTo(id, text);
  return text;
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
  std::vector<std::pair<std::string_view, NameId>> texts;
  std::deque<std::string> copies;
  std::string scratch;
  for (const NameId id : ids) {
    const NameRef name = Get(id, scratch);
    if (!name.has_text()) {
      guids.emplace_back(name.guid(), id);
    } else if (name.text().data() == scratch.data()) {
      texts.emplace_back(copies.emplace_back(name.text()), id);
    } else {
      texts.emplace_back(name.text(), id);
    }
  }
  std::ranges::sort(guids);
  std::ranges::sort(texts);
  auto out = ids.begin();
  for (const auto& entry : guids) *out++ = entry.second;
  for (const auto& entry : texts) *out++ = entry.second;
}

}  // namespace slimprof::internal
