#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/numeric/int128.h"
#include "base/counts.h"
#include "base/hash_table.h"
#include "io/gcov/source_files.h"
#include "storage/tree/tree_builder.h"

namespace slimprof::internal {
namespace {

// A count of the sum, to be handed out.
class Share {
 public:
  explicit Share(uint64_t count) : left_(count) {}

  bool claimed() const { return claimed_; }
  void Claim(uint64_t weight) {
    claims_ += weight;
    claimed_ = true;
  }
  // The last claim takes what rounding has left.
  uint64_t Take(uint64_t weight) {
    const uint64_t taken =
        claims_ == 0
            ? left_
            : absl::Uint128Low64(absl::uint128(left_) * weight / claims_);
    left_ -= taken;
    claims_ -= weight;
    return taken;
  }

 private:
  absl::uint128 claims_ = 0;
  uint64_t left_;
  bool claimed_ = false;
};

class Splitter {
 public:
  Splitter(const FunctionTree& sum, std::span<const NameId> sum_names)
      : sum_names_(sum_names) {
    shares_.emplace_back(sum.head);
    std::vector<size_t> node_shares(sum.nodes.size());
    for (size_t i = 0; i < sum.nodes.size(); ++i) {
      const auto add = [&](Kind kind, LineLocation where, NameId name,
                           uint64_t count) {
        index_[{node_shares[i], kind, Ordinal(where), name}] = shares_.size();
        shares_.emplace_back(count);
      };
      const Node& node = sum.nodes[i];
      for (const Record& record : sum.RecordsOf(node))
        add(kRecord, record.where, kNoName, record.count);
      for (const NamedCount& target : sum.TargetsOf(node))
        add(kTarget, target.where, target.name, target.count);
      for (const Node& inlinee : Inlinees(node)) {
        node_shares[&inlinee - sum.nodes.data()] = shares_.size();
        add(kInlinee, inlinee.call_site, inlinee.name, 0);
      }
    }
  }

  bool Split(std::span<FunctionTree> terms) {
    for (const FunctionTree& term : terms) {
      Rebuild(term, [](Share& share, uint64_t weight) {
        share.Claim(weight);
        return weight;
      });
    }
    if (!std::ranges::all_of(shares_, &Share::claimed)) return false;
    for (FunctionTree& term : terms) {
      Rebuild(term,
              [](Share& share, uint64_t weight) { return share.Take(weight); });
      std::swap(term, rebuilt_);
    }
    return true;
  }

 private:
  enum Kind : uint8_t { kRecord, kTarget, kInlinee };
  // A node is known by its share: the root's is 0, and holds the head count.
  using Key = std::tuple<size_t, Kind, uint64_t, NameId>;

  // 0 if the sum has no such entry.
  size_t Find(size_t node, Kind kind, LineLocation where, NameId name) const {
    const auto entry =
        index_.find(Key{node, kind, Ordinal(where),
                        kind == kRecord ? kNoName : sum_names_[Index(name)]});
    return entry == index_.end() ? 0 : entry->second;
  }

  // Gives the count for an entry that has `weight` in its term.
  using CountRule = uint64_t (*)(Share&, uint64_t weight);

  // Copies what the sum has too, with the counts that `count` gives.
  void Rebuild(const FunctionTree& term, CountRule count) {
    builder_.Start(rebuilt_, term.root().name);
    rebuilt_.head = count(shares_[0], term.head);
    CopyNode(term, term.root(), 0, count);
    builder_.Finish();
  }

  // Fills the builder's open node, and returns its total.
  uint64_t CopyNode(const FunctionTree& term, const Node& node, size_t self,
                    CountRule count) {
    WideSum total = 0;
    for (Record record : term.RecordsOf(node)) {
      if (const size_t share = Find(self, kRecord, record.where, kNoName)) {
        record.count = count(shares_[share], record.count);
        total += record.count;
        builder_.Add(record);
      }
    }
    for (NamedCount target : term.TargetsOf(node)) {
      if (const size_t share = Find(self, kTarget, target.where, target.name)) {
        target.count = count(shares_[share], target.count);
        builder_.AddTarget(target);
      }
    }
    for (const Node& inlinee : Inlinees(node)) {
      const size_t share =
          Find(self, kInlinee, inlinee.call_site, inlinee.name);
      if (share == 0) continue;
      count(shares_[share], 0);
      builder_.Open(inlinee.call_site, inlinee.name);
      total += CopyNode(term, inlinee, share, count);
      builder_.Close();
    }
    return builder_.node().total = Saturate(total);
  }

  std::span<const NameId> sum_names_;
  std::vector<Share> shares_;
  HashMap<Key, size_t> index_;
  TreeBuilder builder_;
  FunctionTree rebuilt_;
};

}  // namespace

bool SplitSum(const FunctionTree& sum, std::span<const NameId> sum_names,
              std::span<FunctionTree> terms) {
  return Splitter(sum, sum_names).Split(terms);
}

}  // namespace slimprof::internal
