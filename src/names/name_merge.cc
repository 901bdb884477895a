// Unites tables of names into one ordered table, and gives a map for each from
// its old ids to the new. Every table is walked in name order, and a heap picks
// the least next string, so equal strings meet and no string is hashed. A name
// that is only a GUID joins the string that hashes to it, if any table has one.
// The other GUIDs take the first ids.
#include "names/name_merge.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <functional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "names/packed_names.h"

namespace slimprof::internal {
namespace {

// Walks the strings of one table in order.
class TextCursor {
 public:
  TextCursor(const NameTable& table, NameMap& map)
      : table_(table), reader_(table), map_(map) {
    if (table.guid_only_count() == table.size()) {
      next_ = table.size();
      return;
    }
    if (!table.ordered()) order_ = table.SortedIds();
    next_ = table.guid_only_count();
  }

  bool Advance() {
    if (next_ == table_.size()) return false;
    id_ = order_.empty() ? ToNameId(next_) : order_[next_];
    ++next_;
    text_ = reader_.Get(id_).text();
    return true;
  }

  std::string_view text() const { return text_; }
  void MapTo(size_t id) {
    if (!map_.ids.empty()) map_.ids[Index(id_)] = ToNameId(id);
  }

 private:
  const NameTable& table_;
  NameReader reader_;
  NameMap& map_;
  std::vector<NameId> order_;
  size_t next_ = 0;
  NameId id_ = kNoName;
  std::string_view text_;
};

// Whether `map` leads into a table of `size` names, and keeps order if it says
// so.
[[maybe_unused]] bool IsTrue(const NameMap& map, const NameTable& from,
                             size_t size) {
  // An ordered table needs no list, which the heap's figures would show.
  const auto sorted = from.ordered() ? std::vector<NameId>() : from.SortedIds();
  NameId last = kNoName;
  for (size_t i = 0; i < from.size(); ++i) {
    const NameId id = sorted.empty() ? ToNameId(i) : sorted[i];
    if (Index(map(id)) >= size ||
        (map.keeps_order && last != kNoName &&
         from.Compare(last, id) != (map(last) <=> map(id)))) {
      return false;
    }
    last = id;
  }
  return true;
}

struct GuidUse {
  Guid guid;
  uint32_t table;
  NameId id;
};

class NameMerger {
 public:
  explicit NameMerger(std::span<const std::shared_ptr<const NameTable>> tables)
      : tables_(tables), maps_(tables.size()) {}

  absl::StatusOr<MergedNames> Run() {
    if (tables_.size() != 1 || !tables_[0]->ordered()) {
      for (size_t t = 0; t < tables_.size(); ++t) {
        maps_[t].ids.assign(tables_[t]->size(), kNoName);
      }
    }
    CollectGuids();
    MergeTexts();
    std::vector<Guid> guids = NumberGuids();
    if (guids.size() + builder_.text_count() > kMaxIds)
      return OutOfIds("names");
    for ([[maybe_unused]] size_t t = 0; const auto& table : tables_) {
      assert(IsTrue(maps_[t], *table, guids.size() + builder_.text_count()));
      table->Release();
      ++t;
    }
    return MergedNames{builder_.Finish(std::move(guids)), std::move(maps_)};
  }

 private:
  void CollectGuids() {
    std::string scratch;
    for (uint32_t t = 0; t < tables_.size(); ++t) {
      const NameTable& table = *tables_[t];
      size_t left = table.guid_only_count();
      guid_uses_.reserve(tables_.size() == 1 ? left : 0);
      for (size_t i = 0; left > 0; ++i) {
        if (table.HasText(ToNameId(i))) continue;
        guid_uses_.push_back(
            {table.Get(ToNameId(i), scratch).guid(), t, ToNameId(i)});
        --left;
      }
    }
    std::ranges::sort(guid_uses_, {}, &GuidUse::guid);
  }

  // Numbers the strings from 0, since the count of GUIDs is not yet known.
  void MergeTexts() {
    std::deque<TextCursor> cursors;
    std::vector<TextCursor*> heap;
    for (size_t t = 0; t < tables_.size(); ++t) {
      TextCursor& cursor = cursors.emplace_back(*tables_[t], maps_[t]);
      if (cursor.Advance()) heap.push_back(&cursor);
    }
    std::ranges::sort(heap, {}, &TextCursor::text);
    while (!heap.empty()) {
      std::ranges::pop_heap(heap, std::greater(), &TextCursor::text);
      TextCursor& least = *heap.back();
      if (builder_.Add(least.text()) && !guid_uses_.empty()) {
        const Guid guid = GuidOf(least.text());
        if (std::ranges::binary_search(guid_uses_, guid, {}, &GuidUse::guid)) {
          text_of_guid_.try_emplace(guid, builder_.text_count() - 1);
        }
      }
      least.MapTo(builder_.text_count() - 1);
      if (least.Advance()) {
        std::ranges::push_heap(heap, std::greater(), &TextCursor::text);
      } else {
        heap.pop_back();
      }
    }
  }

  // Gives the first ids to the GUIDs that found no string.
  std::vector<Guid> NumberGuids() {
    std::vector<Guid> guids;
    for (const GuidUse& use : guid_uses_) {
      if ((guids.empty() || guids.back() != use.guid) &&
          !text_of_guid_.contains(use.guid)) {
        guids.push_back(use.guid);
      }
    }
    for (NameMap& map : maps_) {
      for (NameId& id : map.ids) id = ToNameId(Index(id) + guids.size());
    }
    size_t next = 0;
    for (const GuidUse& use : guid_uses_) {
      NameMap& map = maps_[use.table];
      if (map.ids.empty()) continue;
      if (const auto text = text_of_guid_.find(use.guid);
          text != text_of_guid_.end()) {
        map.ids[Index(use.id)] = ToNameId(guids.size() + text->second);
        map.keeps_order = false;
      } else {
        while (guids[next] != use.guid) ++next;
        map.ids[Index(use.id)] = ToNameId(next);
      }
    }
    return guids;
  }

  std::span<const std::shared_ptr<const NameTable>> tables_;
  std::vector<NameMap> maps_;
  std::vector<GuidUse> guid_uses_;  // By GUID.
  absl::flat_hash_map<Guid, size_t> text_of_guid_;
  PackedNames::Builder builder_;
};

}  // namespace

absl::StatusOr<MergedNames> MergeNameTables(
    std::span<const std::shared_ptr<const NameTable>> tables) {
  if (tables.size() == 1 &&
      dynamic_cast<const PackedNames*>(tables[0].get()) != nullptr) {
    return MergedNames{tables[0], std::vector<NameMap>(1)};
  }
  return NameMerger(tables).Run();
}

}  // namespace slimprof::internal
