#include "measure/lookup_plan.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/errors.h"
#include "common/random.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"

namespace slimprof::bench {
namespace {

using internal::FunctionSource;
using internal::FunctionTree;
using internal::NameId;
using internal::Node;
using Lookup = LookupPlan::Lookup;
using Step = LookupPlan::Step;

// Followed by the lookups, the steps and the names.
struct Header {
  uint64_t lookups;
  uint64_t steps;
};

enum class Miss : uint8_t { kFunction, kInlinee, kLocation, kNone };

template <typename T>
void AppendBytes(std::span<const T> values, std::string& out) {
  out.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

class Planner {
 public:
  Planner(const FunctionSource& source, LookupMix mix, size_t lookups)
      : source_(source), mix_(mix), lookups_(lookups) {}

  absl::Status Open(size_t function) {
    RETURN_IF_ERROR(source_.Decode(function, tree_));
    function_ = function;
    callers_.resize(tree_.nodes.size());
    for (const Node& node : tree_.nodes) {
      for (const Node& inlinee : internal::Inlinees(node)) {
        callers_[&inlinee - &tree_.root()] = &node;
      }
    }
    return absl::OkStatus();
  }

  // Makes lookup number `index`, of the open function.
  void Plan(size_t index) {
    Random random(Mix(index, 1));
    const Miss miss = ChooseMiss(random);
    Lookup& lookup = lookups_[index];
    lookup.first_step = steps_.size();
    AddKey(miss == Miss::kFunction);
    lookup.frames = static_cast<uint32_t>(steps_.size() - lookup.first_step);

    const Node* node = &tree_.root();
    if (mix_ == LookupMix::kDescents || mix_ == LookupMix::kCompiler) {
      node += random.Below(tree_.nodes.size());
    }
    AddPath(*node);
    if (miss == Miss::kInlinee) {
      const Node& near = node->size > 1 ? node[1] : *node;
      AddStep(near.call_site, near.name, /*absent=*/true);
    }
    lookup.inlinees = static_cast<uint32_t>(steps_.size() - lookup.first_step) -
                      lookup.frames;

    if (const auto records = tree_.RecordsOf(*node); !records.empty()) {
      lookup.where = records[random.Below(records.size())].where;
    }
    if (miss == Miss::kLocation) lookup.where.discriminator += 101;
  }

  // Puts the steps in the order of their use, so that reading them is cheap.
  std::string Finish() {
    std::string steps;
    for (Lookup& lookup : lookups_) {
      const size_t first =
          std::exchange(lookup.first_step, steps.size() / sizeof(Step));
      AppendBytes<Step>({&steps_[first], lookup.frames + lookup.inlinees},
                        steps);
    }
    const Header header = {lookups_.size(), steps_.size()};
    std::string bytes;
    AppendBytes<Header>({&header, 1}, bytes);
    AppendBytes<Lookup>(lookups_, bytes);
    return bytes + steps + text_;
  }

 private:
  Miss ChooseMiss(Random& random) const {
    if (mix_ == LookupMix::kMisses) return Miss::kFunction;
    if (mix_ != LookupMix::kCompiler) return Miss::kNone;
    return static_cast<Miss>(
        std::min(random.Below(8), static_cast<uint64_t>(Miss::kNone)));
  }

  void AddKey(bool absent) {
    source_.GetFrames(function_, frames_);
    for (const internal::ContextFrame& frame : frames_) {
      AddStep(frame.location, frame.name, absent && &frame == &frames_.back());
    }
  }

  void AddPath(const Node& target) {
    path_.clear();
    for (const Node* node = &target; node != &tree_.root();
         node = callers_[node - &tree_.root()]) {
      path_.push_back(node);
    }
    std::ranges::reverse(path_);
    for (const Node* node : path_) {
      AddStep(node->call_site, node->name, /*absent=*/false);
    }
  }

  // An absent name differs from a real one only at its end: the hardest miss.
  void AddStep(LineLocation where, NameId id, bool absent) {
    const auto [entry, is_new] = names_.try_emplace({id, absent});
    Step& step = entry->second;
    if (is_new) {
      const NameRef name = source_.names().Get(id, scratch_);
      if (name.has_text()) {
        step.offset_or_guid = text_.size();
        text_.append(name.text()).append(absent ? "?" : "");
        step.size = text_.size() - step.offset_or_guid;
      } else {
        step.offset_or_guid =
            static_cast<uint64_t>(name.guid()) + (absent ? 1 : 0);
        step.size = Step::kGuid;
      }
    }
    step.where = where;
    steps_.push_back(step);
  }

  const FunctionSource& source_;
  LookupMix mix_;
  size_t function_ = 0;
  FunctionTree tree_;
  std::vector<const Node*> callers_;  // Of each node of `tree_` but the root.
  std::vector<const Node*> path_;
  std::vector<Lookup> lookups_;
  std::vector<Step> steps_;
  std::string text_;
  absl::flat_hash_map<std::pair<NameId, bool>, Step> names_;
  std::vector<internal::ContextFrame> frames_;
  std::string scratch_;
};

}  // namespace

absl::StatusOr<std::string> LookupPlan::Make(const Workload& workload,
                                             LookupMix mix, size_t lookups) {
  ASSIGN_OR_RETURN(const Profile profile,
                   LoadWorkload(workload, LazyBackend()));
  const internal::SourcePtr source = internal::DataOf(profile).functions;
  const std::vector<uint32_t> order = internal::KeyOrder(*source);
  lookups = order.empty() ? 0 : std::min(lookups, kMaxPlannedLookups);

  // Sorted by function, so that each is decoded once.
  std::vector<std::pair<uint64_t, size_t>> draws(lookups);
  for (size_t i = 0; i < lookups; ++i) {
    draws[i] = {Random(Mix(i)).Below(order.size()), i};
  }
  std::ranges::sort(draws);

  Planner planner(*source, mix, lookups);
  for (size_t i = 0; i < lookups; ++i) {
    if (i == 0 || draws[i].first != draws[i - 1].first) {
      RETURN_IF_ERROR(planner.Open(order[draws[i].first]));
    }
    planner.Plan(draws[i].second);
  }
  return planner.Finish();
}

LookupPlan::LookupPlan(std::string_view bytes) {
  const auto* header = reinterpret_cast<const Header*>(bytes.data());
  lookups_ = {reinterpret_cast<const Lookup*>(header + 1), header->lookups};
  steps_ = reinterpret_cast<const Step*>(lookups_.data() + lookups_.size());
  text_ = reinterpret_cast<const char*>(steps_ + header->steps);
}

}  // namespace slimprof::bench
