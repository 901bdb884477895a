// Tables of names against a sorted set of strings.

#include <algorithm>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "names/name_merge.h"
#include "names/name_pool.h"
#include "names/packed_names.h"
#include "names/sort_by_guid.h"
#include "support/checks.h"

namespace slimprof::internal {
namespace {

using test::Value;

// Names of a few pieces each, so that they share their beginnings and ends.
std::set<std::string> Names(size_t count, size_t longest_piece) {
  std::mt19937_64 random(count);
  std::vector<std::string> pieces(40);
  for (std::string& piece : pieces) {
    piece.resize(1 + (random() % longest_piece));
    for (char& byte : piece) byte = static_cast<char>(random());
  }
  std::set<std::string> names = {""};
  while (names.size() < count) {
    std::string name;
    for (size_t left = 1 + (random() % 4); left > 0; --left)
      name += pieces[random() % pieces.size()];
    names.insert(name);
  }
  return names;
}

void ExpectHolds(const NameTable& table, const std::set<std::string>& names) {
  ASSERT_EQ(table.size() - table.guid_only_count(), names.size());
  NameReader reader(table);
  for (size_t i = table.guid_only_count(); std::string name : names) {
    const NameId id = ToNameId(i++);
    ASSERT_TRUE(reader.Get(id).text() == name) << i;
    ASSERT_TRUE(table.ToString(id) == name) << i;
    ASSERT_TRUE(table.Equals(id, name)) << i;
    ASSERT_FALSE(table.Equals(id, name + "x")) << i;
    for (size_t at = i % 7; at < name.size(); at += 1 + (name.size() / 5)) {
      ++name[at];
      ASSERT_FALSE(table.Equals(id, name)) << i << " at " << at;
      --name[at];
    }
  }
}

TEST(PackedNames, GivesBackNamesOfEveryLength) {
  // The last has prefixes, tails and blocks too long for their fields.
  for (const auto& [count, longest] : {std::pair(1, 1),
                                       {16, 3},
                                       {17, 40},
                                       {3000, 4},
                                       {3000, 60},
                                       {400, 12000}}) {
    const std::set<std::string> names = Names(count, longest);
    PackedNames::Builder builder;
    for (const std::string& name : names) builder.Add(name);
    ExpectHolds(*builder.Finish(), names);
  }
}

TEST(PackedNames, StoresACommonEndOnce) {
  const std::string end(200, 'e');
  PackedNames::Builder builder;
  for (int i = 1000; i < 2000; ++i) builder.Add(std::to_string(i) + end);
  EXPECT_LT(builder.Finish()->HeapBytes(), 1000 * end.size() / 10);
}

TEST(MergeNameTables, ConcurrentRangesGiveTheSortedUnion) {
  const std::set<std::string> names =
      Names((2 * PackedNames::kSliceNames) + 5, 12);
  std::vector<std::shared_ptr<const NameTable>> tables;
  for (const size_t step : {1, 2, 1000}) {
    const auto pool = std::make_shared<NamePool>();
    for (size_t i = 0; const std::string& name : names | std::views::reverse) {
      if (++i % step == 0)
        Value(pool->Intern(step == 1000 ? NameRef(GuidOf(name)) : name));
    }
    tables.push_back(pool);
  }
  tables.push_back(Value(MergeNameTables({&tables[1], 1})).names);
  std::set<uint64_t> sizes;
  for (const int threads : {1, 3}) {
    const MergedNames merged = Value(MergeNameTables(tables, threads));
    sizes.insert(merged.names->HeapBytes());
    EXPECT_EQ(merged.names->guid_only_count(), 0U);
    ExpectHolds(*merged.names, names);
    for (size_t t = 0; t < tables.size(); ++t) {
      for (const auto [id, name] : NameReader(*tables[t]))
        ASSERT_TRUE(merged.names->Equals(merged.maps[t](id), name)) << t;
    }
  }
  EXPECT_EQ(sizes.size(), 1U);
}

TEST(NameTable, ConcurrentReadersGetTheSameGuidsOnceTheyAreKept) {
  NamePool pool;
  for (int i = 0; i < 100; ++i) Value(pool.Intern(std::to_string(i)));
  const uint64_t bytes = pool.HeapBytes();
  const auto ask = [&](size_t /*worker*/, size_t task) {
    const size_t i = task % pool.size();
    EXPECT_TRUE(pool.GuidAt(ToNameId(i)) == GuidOf(std::to_string(i))) << i;
    return absl::OkStatus();
  };
  ASSERT_OK(RunTasks({100}, ask));
  EXPECT_EQ(pool.HeapBytes(), bytes);
  ASSERT_OK(RunTasks({5000, 2}, ask));
  EXPECT_GE(pool.HeapBytes(), bytes + (100 * sizeof(Guid)));
  Value(pool.Intern("100"));
  ASSERT_OK(RunTasks({202}, ask));
}

TEST(SortByGuid, SortsEvenAndUnevenNumbers) {
  struct Item {
    Guid guid;
    bool operator==(const Item&) const = default;
  };
  for (const uint64_t mask :
       {~uint64_t{0}, uint64_t{0xfff}, uint64_t{0x0101} << 48U, uint64_t{0}}) {
    std::mt19937_64 random(mask);
    std::vector<Item> items(20000);
    for (Item& item : items) item.guid = Guid{random() & mask};
    std::vector<Item> sorted = items;
    std::ranges::sort(sorted, {}, &Item::guid);
    SortByGuid(std::span(items));
    EXPECT_TRUE(items == sorted) << mask;
  }
}

}  // namespace
}  // namespace slimprof::internal
