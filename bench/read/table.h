// The rows of `bench_read` as text.
#ifndef SLIMPROF_BENCH_READ_TABLE_H_
#define SLIMPROF_BENCH_READ_TABLE_H_

#include <array>
#include <span>
#include <string>

#include "heap/baseline.h"

namespace slimprof::bench {

struct Column {
  // "-" if the row lacks the figure.
  std::string Of(const Row& row) const;

  const char* title;
  const char* key;
  double scale;
  int decimals;
};

inline constexpr std::array<Column, 9> kColumns = {{
    {"load ms", "load_seconds", 1e3, 1},
    {"index ms", "index_seconds", 1e3, 1},
    {"lookups ms", "lookup_seconds", 1e3, 1},
    {"walk ms", "walk_seconds", 1e3, 1},
    {"heap MB", "heap_bytes", 1e-6, 2},
    {"mapped MB", "mapped_bytes", 1e-6, 2},
    {"peak heap", "peak_heap_bytes", 1e-6, 2},
    {"peak RSS", "peak_rss_bytes", 1e-6, 1},
    {"allocations", "allocations", 1, 0},
}};

inline constexpr std::array<Column, 3> kSiteColumns = {
    {{"retained MB", "retained_bytes", 1e-6, 2},
     {"at peak MB", "peak_bytes", 1e-6, 2},
     {"allocations", "allocations", 1, 0}}};

// "N bytes: N functions, ...", from the first row that has the counts.
std::string DescribeProfile(std::span<const Row> rows);

// Time and memory, the heap by purpose, and the sites, as far as the rows have
// them.
void PrintTables(std::span<const Row> rows);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_READ_TABLE_H_
