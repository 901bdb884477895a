#include "base/hash_table.h"

#include <cstddef>
#include <functional>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace slimprof::internal {
namespace {

int allocations_left = 0;

template <typename T>
struct ScarceAllocator {
  using value_type = T;

  ScarceAllocator() = default;
  template <typename Other>
  explicit ScarceAllocator(const ScarceAllocator<Other>& /*other*/) {}

  // What a table gives up stays reachable, for the leak checker.
  T* allocate(size_t count) {
    static auto& blocks = *new std::vector<void*>;
    if (allocations_left-- <= 0) throw std::bad_alloc();
    return static_cast<T*>(
        blocks.emplace_back(::operator new(count * sizeof(T))));
  }
  void deallocate(T* block, size_t /*count*/) { ::operator delete(block); }
  bool operator==(const ScarceAllocator&) const = default;
};

using ScarceMap = HashTable<
    absl::flat_hash_map<int, std::string, absl::Hash<int>, std::equal_to<>,
                        ScarceAllocator<std::pair<const int, std::string>>>>;

TEST(HashTable, IsEmptyAndSoundAfterItFailsToGrow) {
  for (int allowed = 0; allowed < 8; ++allowed) {
    allocations_left = allowed;
    ScarceMap map;
    EXPECT_THROW(for (int key = 0; key < 10000; ++key) map[key] = "short",
                 std::bad_alloc);
    EXPECT_TRUE(map.empty());
    EXPECT_THROW(map.reserve(100), std::bad_alloc);
    allocations_left = 1;
    EXPECT_TRUE(map.try_emplace(1, "one").second);
    EXPECT_THROW(ScarceMap{map}, std::bad_alloc);
    EXPECT_EQ(map.at(1), "one");
  }
}

}  // namespace
}  // namespace slimprof::internal
