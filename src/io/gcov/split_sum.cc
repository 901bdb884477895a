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

  bool Split(std::span<FunctionTree> parts) {
    for (const FunctionTree& part : parts) {
      Rebuild(part, [](Share& share, uint64_t weight) {
        share.Claim(weight);
        return weight;
      });
    }
    if (!std::ranges::all_of(shares_, &Share::claimed)) return false;
    for (FunctionTree& part : parts) {
      Rebuild(part,
              [](Share& share, uint64_t weight) { return share.Take(weight); });
      std::swap(part, rebuilt_);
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

  // Copies what the sum has too, with the counts that `count` gives.
  void Rebuild(const FunctionTree& part, uint64_t (*count)(Share&, uint64_t)) {
    builder_.Start(rebuilt_, part.root().name);
    rebuilt_.head = count(shares_[0], part.head);
    std::vector<std::pair<size_t, size_t>> open;  // Each node's share and end.
    for (size_t i = 0; i < part.nodes.size();) {
      const Node& node = part.nodes[i];
      size_t self = 0;
      if (i > 0) {
        self = Find(open.back().first, kInlinee, node.call_site, node.name);
      }
      if (i > 0 && self == 0) {
        i += node.size;
      } else {
        if (i > 0) {
          count(shares_[self], 0);
          builder_.Open(node.call_site, node.name);
        }
        open.emplace_back(self, i++ + node.size);
        CopyBody(part, node, self, count);
      }
      for (; open.size() > 1 && open.back().second == i; open.pop_back()) {
        const uint64_t total = builder_.node().total;
        builder_.Close();
        builder_.node().total = SaturatingAdd(builder_.node().total, total);
      }
    }
    builder_.Finish();
  }

  void CopyBody(const FunctionTree& part, const Node& node, size_t self,
                uint64_t (*count)(Share&, uint64_t)) {
    for (Record record : part.RecordsOf(node)) {
      if (const size_t share = Find(self, kRecord, record.where, kNoName)) {
        record.count = count(shares_[share], record.count);
        builder_.Add(record);
        builder_.node().total =
            SaturatingAdd(builder_.node().total, record.count);
      }
    }
    for (NamedCount target : part.TargetsOf(node)) {
      if (const size_t share = Find(self, kTarget, target.where, target.name)) {
        target.count = count(shares_[share], target.count);
        builder_.AddTarget(target);
      }
    }
  }

  std::span<const NameId> sum_names_;
  std::vector<Share> shares_;
  HashMap<Key, size_t> index_;
  TreeBuilder builder_;
  FunctionTree rebuilt_;
};

}  // namespace

bool SplitSum(const FunctionTree& sum, std::span<const NameId> sum_names,
              std::span<FunctionTree> parts) {
  return Splitter(sum, sum_names).Split(parts);
}

}  // namespace slimprof::internal
