// Turns a map type of your own into an editable Backend, which every reader,
// writer and operation takes. It needs C++20. docs/own_backend.md walks
// through an example.
//
//   Backend BTreeBackend() { return MapBackend<BTreeMap>("btree"); }
//
// Each function and inlinee has a map from locations to its records, and one to
// its inlinees. A map is a template over its value type V, with these members.
//
//   Map();                               An empty one. It is never copied.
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
//   size_t AllocatedBytes() const;       The size of the map's one heap block,
//                                        if it has no other. For the report.
//
// Any 64-bit number may be a key. A V can be moved but not copied, and the map
// may move it at any insertion or erasure. Const members may be called from
// several threads at once. A map that runs out of memory throws std::bad_alloc.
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
    std::default_initializable<Map> && SaysIfSorted<Map> && HasSize<Map> &&
    HasFind<Map> && HasSubscript<Map> && HasErase<Map> && HasForEach<Map>;

}  // namespace internal

// Whether `Map` has the members that are required above.
template <template <typename> class Map>
concept LocationMap = internal::HasAll<Map<internal::SomeValue>>;

// Where a node keeps its call targets. Few records have any.
enum class CallTargets : uint8_t {
  kApart,     // In a third map, which is made when it is needed.
  kInRecord,  // In a list in every record, as LLVM does.
};

// `name` must outlive the backend, as a literal does.
template <template <typename> class Map,
          CallTargets kTargets = CallTargets::kApart,
          typename Tried = Map<internal::SomeValue>>
Backend MapBackend(std::string_view name) {
  static_assert(std::default_initializable<Tried>,
                "the map needs a default constructor");
  static_assert(internal::SaysIfSorted<Tried>,
                "the map needs: static constexpr bool kSorted");
  static_assert(internal::HasSize<Tried>, "the map needs: size_t size() const");
  static_assert(internal::HasFind<Tried>,
                "the map needs: const V* Find(uint64_t key) const");
  static_assert(internal::HasSubscript<Tried>,
                "the map needs: V& operator[](uint64_t key)");
  static_assert(internal::HasErase<Tried>,
                "the map needs: bool Erase(uint64_t key)");
  static_assert(internal::HasForEach<Tried>,
                "the map needs: template <typename Visit> void ForEach(Visit "
                "visit) const");
  Backend::Builder build = nullptr;
  if constexpr (LocationMap<Map>) {  // Else more errors would bury those.
    build = [](const std::shared_ptr<const internal::FunctionSource>& source,
               const internal::BuildOptions& options) {
      using Store =
          internal::MapStore<Map, kTargets == CallTargets::kInRecord, Tried>;
      return Backend::BuildEditable(source, options, std::make_unique<Store>());
    };
  }
  return {name, /*editable=*/true, build};
}

}  // namespace slimprof

#endif  // SLIMPROF_MAP_BACKEND_H_
