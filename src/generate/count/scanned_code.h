#ifndef SLIMPROF_GENERATE_COUNT_SCANNED_CODE_H_
#define SLIMPROF_GENERATE_COUNT_SCANNED_CODE_H_

#include <iterator>
#include <map>
#include <utility>

#include "program/image.h"

namespace slimprof::internal::generate {

// The addresses that have been looked at. Ranges overlap, so in a large
// function a scan of each would take quadratic time.
class ScannedCode {
 public:
  using Address = program::Address;

  // Calls `scan(begin, end)` for each stretch from `first` to `last` that no
  // earlier call has covered. Each `begin` and `end` is an address that this or
  // an earlier call was given, and so begins an instruction.
  template <typename Scan>
  void Cover(Address first, Address last, Scan scan) {
    auto run = runs_.upper_bound(first);
    run = run != runs_.begin() && std::prev(run)->second >= first
              ? std::prev(run)
              : runs_.emplace_hint(run, first, first);
    for (Address& end = run->second; end < last;) {
      const auto next = std::next(run);
      if (next == runs_.end() || next->first > last)
        return scan(std::exchange(end, last), last);
      scan(std::exchange(end, next->second), next->first);
      runs_.erase(next);
    }
  }

 private:
  std::map<Address, Address> runs_;
};

}  // namespace slimprof::internal::generate

#endif  // SLIMPROF_GENERATE_COUNT_SCANNED_CODE_H_
