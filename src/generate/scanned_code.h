#ifndef SLIMPROF_GENERATE_SCANNED_CODE_H_
#define SLIMPROF_GENERATE_SCANNED_CODE_H_

#include <algorithm>
#include <iterator>
#include <map>

#include "program/code.h"

namespace slimprof::internal::generate {

// The addresses that have been looked at. Ranges overlap, so in a large
// function a scan of each would take quadratic time.
class ScannedCode {
 public:
  using Address = program::Address;

  // Calls `scan(begin, end)` for what is new between `first` and `last`, up to
  // `step` bytes at a time. If that returns false, so does this, and those
  // bytes stay new.
  template <typename Scan>
  bool Cover(Address first, Address last, Address step, Scan scan) {
    auto run = runs_.upper_bound(first);
    run = run != runs_.begin() && std::prev(run)->second >= first
              ? std::prev(run)
              : runs_.emplace_hint(run, first, first);
    for (Address& end = run->second; end < last;) {
      const auto next = std::next(run);
      Address stop = end + std::min(step, last - end);
      if (next != runs_.end()) stop = std::min(stop, next->first);
      if (!scan(end, stop)) return false;
      end = stop;
      if (next == runs_.end() || next->first != stop) continue;
      end = next->second;
      runs_.erase(next);
    }
    return true;
  }

 private:
  std::map<Address, Address> runs_;
};

// Answers as Code::IsStraight() does, and remembers long ranges. For one
// thread.
class StraightRanges {
 public:
  explicit StraightRanges(const program::Code& code) : code_(code) {}

  bool Contains(program::Address first, program::Address last) {
    constexpr program::Address kStep = 256;
    const auto scan = [this](program::Address begin, program::Address end) {
      return code_.IsStraight(begin, end);
    };
    return first > last || last - first <= kStep
               ? scan(first, last)
               : straight_.Cover(first, last, kStep, scan);
  }

 private:
  const program::Code& code_;
  ScannedCode straight_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_SCANNED_CODE_H_
