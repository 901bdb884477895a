// Unites tables of names into one ordered table, and gives a map for each from
// its old ids to the new. Every table is walked in name order, and a heap picks
// the least next string, so equal strings meet and no string is hashed. A name
// that is only a GUID joins the string that hashes to it, if any table has one.
// The other GUIDs take the first ids. Threads merge ranges of strings, and then
// pack slices of the result.
#include "names/name_merge.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/hash_table.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "names/packed_names.h"
#include "names/sort_by_guid.h"

namespace slimprof::internal {
namespace {

// For the budget of threads: about what one holds, and what a name comes with.
constexpr uint64_t kWorkerBytes = uint64_t{2} << 20U;
constexpr uint64_t kNameBytes = 128;

// The strings of one table, by their rank in name order.
class RankedTexts {
 public:
  explicit RankedTexts(const NameTable& table) : table_(&table) {
    if (size() > 0 && !table.ordered()) order_ = table.SortedIds();
  }

  const NameTable& table() const { return *table_; }
  size_t size() const { return table_->size() - guids_; }
  NameId operator[](size_t rank) const {
    return order_.empty() ? ToNameId(guids_ + rank) : order_[guids_ + rank];
  }
  size_t CountBefore(std::string_view text) const {
    return size() == 0 ? 0 : table_->CountBefore(text, order_) - guids_;
  }

 private:
  const NameTable* table_;
  size_t guids_ = table_->guid_only_count();
  std::vector<NameId> order_;
};

// Walks the strings of one table from one rank up to another.
struct TextCursor {
  bool Advance() {
    if (next == end) return false;
    id = texts[next++];
    text = reader.Get(id).text();
    return true;
  }

  uint32_t table;
  const RankedTexts& texts;
  size_t next;
  size_t end;
  NameReader reader = NameReader(texts.table());
  NameId id = kNoName;
  std::string_view text = {};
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

struct TextUse {
  uint32_t table;
  NameId id;
};

// The strings that lie between two others, numbered from 0.
struct TextRange {
  std::vector<std::pair<size_t, size_t>> ranks;  // By table.
  std::vector<TextUse> distinct;
  // Those that some table has as a GUID.
  std::vector<std::pair<Guid, size_t>> hashed;
  std::string last;
};

class NameMerger {
 public:
  NameMerger(std::span<const std::shared_ptr<const NameTable>> tables,
             int threads)
      : tables_(tables), threads_(threads), maps_(tables.size()) {}

  absl::StatusOr<MergedNames> Run() {
    for (const auto& table : tables_)
      text_count_ += texts_.emplace_back(*table).size();
    CollectGuids();
    if (tables_.size() != 1 || !tables_[0]->ordered())
      RETURN_IF_ERROR(MergeTexts());
    std::vector<Guid> guids = NumberGuids();

    if (guids.size() + text_count_ > kMaxIds) return OutOfIds("names");
    PackedNames::Builder builder;
    RETURN_IF_ERROR(PackTexts(builder));
    for ([[maybe_unused]] size_t t = 0; const auto& table : tables_) {
      assert(IsTrue(maps_[t], *table, guids.size() + text_count_));
      table->Release();
      ++t;
    }
    return MergedNames{builder.Finish(std::move(guids)), std::move(maps_)};
  }

 private:
  void CollectGuids() {
    std::string scratch;
    for (uint32_t t = 0; t < tables_.size(); ++t) {
      const NameTable& table = *tables_[t];
      size_t left = table.guid_only_count();
      if (tables_.size() == 1) ReserveToFill(guid_uses_, left);
      for (size_t i = 0; left > 0; ++i) {
        if (table.HasText(ToNameId(i))) continue;
        guid_uses_.push_back(
            {table.Get(ToNameId(i), scratch).guid(), t, ToNameId(i)});
        --left;
      }
    }
    SortByGuid(std::span(guid_uses_));
  }

  // Strings that cut all of them into ranges of about one size.
  std::vector<std::string> ChooseBounds() const {
    constexpr size_t kMostRanges = 64;
    constexpr size_t kSamplesPerRange = 16;
    const size_t ranges =
        std::min(kMostRanges, text_count_ / PackedNames::kSliceNames);
    if (ranges < 2) return {};
    const size_t step = text_count_ / (ranges * kSamplesPerRange);
    std::vector<std::string> samples;
    for (size_t rank = 0; const RankedTexts& texts : texts_) {
      for (; rank < texts.size(); rank += step)
        samples.push_back(texts.table().ToString(texts[rank]));
      rank -= texts.size();
    }
    std::ranges::sort(samples);
    std::vector<std::string> bounds;
    for (size_t i = 1; i < ranges; ++i)
      bounds.push_back(std::move(samples[i * kSamplesPerRange]));
    return bounds;
  }

