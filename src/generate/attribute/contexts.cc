// Profiles with calling contexts.

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "generate/attribute/attribute.h"
#include "generate/attribute/tail_calls.h"
#include "generate/scopes.h"

namespace slimprof::internal::generate {
namespace {

// Tells `callee`'s caller of `count` calls.
void AddCalls(ProfileTrie& profile, ContextId callee, uint64_t count) {
  const ContextTrie::Vertex call = profile.trie().vertex(callee);
  if (call.parent == kNoContext) return;
  profile[call.parent].Add(call.call_site, count);
  profile[call.parent].AddTarget(call.call_site, call.name, count);
}

// No branch enters an inlined function, so its calls are estimated by the count
// of its first line.
void EstimateCalls(ProfileTrie& profile) {
  profile.ForEachUpward([&profile](ContextId id,
                                   const ProfileTrie::Body& body) {
    if (body.head != 0) return;
    const bool ran = body.lines.empty() || body.total != 0;
    AddCalls(profile, id,
             std::max<uint64_t>(body.lines.empty() ? 0 : body.lines[0].count,
                                ran ? 1 : 0));
  });
}

// What the workers share. The mutex guards `sampled`, which reads debug
// information lazily.
struct ProbeJob {
  const Counts& counts;
  Sampled& sampled;
  const ContextLimits& limits;
  std::optional<TailCalls> tail_calls = {};
  std::mutex mutex = {};
};

// Attributes some keys on one thread. Their trie is small, and stays in the
// cache.
class ProbeContexts {
 public:
  explicit ProbeContexts(ProbeJob& job)
      : job_(job), probes_(*job.sampled.probes()) {}

  ProfileTrie TakeProfile() { return std::exchange(profile_, {}); }

  void AddKey(ContextId key, std::span<const Count> ranges,
              std::span<const Count> branches) {
    Start(key);
    FindDisjointRanges(ranges, disjoint_);
    for (const auto& [range, count] : disjoint_) {
      for (const program::Probe& probe : probes_.In(range)) {
        if (probe.is_block() && count != 0) AddBlock(probe, count);
      }
    }
    for (const Count& branch : branches) {
      const program::Probe* const call = InfoAt(branch.from).probe;
      if (call == nullptr) continue;
      ProfileTrie::Body& body = profile_[NodeOf(*call).id];
      body.Add({call->index}, branch.count);
      const NameId callee = InfoAt(branch.to).callee;
      if (callee != kNoName)
        body.AddTarget(call->location(), callee, branch.count);
    }
  }

 private:
  struct Node {
    ContextId id = kNoContext;
    bool has_all_lines = false;
  };

  void Start(ContextId key) {
    nodes_.clear();
    callers_.clear();
    job_.counts.keys.GetFrames(key, frames_);
    last_call_ = kOutside;
    for (const ContextFrame& frame : frames_) {
      const Address call = Index(frame.name);
      const AddressInfo info = InfoAt(call);
      AppendTailCalls(info.function, callers_);
      AppendCall(info.probe, callers_);
      last_call_ = call;
    }
  }

  struct AddressInfo {
    const program::Function* function;
    const program::Probe* probe;  // Null unless the address is a call.
    NameId callee;
  };
  AddressInfo InfoAt(Address address) {
    const auto [known, is_new] = infos_.try_emplace(address);
    if (!is_new) return known->second;
    const std::scoped_lock lock(job_.mutex);
    return known->second = {
               job_.sampled.program().functions().FunctionAt(address),
               probes_.CallAt(address), job_.sampled.CalleeAt(address)};
  }

  // Nothing is known of the callers of a call without a probe.
  void AppendCall(const program::Probe* call,
                  std::vector<ContextFrame>& frames) const {
    call == nullptr ? frames.clear()
                    : probes_.AppendFrames(call->record, call->index, frames);
  }

  void AppendTailCalls(const program::Function* callee,
                       std::vector<ContextFrame>& frames) {
    if (!job_.tail_calls || last_call_ == kOutside) return;
    for (const Address jump : job_.tail_calls->Between(last_call_, callee))
      AppendCall(InfoAt(jump).probe, frames);
  }

  bool IsInlined(const program::Probe& probe) const {
    return probes_.records()[probe.record].parent != program::kNoRecord;
  }

  Node& NodeOf(const program::Probe& probe) {
    const program::Function* const function = InfoAt(probe.address).function;
    Node& node = nodes_[{probe.record, function}];
    if (node.id != kNoContext) return node;
    frames_ = callers_;
    AppendTailCalls(function, frames_);
    probes_.AppendFrames(probe.record, 0, frames_);
    FinishContext(job_.limits, frames_);
    node.id = profile_.Find(frames_);
    profile_[node.id].attributes |= IsInlined(probe) ? kWasInlined : 0;
    return node;
  }

