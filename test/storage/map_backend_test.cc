// A map from outside the library, and the check that judges one.

#include "slimprof/map_backend.h"

#include <array>
#include <atomic>
#include <map>
#include <unordered_map>

#include "slimprof/backends/lazy.h"
#include "slimprof/backends/llvm22.h"
#include "slimprof/backends/sortedvec.h"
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

enum class Role : uint8_t {
  kRecords,
  kCallSites,
  kCallees,
  kCallTargets,
  kFunctions
};
enum class RoleFlaw : uint8_t {
  kNone,
  kErasesNothing,
  kIgnoresAKeysBit,
  kHasShortKeys,
  kFillsUp
};
Role flawed_role = Role::kRecords;
RoleFlaw role_flaw = RoleFlaw::kNone;
std::atomic<int> reserved_keys_given = 0;

// Asks for all that the contract allows: it reserves keys, both common and
// rare, and its constructor is explicit.
template <Role kRole, typename V>
class FussyMap {
 public:
  static constexpr bool kSorted = kRole != Role::kCallSites;
  static constexpr std::array<uint64_t, 4> kReservedKeys = {UINT64_MAX, 0, 2,
                                                            UINT64_MAX - 1};

  explicit FussyMap(int /*buckets*/ = 0) {}

  size_t size() const { return map_.size(); }
  const V* Find(uint64_t key) const {
    const auto entry = map_.find(Take(key));
    return entry == map_.end() ? nullptr : &entry->second;
  }
  V& operator[](uint64_t key) {
    if (Has(RoleFlaw::kFillsUp) && size() == 1024 && Find(key) == nullptr)
      map_.erase(map_.begin());
    return map_[Take(key)];
  }
  bool Erase(uint64_t key) {
    return Has(RoleFlaw::kErasesNothing) ? map_.contains(key)
                                         : map_.erase(Take(key)) > 0;
  }
  void ForEach(auto visit) const {
    for (const auto& [key, value] : map_) visit(key, value);
  }

 private:
  static bool Has(RoleFlaw which) {
    return flawed_role == kRole && role_flaw == which;
  }
  static uint64_t Take(uint64_t key) {
    for (const uint64_t reserved : kReservedKeys) {
      if (key == reserved) ++reserved_keys_given;
    }
    if (Has(RoleFlaw::kHasShortKeys)) return static_cast<uint16_t>(key);
    return Has(RoleFlaw::kIgnoresAKeysBit) ? key & ~uint64_t{64} : key;
  }

  std::map<uint64_t, V> map_;
};

struct FussyContainers : DefaultContainers {
  template <typename V>
  using Records = FussyMap<Role::kRecords, V>;
  template <typename V>
  using CallSites = FussyMap<Role::kCallSites, V>;
  template <typename V>
  using Callees = FussyMap<Role::kCallees, V>;
  template <typename V>
  using CallTargets = FussyMap<Role::kCallTargets, V>;
  template <typename V>
  using Functions = FussyMap<Role::kFunctions, V>;
};

Backend Fussy() { return MapBackend<FussyContainers>("fussy"); }

// An aggregate, whose `{}` the explicit constructor forbids.
template <typename V>
struct AroundExplicit : FussyMap<Role::kRecords, V> {};

static_assert(LocationMap<AroundExplicit>);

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

TEST(MapBackendTest, NoRoleIsGivenAKeyThatItsMapReserves) {
  reserved_keys_given = 0;
  EXPECT_OK(bench::CheckConformance(Fussy()));
  EXPECT_EQ(reserved_keys_given, 0);
}

TEST(MapBackendTest, TheCheckFindsAFlawInEachRole) {
  role_flaw = RoleFlaw::kErasesNothing;
  for (const Role role : {Role::kRecords, Role::kCallSites, Role::kCallees,
                          Role::kCallTargets, Role::kFunctions}) {
    flawed_role = role;
    EXPECT_ERROR(bench::CheckConformance(Fussy()), "fussy, seed 1: ")
        << static_cast<int>(role);
  }
  // This one shows only among many names.
  role_flaw = RoleFlaw::kIgnoresAKeysBit;
  for (const auto& [role, step] :
       {std::pair(Role::kCallees, "adding many callees"),
        std::pair(Role::kCallTargets, "adding many call targets"),
        std::pair(Role::kFunctions, "adding many functions")}) {
    flawed_role = role;
    EXPECT_ERROR(bench::CheckConformance(Fussy()), step);
  }
  role_flaw = RoleFlaw::kNone;
}

// A real profile has more names than 16 bits can number.
TEST(MapBackendTest, TheCheckFindsFlawsThatNeedALargeProfile) {
  for (const auto& [role, which] :
       {std::pair(Role::kCallSites, RoleFlaw::kFillsUp),
        std::pair(Role::kCallees, RoleFlaw::kHasShortKeys),
        std::pair(Role::kCallTargets, RoleFlaw::kHasShortKeys),
        std::pair(Role::kFunctions, RoleFlaw::kHasShortKeys)}) {
    flawed_role = role;
    role_flaw = which;
    EXPECT_ERROR(bench::CheckConformance(Fussy()), "using many names")
        << static_cast<int>(role);
  }
  role_flaw = RoleFlaw::kNone;
}

TEST(MapBackendTest, AccountsForEachRole) {
  const std::string text =
      "f:9:1\n 1: 3 a:1 b:1 c:1\n 2: 1\n 3: g:1\n 3: h:1\ng:1:1\n";
  const MemoryUsage usage = Parse(text, Llvm22Backend()).GetMemoryUsage();
  // A name takes 16 bytes there, and a count or a pointer 8. An entry of a tree
  // has 32 more, and one of a hash map 16.
  std::unordered_map<int, int> three;
  for (const int key : {1, 2, 3}) three[key] = key;
  EXPECT_EQ(usage.call_targets, (3 * 40) + (three.bucket_count() * 8));
  EXPECT_EQ(usage.callees, 2 * 56U);
  EXPECT_EQ(usage.call_sites, 32 + 8 + sizeof(std::map<int, int>));
  EXPECT_EQ(usage.index, usage.call_sites + usage.callees + usage.functions);
  EXPECT_GT(usage.records, usage.call_targets);
  // A list of two pointers.
  EXPECT_EQ(Parse(text, SortedVecBackend()).GetMemoryUsage().callees,
            sizeof(std::vector<void*>) + (2 * sizeof(void*)));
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
  EXPECT_TRUE(SameBytes(results(Fussy()), results(ArenaBackend())));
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
