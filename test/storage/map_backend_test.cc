// A map from outside the library, and the check that judges one.

#include "slimprof/map_backend.h"

#include <map>

#include "slimprof/backends/lazy.h"
#include "slimprof/bench/conformance.h"
#include "slimprof/layout.h"
#include "slimprof/merge.h"
#include "slimprof/select.h"
#include "slimprof/trim.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

enum class Flaw : uint8_t {
  kNone,
  kErasesNothing,
  kReservesAKey,
  kVisitsBackwards,
  kLosesEntriesWhenLarge,
  kFindsNothingWhenHuge,
  kIgnoresAKeysBit,
  kRunsOutOfMemory
};
Flaw flaw = Flaw::kNone;

// Has only the members that are required.
template <typename V>
class PlainMap {
 public:
  static constexpr bool kSorted = true;

  size_t size() const { return map_.size(); }
  const V* Find(uint64_t key) const {
    if (flaw == Flaw::kFindsNothingWhenHuge && map_.size() > 2000)
      return nullptr;
    const auto entry = map_.find(key);
    return entry == map_.end() ||
                   (flaw == Flaw::kReservesAKey && key == UINT64_MAX)
               ? nullptr
               : &entry->second;
  }
  V& operator[](uint64_t key) {
    if (flaw == Flaw::kRunsOutOfMemory) throw std::bad_alloc();
    if (flaw == Flaw::kIgnoresAKeysBit && key == uint64_t{1} << 52U) key = 0;
    if (flaw == Flaw::kLosesEntriesWhenLarge && map_.size() == 64 &&
        !map_.contains(key))
      map_.erase(map_.begin());
    return map_[key];
  }
  bool Erase(uint64_t key) {
    return flaw == Flaw::kErasesNothing ? map_.contains(key)
                                        : map_.erase(key) > 0;
  }
  void ForEach(auto visit) const {
    if (flaw == Flaw::kVisitsBackwards) {
      for (auto entry = map_.rbegin(); entry != map_.rend(); ++entry)
        visit(entry->first, entry->second);
    } else {
      for (const auto& [key, value] : map_) visit(key, value);
    }
  }

 private:
  std::map<uint64_t, V> map_;
};

template <typename V>
struct WithoutErase : PlainMap<V> {
  void Erase(uint64_t key) = delete;
};

static_assert(LocationMap<PlainMap> && !LocationMap<WithoutErase>);

Backend Plain() { return MapBackend<PlainMap>("plain"); }

class ConformanceTest : public testing::TestWithParam<Backend> {};

TEST_P(ConformanceTest, FollowsTheModel) {
  EXPECT_OK(bench::CheckConformance(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(All, ConformanceTest, testing::ValuesIn(Backends()),
                         BackendName);

TEST(MapBackendTest, APlainMapConforms) {
  EXPECT_OK(bench::CheckConformance(Plain(), 2));
}

TEST(MapBackendTest, TheCheckFindsEachFlaw) {
  for (const Flaw each :
       {Flaw::kErasesNothing, Flaw::kReservesAKey, Flaw::kVisitsBackwards,
        Flaw::kLosesEntriesWhenLarge}) {
    flaw = each;
    EXPECT_ERROR(bench::CheckConformance(Plain()), "plain, seed 1: editing f")
        << static_cast<int>(each);
  }
  for (const Flaw each :
       {Flaw::kFindsNothingWhenHuge, Flaw::kIgnoresAKeysBit}) {
    flaw = each;
    EXPECT_ERROR(bench::CheckConformance(Plain()), "filling a large map")
        << static_cast<int>(each);
  }
  flaw = Flaw::kRunsOutOfMemory;
  EXPECT_ERROR(bench::CheckConformance(Plain()), "out of memory");
  flaw = Flaw::kNone;
}

TEST(MapBackendTest, WorksWithTheOperations) {
  Dice dice(1);
  const std::string text = RandomText(dice, {.contexts = true, .probes = true});
  const std::vector<std::string> names = {RandomName(1), RandomName(2)};
  const auto results = [&](Backend backend) {
    const Profile profile = Parse(text, backend);
    std::string all;
    for (const Profile& result :
         std::array{Value(Flatten(profile)), Value(Nest(profile, true)),
                    Value(TrimProfile(profile, {.top = 3})).profile,
                    Value(SelectFunctions(profile, {names}, backend))}) {
      EXPECT_EQ(result.backend(), backend);
      all += Value(SerializeProfile(result));
    }
    return all;
  };
  EXPECT_TRUE(SameBytes(results(Plain()), results(ArenaBackend())));
}

TEST(MapBackendTest, IsNotTakenForAnotherOfItsName) {
  const Backend namesake = MapBackend<PlainMap>("arena");
  const std::vector<MergeInput> inputs = {
      {"a", 1, [](const ReadOptions&) { return Parse("f:1:1\n 1: 1\n"); }}};
  EXPECT_NE(namesake, ArenaBackend());
  EXPECT_OK(Value(MergeProfiles(inputs, namesake)).Edit("f"));
}

TEST(MapBackendTest, CountsTheEntriesOfAMapThatKeepsNoAccount) {
  const MemoryUsage usage =
      Parse("f:1:1\n 1: 1\n 2: 1\n 3: 1\n", Plain()).GetMemoryUsage();
  EXPECT_EQ(usage.records, 3 * 16U);
}

}  // namespace
}  // namespace slimprof::test