  void AddBlock(const program::Probe& probe, uint64_t count) {
    Node& node = NodeOf(probe);
    ProfileTrie::Body& body = profile_[node.id];
    if (!std::exchange(node.has_all_lines, true)) {
      const std::span<const program::Probe> all =
          probes_.OfRecord(probe.record);
      if (body.lines.empty()) body.lines.reserve(all.size());
      for (const program::Probe& other : all) body.Line(other.location());
    }
    body.Add(probe.location(), count);
    if (probe.index != 1) return;
    body.head = SaturatingAdd(body.head, count);
    if (IsInlined(probe)) AddCalls(profile_, node.id, count);
  }

  ProbeJob& job_;
  const program::Probes& probes_;
  ProfileTrie profile_;
  HashMap<Address, AddressInfo> infos_;
  // The callers, last call and nodes of the current key.
  std::vector<ContextFrame> callers_;
  Address last_call_ = kOutside;
  HashMap<std::pair<uint32_t, const program::Function*>, Node> nodes_;
  std::vector<ContextFrame> frames_;
  std::vector<DisjointRange> disjoint_;
};

}  // namespace

void AttributeLineContexts(const Counts& counts, Sampled& sampled,
                           const Settings& settings, ProfileTrie& profile) {
  program::Program& program = sampled.program();
  std::vector<ContextFrame> frames;
  std::vector<DisjointRange> disjoint;
  for (const auto& [key, ranges, branches] : counts.ByKey()) {
    counts.keys.GetFrames(key, frames);
    const ContextId node = profile.Find(frames);
    ProfileTrie::Body unknown;
    ProfileTrie::Body& body = key == kNoContext ? unknown : profile[node];
    if (Index(key) < counts.inlined.size() && counts.inlined[Index(key)])
      body.attributes = kWasInlined;
    FindDisjointRanges(ranges, disjoint);
    for (const auto& [range, count] : disjoint) {
      program.code().ForEach(range, [&](Address at, program::Instruction) {
        const program::Place place = program.functions().PlaceOf(at);
        if (place.scope == kNoContext || count == 0) return true;
        uint64_t& line = body.Line(program.ToProfileLocation(place.where));
        line =
            std::max(line, Saturate(WideSum{count} *
                                    program.DuplicationFactorOf(place.where)));
        body.total = SaturatingAdd(body.total, count);
        return true;
      });
    }
    for (const Count& branch : branches) {
      const NameId callee = sampled.CalleeAt(branch.to);
      if (callee == kNoName) continue;
      const program::Place place =
          key == kNoContext ? program::Place{}
                            : program.functions().PlaceOf(branch.from);
      if (place.scope != kNoContext)
        body.AddTarget(program.ToProfileLocation(place.where), callee,
                       branch.count);
      // As in LLVM, this keeps the discriminator as it is.
      uint64_t& head =
          profile[profile.Callee(place.scope == kNoContext ? kNoContext : node,
                                 place.where, callee)]
              .head;
      head = SaturatingAdd(head, branch.count);
    }
  }
  EstimateCalls(profile);
  profile.ForEachUpward([&settings](ContextId, ProfileTrie::Body& body) {
    if (settings.totals_from_lines) body.total = body.SumOfLines();
    body.RaiseLines();
  });
}

absl::Status AttributeProbeContexts(const Counts& counts, Sampled& sampled,
                                    const Settings& settings,
                                    ProfileTrie& profile) {
  constexpr size_t kKeysPerTask = 256;
  ProbeJob job{counts, sampled, settings.contexts};
  if (job.limits.infer_tail_calls)
    job.tail_calls.emplace(counts.branches, sampled.program(),
                           job.limits.tail_calls);
  const std::vector<Counts::Block> blocks = counts.ByKey();
  const Work work{(blocks.size() + kKeysPerTask - 1) / kKeysPerTask,
                  settings.common.threads, uint64_t{2} << 20U};
  PerWorker<ProbeContexts> workers(work, job);
  return RunTasks(
      work,
      [&](size_t worker, size_t task) {
        const std::span<const Counts::Block> rest =
            std::span(blocks).subspan(task * kKeysPerTask);
        for (const auto& [key, ranges, branches] :
             rest.first(std::min(rest.size(), kKeysPerTask)))
          workers[worker].AddKey(key, ranges, branches);
        return absl::OkStatus();
      },
      [&](size_t worker, size_t) {
        return profile.Add(workers[worker].TakeProfile());
      });
}

}  // namespace slimprof::internal::generate
