// Ways to make the lazy lists of a report.
#ifndef SLIMPROF_ANALYSIS_ROWS_H_
#define SLIMPROF_ANALYSIS_ROWS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "slimprof/report.h"

namespace slimprof::internal::analysis {

// A list that owns `rows`, the first of `size_before_limit`.
template <typename Row>
Rows<Row> RowsOf(std::vector<Row> rows, size_t size_before_limit) {
  const auto kept = std::make_shared<std::vector<Row>>(std::move(rows));
  return {kept->size(), size_before_limit,
          [kept](size_t i) { return (*kept)[i]; }};
}
template <typename Row>
Rows<Row> RowsOf(std::vector<Row> rows) {
  const size_t size = rows.size();
  return RowsOf(std::move(rows), size);
}

// The first `limit` of `rows`, which must outlive the result.
template <typename Row>
Rows<Row> FirstRows(const std::vector<Row>& rows, size_t limit) {
  return {std::min(limit, rows.size()), rows.size(),
          [&rows](size_t i) { return rows[i]; }};
}

// The list that has `convert(row)` for each row.
template <typename Row, typename Convert>
auto Transform(Rows<Row> rows, Convert convert) {
  return Rows<std::invoke_result_t<Convert, Row>>{
      rows.size, rows.size_before_limit,
      [at = std::move(rows.at), convert = std::move(convert)](size_t i) {
        return convert(at(i));
      }};
}

// The `limit` rows with the largest `weight`, leaving out those that have none.
// Rows of equal weight are by offset.
template <typename Row>
Rows<Row> HeaviestRows(const Rows<Row>& all, size_t limit, auto weight) {
  const auto order = std::make_shared<std::vector<uint32_t>>();
  order->reserve(all.size);
  for (uint32_t i = 0; i < all.size; ++i) {
    if (weight(all.at(i)) != 0) order->push_back(i);
  }
  const auto less = [&](uint32_t i, uint32_t j) {
    const Row a = all.at(i);
    const Row b = all.at(j);
    return weight(a) != weight(b) ? weight(a) > weight(b)
                                  : a.offset.value < b.offset.value;
  };
  const size_t size = std::min(limit, order->size());
  if (size == order->size()) {
    std::ranges::sort(*order, less);
  } else {
    std::ranges::partial_sort(
        *order, order->begin() + static_cast<ptrdiff_t>(size), less);
  }
  return {size, order->size(),
          [order, at = all.at](size_t i) { return at((*order)[i]); }};
}

}  // namespace slimprof::internal::analysis

#endif  // SLIMPROF_ANALYSIS_ROWS_H_
