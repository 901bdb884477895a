// Turns maps of your own into an editable Backend, which every reader,
// writer and operation takes. It needs C++20. docs/own_backend.md walks
// through an example.
//
//   Backend BTreeBackend() { return MapBackend<BTreeMap>("btree"); }
//
// That is one map for records and call sites. DefaultContainers, below, takes a
// map for each role. A map is a template over its value type V, with these
// members.
//
//   Map();                               An empty one. It may be explicit.
//   static constexpr bool kSorted;       Whether ForEach() goes by key.
//   size_t size() const;
//   const V* Find(uint64_t key) const;   Null if the key is absent.
//   V& operator[](uint64_t key);         Inserts V() if the key is absent.
//   bool Erase(uint64_t key);            Whether the key was there.
//   void ForEach(Visit visit) const;     Calls visit(key, value) for each.
//
// These are used if they exist.
//
//   void Reserve(size_t size);           Comes before that many insertions.
//   uint64_t FirstKey() const;           The least key; there is one.
//   size_t EntryBytes() const;           The size of an entry's heap block, if
//                                        each has its own.
//   size_t AllocatedBytes() const;       The size of the map's one heap block,
//                                        if it has no other but those.
//   static constexpr std::array<uint64_t, N> kReservedKeys;
//                                        Keys that the map is never given.
//
// Any other 64-bit number may be a key. A V can be moved but not copied, and
// the map may move it at any insertion or erasure. A map is never copied, and
// only those of callees and of call targets are moved. Const members may be
// called from several threads at once. A map that runs out of memory throws
// std::bad_alloc.
#ifndef SLIMPROF_MAP_BACKEND_H_
#define SLIMPROF_MAP_BACKEND_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include "slimprof/backend.h"
#include "slimprof/internal/map_store.h"
#include "slimprof/internal/role_map.h"
#include "slimprof/internal/sorted_vector.h"

namespace slimprof {

namespace internal {

// Asks no more of a value type than the contract grants.
struct SomeValue {
  std::unique_ptr<int> moves_only;
};

template <typename Map>
concept SaysIfSorted = requires { typename std::bool_constant<Map::kSorted>; };
template <typename Map>
concept HasSize = requires(const Map map) {
  { map.size() } -> std::convertible_to<size_t>;
};
template <typename Map>
concept HasFind = requires(const Map map, uint64_t key) {
  { map.Find(key) } -> std::same_as<const SomeValue*>;
};
template <typename Map>
concept HasSubscript = requires(Map map, uint64_t key) {
  { map[key] } -> std::same_as<SomeValue&>;
};
template <typename Map>
concept HasErase = requires(Map map, uint64_t key) {
  { map.Erase(key) } -> std::same_as<bool>;
};
template <typename Map>
concept HasForEach =
    requires(const Map map) { map.ForEach([](uint64_t, const SomeValue&) {}); };

template <typename Map>
concept HasAll =
    std::is_default_constructible_v<Map> && SaysIfSorted<Map> && HasSize<Map> &&
    HasFind<Map> && HasSubscript<Map> && HasErase<Map> && HasForEach<Map>;

template <typename Map>
concept Moves =
    std::is_move_constructible_v<Map> && std::is_move_assignable_v<Map>;

template <typename Map>
concept IsOurs = std::same_as<Map, BuiltIn> || std::same_as<Map, ListInRecord>;

template <typename Map, bool kMoved = false>
concept FitsRole = IsOurs<Map> || (HasAll<Map> && (!kMoved || Moves<Map>));

// One compile error for each member that is missing.
template <typename Map>
void ExplainMembers() {
  static_assert(std::is_default_constructible_v<Map>,
                "the map needs a default constructor");
  static_assert(SaysIfSorted<Map>,
                "the map needs: static constexpr bool kSorted");
  static_assert(HasSize<Map>, "the map needs: size_t size() const");
  static_assert(HasFind<Map>,
                "the map needs: const V* Find(uint64_t key) const");
  static_assert(HasSubscript<Map>,
                "the map needs: V& operator[](uint64_t key)");
  static_assert(HasErase<Map>, "the map needs: bool Erase(uint64_t key)");
  static_assert(HasForEach<Map>,
                "the map needs: template <typename Visit> void ForEach(Visit "
                "visit) const");
}

template <typename... Maps>
void Explain() {
  (
      [] {
        if constexpr (!IsOurs<Maps>) ExplainMembers<Maps>();
      }(),
      ...);
}

}  // namespace internal

// Whether `Map` has the members that are required above.
template <template <typename> class Map>
concept LocationMap = internal::HasAll<Map<internal::SomeValue>>;

// A container for each role. Derive from this, and name those that you change:
//
//   struct Mine : DefaultContainers {
//     template <typename V>
//     using CallTargets = BTreeMap<V>;
//   };
//   Backend MyBackend() { return MapBackend<Mine>("mine"); }
//
// The defaults are those of the backend sortedvec, and their types are free to
// change.
struct DefaultContainers {
  // In each node, by location. The node's vtable counts are in one too.
  template <typename V>
  using Records = internal::SortedVector<V>;
  // In each node, by location.
  template <typename V>
  using CallSites = internal::SortedVector<V>;
  // In each call site, by name.
  template <typename V>
  using Callees = internal::BuiltIn;
  // In each record, by name. The default is CallTargets::kApart, below.
  template <typename V>
  using CallTargets = internal::BuiltIn;
  // In the profile, by name or context.
  template <typename V>
  using Functions = internal::BuiltIn;