  // Numbers the strings from 0, since the count of GUIDs is not yet known.
  absl::Status MergeTexts() {
    for (size_t t = 0; t < tables_.size(); ++t)
      maps_[t].ids.assign(tables_[t]->size(), kNoName);
    const std::vector<std::string> bounds = ChooseBounds();
    const Work work{bounds.size() + 1, threads_, kWorkerBytes,
                    kNameBytes * text_count_};
    PerWorker<TextRange> ranges(work);
    RETURN_IF_ERROR(RunTasks(
        work,
        [&](size_t worker, size_t i) {
          TextRange& range = ranges[worker] = {};
          for (const RankedTexts& texts : texts_) {
            range.ranks.emplace_back(
                i == 0 ? 0 : texts.CountBefore(bounds[i - 1]),
                i == bounds.size() ? texts.size()
                                   : texts.CountBefore(bounds[i]));
          }
          MergeRange(range);
          return absl::OkStatus();
        },
        [&](size_t worker, size_t /*i*/) {
          AddRange(ranges[worker]);
          return absl::OkStatus();
        }));
    text_count_ = distinct_.size();
    return absl::OkStatus();
  }

  void MergeRange(TextRange& range) {
    std::vector<TextCursor> cursors;
    cursors.reserve(texts_.size());  // They must not move.
    std::vector<TextCursor*> heap;
    for (uint32_t t = 0; const auto& [begin, end] : range.ranks) {
      cursors.push_back({t, texts_[t], begin, end});
      range.distinct.reserve(end - begin);
      if (cursors.back().Advance()) heap.push_back(&cursors.back());
      ++t;
    }
    std::ranges::sort(heap, {}, &TextCursor::text);
    while (!heap.empty()) {
      std::ranges::pop_heap(heap, std::greater(), &TextCursor::text);
      TextCursor& least = *heap.back();
      if (range.distinct.empty() || least.text != range.last)
        AddDistinct(least, range);
      maps_[least.table].ids[Index(least.id)] =
          ToNameId(range.distinct.size() - 1);
      if (least.Advance()) {
        std::ranges::push_heap(heap, std::greater(), &TextCursor::text);
      } else {
        heap.pop_back();
      }
    }
  }

  void AddDistinct(const TextCursor& cursor, TextRange& range) const {
    range.last = cursor.text;
    if (!guid_uses_.empty()) {
      const Guid guid = GuidOf(cursor.text);
      if (std::ranges::binary_search(guid_uses_, guid, {}, &GuidUse::guid))
        range.hashed.emplace_back(guid, range.distinct.size());
    }
    range.distinct.push_back({cursor.table, cursor.id});
  }

  void AddRange(const TextRange& range) {
    const size_t first = distinct_.size();
    for (size_t t = 0; t < texts_.size(); ++t) {
      for (size_t rank = range.ranks[t].first; rank < range.ranks[t].second;
           ++rank) {
        NameId& id = maps_[t].ids[Index(texts_[t][rank])];
        id = ToNameId(Index(id) + first);
      }
    }
    for (const auto& [guid, number] : range.hashed)
      text_of_guid_.try_emplace(guid, first + number);
    distinct_.insert(distinct_.end(), range.distinct.begin(),
                     range.distinct.end());
  }

  absl::Status PackTexts(PackedNames::Builder& all) const {
    const Slices slices{text_count_, PackedNames::kSliceNames};
    const Work work{slices.size(), threads_, kWorkerBytes,
                    kNameBytes * text_count_};
    PerWorker<PackedNames::Builder> builders(work);
    return RunTasks(
        work,
        [&](size_t worker, size_t task) {
          std::vector<NameReader> readers;
          readers.reserve(tables_.size());
          for (const auto& table : tables_) readers.emplace_back(*table);
          for (auto [i, end] = slices[task]; i < end; ++i) {
            const TextUse use =
                distinct_.empty() ? TextUse{0, texts_[0][i]} : distinct_[i];
            builders[worker].Add(readers[use.table].Get(use.id).text());
          }
          builders[worker].ClosePage();
          return absl::OkStatus();
        },
        [&](size_t worker, size_t /*task*/) {
          all.Append(builders[worker]);
          return absl::OkStatus();
        });
  }

  // Gives the first ids to the GUIDs that found no string.
  std::vector<Guid> NumberGuids() {
    std::vector<Guid> guids;
    if (tables_.size() == 1) ReserveToFill(guids, guid_uses_.size());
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
  int threads_;
  std::vector<NameMap> maps_;
  std::vector<RankedTexts> texts_;  // By table.
  size_t text_count_ = 0;           // With repeats, until they are merged.
  std::vector<TextUse> distinct_;   // Empty for a lone table that is ordered.
  std::vector<GuidUse> guid_uses_;  // By GUID.
  HashMap<Guid, size_t> text_of_guid_;
};

}  // namespace

absl::StatusOr<MergedNames> MergeNameTables(
    std::span<const std::shared_ptr<const NameTable>> tables, int threads) {
  if (tables.size() == 1 &&
      dynamic_cast<const PackedNames*>(tables[0].get()) != nullptr) {
    return MergedNames{tables[0], std::vector<NameMap>(1)};
  }
  return NameMerger(tables, threads).Run();
}

}  // namespace slimprof::internal
