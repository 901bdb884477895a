// The lists of a report. One may have millions of rows, of which ten are shown,
// so a row is made only when it is needed.
#ifndef SLIMPROF_ANALYSIS_ROWS_H_
#define SLIMPROF_ANALYSIS_ROWS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "cli/framework/json.h"

namespace slimprof::internal::cli {

template <typename Row>
struct Rows {
  size_t size = 0;
  std::function<Row(size_t)> at = {};
};

// What `rows` views must outlive the result.
template <typename Row>
Rows<Row> RowsOf(std::span<const Row> rows) {
  return {rows.size(), [rows](size_t i) { return rows[i]; }};
}
template <typename Row>
Rows<Row> RowsOf(std::vector<Row> rows) {
  const auto kept = std::make_shared<std::vector<Row>>(std::move(rows));
  return {kept->size(), [kept](size_t i) { return (*kept)[i]; }};
}

template <typename Row, typename RowToJson>
Json JsonOfRows(Rows<Row> rows, RowToJson to_json) {
  return Json::Streamed(rows.size, [at = std::move(rows.at), to_json](
                                       size_t i) { return to_json(at(i)); });
}

// How many of `size` rows a list with that limit shows: all for 0.
inline size_t ShownOf(size_t size, size_t limit) {
  return limit == 0 ? size : std::min(limit, size);
}

template <typename Row>
std::span<const Row> FirstRows(const std::vector<Row>& all, size_t limit) {
  return {all.data(), ShownOf(all.size(), limit)};
}

template <typename Row>
struct Selection {
  Rows<Row> shown;
  size_t count;  // Before the limit.
};

// The first `limit` of the rows that `wanted` takes, in the order `before`.
template <typename Row>
Selection<Row> Select(const Rows<Row>& all, size_t limit, auto wanted,
                      auto before) {
  const auto order = std::make_shared<std::vector<uint32_t>>();
  order->reserve(all.size);
  for (uint32_t i = 0; i < all.size; ++i) {
    if (wanted(all.at(i))) order->push_back(i);
  }
  const size_t shown = ShownOf(order->size(), limit);
  const auto less = [&](uint32_t a, uint32_t b) {
    return before(all.at(a), all.at(b));
  };
  if (shown == order->size()) {
    std::ranges::sort(*order, less);
  } else {
    std::ranges::partial_sort(
        *order, order->begin() + static_cast<ptrdiff_t>(shown), less);
  }
  return {{shown, [order, at = all.at](size_t i) { return at((*order)[i]); }},
          order->size()};
}

}  // namespace slimprof::internal::cli

#endif  // SLIMPROF_ANALYSIS_ROWS_H_
