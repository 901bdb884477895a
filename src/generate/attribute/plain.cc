// Profiles without calling contexts.

#include <algorithm>

#include "base/errors.h"
#include "generate/attribute/attribute.h"
#include "generate/count/data_accesses.h"

namespace slimprof::internal::generate {
namespace {

// While it is filled, a total lacks those of the inlinees.
class PlainAttribution {
 public:
  PlainAttribution(const Counts& counts, Sampled& sampled,
                   const Settings& settings, Draft& draft)
      : counts_(counts),
        sampled_(sampled),
        program_(sampled.program()),
        settings_(settings),
        draft_(draft) {}

  absl::Status Run() {
    const std::vector<Stretch> stretches =
        sampled_.Visited(counts_, settings_.zero_all_functions);
    if (sampled_.probes() != nullptr) {
      AddProbes(*sampled_.probes(), stretches);
    } else {
      AddLines(stretches);
      if (!settings_.data_access_trace.empty()) RETURN_IF_ERROR(AddVtables());
    }
    draft_.ForEachUpward([this](ContextId id, Draft::Body& body) {
      if (draft_.trie().caller(id) == kNoContext) body.RaiseLines();
      if (settings_.totals_from_lines) body.total = body.SumOfLines();
    });
    draft_.AddUpTotals();
    return absl::OkStatus();
  }

 private:
  ContextId NodeOf(ContextId scope) {
    if (scope == kNoContext) return kNoContext;
    if (const auto known = nodes_.find(scope); known != nodes_.end())
      return known->second;
    const ContextTrie::Vertex vertex = program_.debug().scopes().vertex(scope);
    const ContextId node =
        draft_.Callee(NodeOf(vertex.parent),
                      program_.InProfile(vertex.call_site), vertex.name);
    return nodes_[scope] = node;
  }

  void AddLines(std::span<const Stretch> stretches) {
    for (const auto& [range, count] : stretches) {
      program_.code().ForEach(range, [&](Address at,
                                         program::Instruction instruction) {
        const program::Place place = program_.functions().PlaceOf(at);
        if (place.scope == kNoContext) return true;
        Draft::Body& body = draft_[NodeOf(place.scope)];
        body.total =
            Saturate(body.total + (WideSum{count} * instruction.size()));
        uint64_t& line = body.Line(program_.InProfile(place.where));
        line = std::max(
            line, Saturate(WideSum{count} * program_.CopiesOf(place.where)));
        return true;
      });
    }
    for (const Count& branch : counts_.branches) {
      const NameId callee = sampled_.CalleeAt(branch.to);
      if (callee == kNoName) continue;
      uint64_t& head = draft_[draft_.Callee(kNoContext, {}, callee)].head;
      head = SaturatingAdd(head, branch.count);
      const program::Place place = program_.functions().PlaceOf(branch.from);
      if (place.scope != kNoContext)
        draft_[NodeOf(place.scope)].AddTarget(program_.InProfile(place.where),
                                              callee, branch.count);
    }
  }

  absl::Status AddVtables() {
    ASSIGN_OR_RETURN(const auto accesses,
                     ReadVtableAccesses(program_, settings_));
    for (const auto [instruction, vtable, count] : accesses) {
      const program::Place place = program_.functions().PlaceOf(instruction);
      if (place.scope != kNoContext)
        draft_.AddVtable(NodeOf(place.scope),
                         {program_.InProfile(place.where), vtable, count});
    }
    return absl::OkStatus();
  }

  void AddProbes(const program::Probes& probes,
                 std::span<const Stretch> stretches) {
    std::vector<ContextId> nodes(probes.records().size());
    std::vector<ContextFrame> frames;
    const auto body_of = [&](const program::Probe& probe) -> Draft::Body& {
      if (nodes[probe.record] == kNoContext) {
        frames.clear();
        probes.AppendFrames(probe.record, 0, frames);
        nodes[probe.record] = draft_.Find(frames);
      }
      return draft_[nodes[probe.record]];
    };
    for (const auto& [range, count] : stretches) {
      for (const program::Probe& probe : probes.In(range)) {
        if (!program_.code().At(probe.address).exists()) continue;
        Draft::Body& body = body_of(probe);
        body.Add(probe.location(), count);
        if (probe.index == 1) body.head = SaturatingAdd(body.head, count);
      }
    }
    for (const Count& branch : counts_.branches) {
      const NameId callee = sampled_.CalleeAt(branch.to);
      const program::Probe* const call = probes.CallAt(branch.from);
      if (callee != kNoName && call != nullptr)
        body_of(*call).AddTarget({call->index}, callee, branch.count);
    }
  }

  const Counts& counts_;
  Sampled& sampled_;
  program::Program& program_;
  const Settings& settings_;
  Draft& draft_;
  HashMap<ContextId, ContextId> nodes_;  // By scope.
};

}  // namespace

absl::Status AttributePlain(const Counts& counts, Sampled& sampled,
                            const Settings& settings, Draft& draft) {
  return PlainAttribution(counts, sampled, settings, draft).Run();
}

}  // namespace slimprof::internal::generate
