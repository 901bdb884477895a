#ifndef SLIMPROF_BENCH_SYNTHETIC_SYNTHETIC_NAMES_H_
#define SLIMPROF_BENCH_SYNTHETIC_SYNTHETIC_NAMES_H_

#include <cstdint>
#include <string>

#include "names/name_table.h"
#include "synthetic/preset.h"

namespace slimprof::bench {

// Names made on demand from their ids, in name order. Neighbours share a class,
// and classes a namespace.
class SyntheticNames final : public internal::NameTable {
 public:
  SyntheticNames(const NameStyle& style, size_t size, uint64_t seed);

  size_t size() const override { return size_; }
  size_t guid_only_count() const override { return 0; }
  bool ordered() const override { return true; }
  bool HasText(internal::NameId /*id*/) const override { return true; }
  NameRef Get(internal::NameId id, std::string& scratch) const override;

 private:
  void AppendPart(size_t level, uint64_t number, std::string& out) const;

  NameStyle style_;
  size_t size_;
  uint64_t seed_;
  size_t namespace_letters_ = 1;
};

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_SYNTHETIC_SYNTHETIC_NAMES_H_
