// Decides between records of one name and hash whose shapes differ, by the rule
// of file/merge_rules.h.
//
// The sum keeps the first shape to the end, since files that are read ahead
// depend on it. Each other shape, a rival, is added up here. The winner is
// known at the end of a rank, and takes its place in the sum at the end of the
// merge.
#ifndef SLIMPROF_INSTR_OPS_CONFLICTS_H_
#define SLIMPROF_INSTR_OPS_CONFLICTS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "file/factor.h"
#include "file/merge_inputs.h"
#include "file/merge_rules.h"
#include "instr/store/records.h"
#include "instr/store/sum.h"

namespace slimprof::internal::instr {

class Conflicts {
 public:
  Conflicts(Sum& sum, std::span<const WeightedFile> inputs)
      : sum_(sum), inputs_(inputs) {}

  // Takes a record that does not fit the sum's record `held`. Tells whether a
  // count has overflowed.
  bool Add(uint32_t held, const RecordTable& from, const Record& record,
           RecordOrigin origin);
  // Call it after the last input of each rank.
  void Decide();
  // Puts each winner into the sum, and adds the losers as far as they fit it.
  // `to_counts` scales the lost counts that `log` reports.
  void Settle(Factor to_counts, ConflictLog& log, bool& overflow);

  // The rivals' records, which must be scaled whenever the sum's are.
  RecordTable& table() { return rivals_.table(); }

 private:
  // Two shapes are equal if FindMismatch() finds no difference.
  using Shape = std::array<size_t, 2 + kValueKinds>;
  struct Conflict {
    std::map<Shape, uint32_t> rivals;  // Each maps to its record in `rivals_`.
    std::optional<uint32_t> winner;    // A rival, or kNone for the sum's own.
  };

  uint32_t FindWinner(uint32_t held, const Conflict& conflict) const;

  Sum& sum_;
  std::span<const WeightedFile> inputs_;
  // Its name ids are those of `sum_`. A record's hash is its index, to keep
  // keys apart.
  Sum rivals_;
  std::map<uint32_t, Conflict> conflicts_;  // By the index of the sum's record.
  std::vector<uint32_t> to_decide_;
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_OPS_CONFLICTS_H_
