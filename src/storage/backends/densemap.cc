#include "slimprof/backends/densemap.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "slimprof/map_backend.h"

namespace slimprof {
namespace {

// Grows as LLVM's DenseMap did in 2015, whose reader never reserved room. That
// one reserved two keys to mark empty and erased buckets; here every location
// is a valid key.
template <typename V>
class DenseMap {
 public:
  static constexpr bool kSorted = false;

  size_t size() const { return size_; }

  const V* Find(uint64_t key) const {
    if (buckets_.empty()) return nullptr;
    const Bucket& bucket = buckets_[Probe(key)];
    return bucket.state == State::kFull ? &bucket.value : nullptr;
  }

  V& operator[](uint64_t key) {
    if (Find(key) != nullptr) return buckets_[Probe(key)].value;
    if (4 * (size_t{size_} + 1) >= 3 * buckets_.size()) {
      Grow(std::max(kFirstBuckets, 2 * buckets_.size()));
    } else if (buckets_.size() - (size_ + 1 + tombstones_) <=
               buckets_.size() / 8) {
      Grow(buckets_.size());
    }
    Bucket& bucket = buckets_[Probe(key)];
    if (bucket.state == State::kTombstone) --tombstones_;
    ++size_;
    bucket.key = key;
    bucket.state = State::kFull;
    return bucket.value;
  }

  bool Erase(uint64_t key) {
    if (Find(key) == nullptr) return false;
    buckets_[Probe(key)] = {.state = State::kTombstone};
    --size_;
    ++tombstones_;
    return true;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Bucket& bucket : buckets_) {
      if (bucket.state == State::kFull) visit(bucket.key, bucket.value);
    }
  }

  size_t AllocatedBytes() const { return buckets_.size() * sizeof(Bucket); }

 private:
  static constexpr size_t kFirstBuckets = 64;

  enum class State : uint8_t { kEmpty, kFull, kTombstone };
  struct Bucket {
    uint64_t key = 0;
    V value = {};
    State state = State::kEmpty;
  };

  // The bucket that has `key`, or else the one to put it in.
  size_t Probe(uint64_t key) const {
    const size_t none = buckets_.size();
    size_t tombstone = none;
    for (size_t at = internal::MixHash(0, key), step = 1;; at += step++) {
      at &= buckets_.size() - 1;
      const Bucket& bucket = buckets_[at];
      if (bucket.state == State::kEmpty)
        return tombstone == none ? at : tombstone;
      if (bucket.state == State::kFull && bucket.key == key) return at;
      if (bucket.state == State::kTombstone && tombstone == none)
        tombstone = at;
    }
  }

  // Not inlined, so that a heap profile names it.
  [[gnu::noinline]] void Grow(size_t buckets) {
    std::vector<Bucket> old =
        std::exchange(buckets_, std::vector<Bucket>(buckets));
    tombstones_ = 0;
    for (Bucket& bucket : old) {
      if (bucket.state == State::kFull) {
        buckets_[Probe(bucket.key)] = std::move(bucket);
      }
    }
  }

  std::vector<Bucket> buckets_;
  uint32_t size_ = 0;
  uint32_t tombstones_ = 0;
};

}  // namespace

Backend DenseMapBackend() {
  return MapBackend<DenseMap, CallTargets::kInRecord>("densemap");
}

}  // namespace slimprof
