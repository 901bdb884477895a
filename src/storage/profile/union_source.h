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
#include "storage/profile/function_source.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal {

struct UnionInput {
  SourcePtr source;  // Its keys may repeat.
  uint64_t weight = 1;
  uint32_t rank = 0;  // See MergePart.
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
class UnionSource final : public FunctionSource {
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
  absl::Status CheckUnchanged(Freshness freshness) const override;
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
  // Hands `warn` one message for each function that had a problem, in key
  // order. Each begins with `input`, which may be empty.
  void WarnOfProblems(std::string_view input, const WarningHandler& warn) const;

 private:
  struct Input {
    SourcePtr source;
    uint64_t weight;
    uint32_t rank;
    NameMap names;
  };
  struct Part {
    uint32_t input;
    uint32_t function;
  };

  UnionSource(Tables tables, Collision collision);

  void GroupParts(const std::vector<uint32_t>& part_keys, size_t key_count);
  std::span<const Part> PartsOf(size_t function) const {
    return {parts_.data() + first_part_[function],
            parts_.data() + first_part_[function + 1]};
  }
  // The problems of one function, by input.
  using Problems = std::map<size_t, Notice>;
  absl::Status DecodePart(const Part& part, FunctionTree& tree,
                          Problems& problems) const;
  absl::Status AddParts(std::span<const Part> parts, size_t batch_entries,
                        FunctionTree& tree, Problems& problems) const;
  void PrefetchFrom(const Part* part) const;
  void Note(size_t function, const Problems& problems) const;

  Collision collision_;
  bool samples_decide_;  // Whether they may, in a conflict.
  std::vector<Input> inputs_;
  // Context ids if there are contexts, else names.
  std::vector<uint32_t> keys_;
  // Function i is the sum of parts_[first_part_[i]] up to the next one's first.
  std::vector<uint32_t> first_part_;
  std::vector<Part> parts_;

  // The trees that parts are decoded into, while no thread has them.
  mutable std::mutex spare_mutex_;
  mutable std::list<std::deque<FunctionTree>> spare_;

  mutable std::mutex notices_mutex_;
  mutable std::map<std::pair<size_t, size_t>, Notice> notices_;
};

}  // namespace slimprof::internal

#endif  // SLIMPROF_STORAGE_PROFILE_UNION_SOURCE_H_
