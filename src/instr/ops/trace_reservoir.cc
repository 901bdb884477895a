#include "instr/ops/trace_reservoir.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "base/counts.h"

namespace slimprof::internal::instr {

void TraceReservoir::Add(std::vector<Trace> traces, uint64_t seen) {
  if (traces.empty()) return;
  // The seed varies, since a run that is added every night would otherwise
  // always draw the same lot.
  std::seed_seq seed{seen_, seen, arrivals_};
  std::mt19937_64 random(seed);
  seen_ = SaturatingAdd(seen_, seen);
  const uint64_t runs = std::max<uint64_t>(seen, traces.size());
  std::vector<size_t> order(traces.size());
  std::iota(order.begin(), order.end(), 0);
  const auto by_lot = [](const Drawn& a, const Drawn& b) {
    return std::pair(a.lot, a.arrival) < std::pair(b.lot, b.arrival);
  };
  double lot = 0;
  for (size_t i = 0; i < order.size(); ++i) {
    // The standard library's shuffle and distributions differ between vendors.
    std::swap(order[i], order[i + (random() % (order.size() - i))]);
    // Lots are exponential, so the gap to the next lowest is too.
    const double uniform = static_cast<double>(random() >> 11U) * 0x1p-53;
    lot -= std::log1p(-uniform) / static_cast<double>(runs - i);
    kept_.push_back({keep_first_ ? 0 : lot, arrivals_ + order[i],
                     std::move(traces[order[i]])});
    std::ranges::push_heap(kept_, by_lot);
    if (kept_.size() <= capacity_) continue;
    std::ranges::pop_heap(kept_, by_lot);
    kept_.pop_back();
  }
  arrivals_ += traces.size();
}

void TraceReservoir::MoveTo(Properties& properties) {
  std::ranges::sort(kept_, {}, &Drawn::arrival);
  for (Drawn& drawn : std::exchange(kept_, {}))
    properties.traces.push_back(std::move(drawn.trace));
  properties.traces_seen = seen_;
}

}  // namespace slimprof::internal::instr
