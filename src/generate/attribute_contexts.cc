// Profiles with calling contexts.

#include <algorithm>
#include <optional>
#include <utility>

#include "generate/attribute.h"
#include "generate/scopes.h"
#include "generate/tail_calls.h"

namespace slimprof::internal::generate {
namespace {

// Tells `callee`'s caller of `count` calls.
void AddCalls(Draft& draft, ContextId callee, uint64_t count) {
  const ContextTrie::Vertex call = draft.trie().vertex(callee);
  if (call.parent == kNoContext) return;
  draft[call.parent].Add(call.call_site, count);
  draft[call.parent].AddTarget(call.call_site, call.name, count);
}

// No branch enters a function that has been inlined, so its first line must
// tell.
void EstimateCalls(Draft& draft) {
  draft.ForEachUpward([&draft](ContextId id, const Draft::Body& body) {
    if (body.head != 0) return;
    const bool ran = body.lines.empty() || body.total != 0;
    AddCalls(draft, id,
             std::max<uint64_t>(body.lines.empty() ? 0 : body.lines[0].count,
                                ran ? 1 : 0));
  });
}

class ProbeContexts {
 public:
  ProbeContexts(const Counts& counts, Sampled& sampled,
                const ContextLimits& limits, Draft& draft)
      : counts_(counts),
        sampled_(sampled),
        functions_(sampled.program().functions()),
        probes_(*sampled.probes()),
        limits_(limits),
        draft_(draft) {
    if (limits.infer_tail_calls)
      tail_calls_.emplace(counts.branches, sampled.program(),
                          limits.tail_calls);
  }

  void AddKey(ContextId key, std::span<const Count> ranges,
              std::span<const Count> branches) {
    Start(key);
    FindStretches(ranges, stretches_);
    for (const auto& [range, count] : stretches_) {
      for (const program::Probe& probe : probes_.In(range)) {
        if (probe.is_block() && count != 0) AddBlock(probe, count);
      }
    }
    for (const Count& branch : branches) {
      const program::Probe* const call = probes_.CallAt(branch.from);
      if (call == nullptr) continue;
      Draft::Body& body = draft_[NodeOf(*call).id];
      body.Add({call->index}, branch.count);
      const NameId callee = sampled_.CalleeAt(branch.to);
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
    counts_.keys.GetFrames(key, frames_);
    last_call_ = kOutside;
    for (const ContextFrame& frame : frames_) {
      const Address call = Index(frame.name);
      const CallFacts facts = FactsOf(call);
      AppendTailCalls(facts.function, callers_);
      AppendCall(facts.probe, callers_);
      last_call_ = call;
    }
  }

  struct CallFacts {
    const program::Function* function;
    const program::Probe* probe;
  };
  CallFacts FactsOf(Address call) {
    const auto [known, is_new] = calls_.try_emplace(call);
    if (is_new)
      known->second = {functions_.FunctionAt(call), probes_.CallAt(call)};
    return known->second;
  }

  // Nothing is known of the callers of a call without a probe.
  void AppendCall(const program::Probe* call,
                  std::vector<ContextFrame>& frames) const {
    call == nullptr ? frames.clear()
                    : probes_.AppendFrames(call->record, call->index, frames);
  }

  void AppendTailCalls(const program::Function* callee,
                       std::vector<ContextFrame>& frames) {
    if (!tail_calls_ || last_call_ == kOutside) return;
    for (const Address jump : tail_calls_->Between(last_call_, callee))
      AppendCall(FactsOf(jump).probe, frames);
  }

  bool IsInlined(const program::Probe& probe) const {
    return probes_.records()[probe.record].parent != program::kNoRecord;
  }

  Node& NodeOf(const program::Probe& probe) {
    const program::Function* const function =
        functions_.FunctionAt(probe.address);
    Node& node = nodes_[{probe.record, function}];
    if (node.id != kNoContext) return node;
    frames_ = callers_;
    AppendTailCalls(function, frames_);
    probes_.AppendFrames(probe.record, 0, frames_);
    FinishContext(limits_, frames_);
    node.id = draft_.Find(frames_);
    draft_[node.id].attributes |= IsInlined(probe) ? kWasInlined : 0;
    return node;
  }

  void AddBlock(const program::Probe& probe, uint64_t count) {
    Node& node = NodeOf(probe);
    Draft::Body& body = draft_[node.id];
    if (!std::exchange(node.has_all_lines, true)) {
      const std::span<const program::Probe> all =
          probes_.OfRecord(probe.record);
      if (body.lines.empty()) body.lines.reserve(all.size());
      for (const program::Probe& other : all) body.Line(other.location());
    }
    body.Add(probe.location(), count);
    if (probe.index != 1) return;
    body.head = SaturatingAdd(body.head, count);
    if (IsInlined(probe)) AddCalls(draft_, node.id, count);
  }

  const Counts& counts_;
  Sampled& sampled_;
  program::Functions& functions_;
  const program::Probes& probes_;
  const ContextLimits& limits_;
  Draft& draft_;
  std::optional<TailCalls> tail_calls_;
  absl::flat_hash_map<Address, CallFacts> calls_;
  // These three are of the current key.
  std::vector<ContextFrame> callers_;
  Address last_call_ = kOutside;
  absl::flat_hash_map<std::pair<uint32_t, const program::Function*>, Node>
      nodes_;
  std::vector<ContextFrame> frames_;
  std::vector<Stretch> stretches_;
};

}  // namespace

void AttributeLineContexts(const Counts& counts, Sampled& sampled,
                           const Settings& settings, Draft& draft) {
  program::Program& program = sampled.program();
  std::vector<ContextFrame> frames;
  std::vector<Stretch> stretches;
  for (const auto& [key, ranges, branches] : counts.ByKey()) {
    counts.keys.GetFrames(key, frames);
    const ContextId node = draft.Find(frames);
    Draft::Body unknown;
    Draft::Body& body = key == kNoContext ? unknown : draft[node];
    if (Index(key) < counts.inlined.size() && counts.inlined[Index(key)])
      body.attributes = kWasInlined;
    FindStretches(ranges, stretches);
    for (const auto& [range, count] : stretches) {
      program.code().ForEach(range, [&](Address at, program::Instruction) {
        const program::Place place = program.functions().PlaceOf(at);
        if (place.scope == kNoContext || count == 0) return true;
        uint64_t& line = body.Line(program.InProfile(place.where));
        line = std::max(
            line, Saturate(WideSum{count} * program.CopiesOf(place.where)));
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
        body.AddTarget(program.InProfile(place.where), callee, branch.count);
      // As in LLVM, this keeps the discriminator as it is.
      uint64_t& head =
          draft[draft.Callee(place.scope == kNoContext ? kNoContext : node,
                             place.where, callee)]
              .head;
      head = SaturatingAdd(head, branch.count);
    }
  }
  EstimateCalls(draft);
  draft.ForEachUpward([&settings](ContextId, Draft::Body& body) {
    if (settings.totals_from_lines) body.total = body.SumOfLines();
    body.RaiseLines();
  });
}

void AttributeProbeContexts(const Counts& counts, Sampled& sampled,
                            const Settings& settings, Draft& draft) {
  ProbeContexts contexts(counts, sampled, settings.contexts, draft);
  for (const auto& [key, ranges, branches] : counts.ByKey())
    contexts.AddKey(key, ranges, branches);
}

}  // namespace slimprof::internal::generate
