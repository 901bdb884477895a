// What each backend's memory is for.
//
// Every figure comes from the heap profile, and none from a backend's own
// account. So a container's unused room counts for that container, LLVM and a
// user's maps are split like ours, and tables and flame graphs agree.
#ifndef SLIMPROF_BENCH_REPORT_PURPOSES_H_
#define SLIMPROF_BENCH_REPORT_PURPOSES_H_

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heap/baseline.h"

namespace slimprof::bench {

// One call stack of a row's heap profile.
struct Stack {
  std::vector<std::string> frames;  // Innermost first.
  std::string_view purpose;
  double retained;
  double peak;
};

// A backend whose heap was measured.
struct Footprint {
  double retained() const { return heap + mapped; }
  double Of(std::string_view purpose) const;

  const Row* row;
  std::string name;  // As HTML.
  double heap;
  double mapped;
  std::vector<Stack> stacks = {};  // Of the heap alone.
  // They add up to retained().
  std::map<std::string_view, double> by_purpose = {};
};

// The purpose of the file's bytes, which are no part of the heap.
inline constexpr std::string_view kMappedPurpose = "mapped";

// In the order of `rows`, which must outlive them.
std::vector<Footprint> FootprintsOf(std::span<const Row> rows);

// The purposes that occur on one page, and their colours.
class Legend {
 public:
  explicit Legend(std::span<const Footprint> footprints);

  // Those for which some backend retains bytes.
  const std::vector<std::string_view>& retained() const { return retained_; }
  // A CSS class.
  std::string Colour(std::string_view purpose) const;
  // The purpose's colour and name, as HTML.
  std::string Key(std::string_view purpose) const;

 private:
  std::vector<std::string_view> all_;
  std::vector<std::string_view> retained_;
};

// A few words, or none for a purpose that the report does not know.
std::string_view MeaningOf(std::string_view purpose);

}  // namespace slimprof::bench

#endif  // SLIMPROF_BENCH_REPORT_PURPOSES_H_