  // For a model of another program's layout: unused bytes in each node, and
  // beside the name of each entry in your Callees and CallTargets.
  static constexpr size_t kNodePadding = 0;
  static constexpr size_t kNamePadding = 0;
};

// `name` must outlive the backend, as a literal does.
template <typename Containers>
Backend MapBackend(std::string_view name) {
  // A constraint would enter the symbol, which a heap profile cannot demangle.
  static_assert(std::derived_from<Containers, DefaultContainers>,
                "the struct needs to derive from slimprof::DefaultContainers");
  using internal::FitsRole;
  using Records = Containers::template Records<internal::SomeValue>;
  using CallSites = Containers::template CallSites<internal::SomeValue>;
  using Callees = Containers::template Callees<internal::SomeValue>;
  using Targets = Containers::template CallTargets<internal::SomeValue>;
  using Functions = Containers::template Functions<internal::SomeValue>;
  internal::Explain<Records, CallSites, Callees, Targets, Functions>();
  static_assert(internal::Moves<Callees> && internal::Moves<Targets>,
                "a map of callees or of call targets needs to be movable");
  Backend::Builder build = nullptr;
  // Else more errors would bury those.
  if constexpr (FitsRole<Records> && FitsRole<CallSites> &&
                FitsRole<Callees, true> && FitsRole<Targets, true> &&
                FitsRole<Functions>) {
    build = [](const std::shared_ptr<const internal::FunctionSource>& source,
               const internal::BuildOptions& options) {
      return Backend::BuildEditable(
          source, options, std::make_unique<internal::MapStore<Containers>>());
    };
  }
  return {name, /*editable=*/true, build};
}

// Where a node keeps its call targets. Few records have any.
enum class CallTargets : uint8_t {
  kApart,     // In a third map, which is made when it is needed.
  kInRecord,  // In a list in every record, as LLVM does.
};

namespace internal {

// `Instance` is any Map<V>. Without it, GCC would miss that a map in an unnamed
// namespace makes this local to its file.
template <template <typename> class Map, bool kInRecord, typename Instance>
struct OneMap : DefaultContainers {
  template <typename V>
  using Records = Map<V>;
  template <typename V>
  using CallSites = Map<V>;
  template <typename V>
  using CallTargets = std::conditional_t<kInRecord, ListInRecord, BuiltIn>;
};

}  // namespace internal

// With `Map` for records and call sites.
template <template <typename> class Map,
          CallTargets kTargets = CallTargets::kApart,
          typename Tried = Map<internal::SomeValue>>
Backend MapBackend(std::string_view name) {
  return MapBackend<
      internal::OneMap<Map, kTargets == CallTargets::kInRecord, Tried>>(name);
}

}  // namespace slimprof

#endif  // SLIMPROF_MAP_BACKEND_H_
