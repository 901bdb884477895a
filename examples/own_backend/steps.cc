// From LLVM 22's containers to sorted vectors, one role at a time. Each step
// keeps those before it.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "backends.h"
#include "slimprof/llvm22_containers.h"

template <typename V>
class SortedVector {
 public:
  static constexpr bool kSorted = true;

  size_t size() const { return entries_.size(); }
  const V* Find(uint64_t key) const {
    const size_t at = Position(key);
    return at < size() && entries_[at].key == key ? &entries_[at].value
                                                  : nullptr;
  }
  V& operator[](uint64_t key) {
    const size_t at = Position(key);
    if (at == size() || entries_[at].key != key)
      entries_.insert(entries_.begin() + at, Entry{key, V()});
    return entries_[at].value;
  }
  bool Erase(uint64_t key) {
    if (Find(key) == nullptr) return false;
    entries_.erase(entries_.begin() + Position(key));
    return true;
  }
  void ForEach(auto visit) const {
    for (const Entry& entry : entries_) visit(entry.key, entry.value);
  }

  void Reserve(size_t size) { entries_.reserve(size); }
  size_t AllocatedBytes() const { return entries_.capacity() * sizeof(Entry); }

 private:
  struct Entry {
    uint64_t key;
    V value;
  };

  size_t Position(uint64_t key) const {
    return std::ranges::lower_bound(entries_, key, {}, &Entry::key) -
           entries_.begin();
  }

  std::vector<Entry> entries_;
};

struct Step1 : slimprof::Llvm22Containers {
  template <typename V>
  using CallTargets = SortedVector<V>;
};
struct Step2 : Step1 {
  template <typename V>
  using Records = SortedVector<V>;
};
struct Step3 : Step2 {
  template <typename V>
  using CallSites = SortedVector<V>;
};
struct Step4 : Step3 {
  template <typename V>
  using Callees = SortedVector<V>;
};
struct Step5 : Step4 {
  template <typename V>
  using Functions = SortedVector<V>;
};

std::vector<slimprof::Backend> StepBackends() {
  return {slimprof::MapBackend<Step1>("vec-targets"),
          slimprof::MapBackend<Step2>("vec-records"),
          slimprof::MapBackend<Step3>("vec-sites"),
          slimprof::MapBackend<Step4>("vec-callees"),
          slimprof::MapBackend<Step5>("vec-functions")};
}
