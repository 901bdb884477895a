#ifndef SLIMPROF_STORAGE_PROFILE_UNION_SOURCE_H_
#define SLIMPROF_STORAGE_PROFILE_UNION_SOURCE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "names/name_merge.h"
#include "storage/profile/packed_functions.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {

struct UnionInput {
  SourcePtr source;  // Its keys may repeat.
  uint64_t weight = 1;
  uint32_t rank = 0;  // See MergeTerm.
};

struct UnionOptions {
  Collision collision = Collision::kMerge;
  // Keys the result by each context's last function.
  bool drop_contexts = false;
  // If set, gives the new spelling of a name, or none to keep it.
  std::function<std::optional<NameRef>(NameRef)> rename = {};
  int threads = 1;  // For uniting the names.
};

// "INPUT: FUNCTION: PROBLEM", as LLVM words it. `input` may be empty.
std::string ProblemMessage(std::string_view input, const FunctionSource& source,
                           FunctionKey key, MergeProblem problem,
                           uint64_t samples_left_out = 0);

// The weighted sum of other sources, as a view: a function is added up when it
// is decoded, by input and then by number. Its names are ordered(), and without
// contexts so are its functions.
class UnionSource final : public FunctionSource, public DirectPacking {
 public:
  struct Notice {
    size_t input;
    size_t function;  // Of the union.
    MergeProblem problem;
    uint64_t samples_left_out;
    std::optional<size_t> winner = {};  // The input, if there was a conflict.
  };

  // Either all inputs that have functions have contexts, or none does.
  static absl::StatusOr<std::shared_ptr<UnionSource>> Create(
      std::vector<UnionInput> inputs, const UnionOptions& options = {});

  size_t size() const override { return keys_.size(); }
  FunctionKey key(size_t function) const override;
  absl::Status Decode(size_t function, FunctionTree& tree) const override;
  absl::StatusOr<uint64_t> Total(size_t function) const override;
  std::optional<uint32_t> Pack(size_t function,
                               std::span<const NameId> name_map,
                               NodePacker& packer) const override;
  absl::Status CheckUnchanged() const override;
  bool frozen() const override;
  void AddMemoryUsage(MemoryUsage& usage) const override;

  // Decodes only what one input adds to a function, unweighted, and tells
  // whether it adds anything. The input's keys must not repeat.
  absl::StatusOr<bool> DecodeInput(size_t function, size_t input,
                                   FunctionTree& tree) const;
  // Decodes the functions that are a sum of several, to learn their notices.
  absl::Status DecodeSums() const;
  // The first problem of each input in each function decoded so far, by input
  // and then in key order.
  std::vector<Notice> Notices() const;
  // ReportLoss() for each function that saturated or had a conflict when it was
  // decoded, in key order. Each message begins with `input`, which may be
  // empty.
  absl::Status ReportLosses(std::string_view input,
                            const WarningHandler& warn) const;

 private:
  struct Input {
    SourcePtr source;
    uint64_t weight;
    uint32_t rank;
    NameMap names;
    const DirectPacking* direct = DirectPacking::Of(*source);
  };
  struct Term {
    uint32_t input;
    uint32_t function;
  };

  UnionSource(Tables tables, Collision collision);

  void GroupTerms(const std::vector<uint32_t>& term_keys, size_t key_count);
  std::span<const Term> TermsOf(size_t function) const {
    return {terms_.data() + first_term_[function],
            terms_.data() + first_term_[function + 1]};
  }
  // The problems of one function, by input.
  using Problems = std::map<size_t, Notice>;
  absl::Status DecodeTerm(const Term& term, FunctionTree& tree,
                          Problems& problems) const;
  absl::Status AddTerms(std::span<const Term> terms, size_t batch_entries,
                        FunctionTree& tree, Problems& problems) const;
  void PrefetchFrom(const Term* term) const;
  void Note(size_t function, const Problems& problems) const;

  Collision collision_;
  bool samples_decide_;  // Whether samples may settle a conflict.
  std::vector<Input> inputs_;
  // Context ids if there are contexts, else names.
  std::vector<uint32_t> keys_;
  // Function i is the sum of terms_[first_term_[i]] up to the next one's first.
  std::vector<uint32_t> first_term_;
  std::vector<Term> terms_;

  // The trees that terms are decoded into, while no thread has them.
  mutable std::mutex spare_mutex_;
  mutable std::list<std::deque<FunctionTree>> spare_;

  mutable std::mutex notices_mutex_;
  mutable std::map<std::pair<size_t, size_t>, Notice> notices_;
};

// A view of `source` in which the contexts of each function are added up.
absl::StatusOr<std::shared_ptr<UnionSource>> AddUpContexts(
    const SourcePtr& source);

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_UNION_SOURCE_H_
