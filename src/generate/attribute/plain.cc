// Profiles without calling contexts.

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "generate/attribute/attribute.h"
#include "generate/count/data_accesses.h"

namespace slimprof::internal::generate {
namespace {

// An unrolled line counts as its hottest copy times the number of copies, but
// the calls of all copies tell the true sum. If the line has far more, clang
// inlines all of the callee's count there, and takes what is left for cold.
void LimitToCalls(ProfileTrie::Body& body, LineLocation where) {
  // Below this count, chance explains the excess.
  constexpr uint64_t kLeastCount = 100;
  WideSum calls = 0;
  for (const NamedCount& target : body.targets)
    calls += target.where == where ? target.count : 0;
  uint64_t& line = body.Line(where);
  if (line >= kLeastCount && line > 2 * calls) line = Saturate(calls);
}

// Until the end of Run(), a function's total lacks those of its inlinees.
class PlainAttribution {
 public:
  PlainAttribution(const Counts& counts, Sampled& sampled,
                   const Settings& settings, ProfileTrie& profile)
      : counts_(counts),
        sampled_(sampled),
        program_(sampled.program()),
        settings_(settings),
        profile_(profile) {}

  absl::Status Run() {
    const std::vector<DisjointRange> disjoint =
        sampled_.RangesToAttribute(counts_, settings_.zero_all_functions);
    if (sampled_.probes() != nullptr) {
      AddProbes(*sampled_.probes(), disjoint);
    } else {
      AddLines(disjoint);
      if (!settings_.data_access_trace.empty()) RETURN_IF_ERROR(AddVtables());
    }
    profile_.ForEachUpward([this](ContextId id, ProfileTrie::Body& body) {
      if (profile_.trie().caller(id) == kNoContext) body.RaiseLines();
      if (settings_.totals_from_lines) body.total = body.SumOfLines();
    });
    profile_.AddUpTotals();
    return absl::OkStatus();
  }

 private:
  ContextId NodeOf(ContextId scope) {
    if (scope == kNoContext) return kNoContext;
    if (const auto known = nodes_.find(scope); known != nodes_.end())
      return known->second;
    const ContextTrie::Vertex vertex = program_.debug().scopes().vertex(scope);
    const ContextId node = profile_.Callee(
        NodeOf(vertex.parent), program_.ToProfileLocation(vertex.call_site),
        vertex.name);
    return nodes_[scope] = node;
  }

  void AddLines(std::span<const DisjointRange> disjoint) {
    for (const auto& [range, count] : disjoint) {
      program_.code().ForEach(
          range, [&](Address at, program::Instruction instruction) {
            const program::Place place = program_.functions().PlaceOf(at);
            if (place.scope == kNoContext) return true;
            ProfileTrie::Body& body = profile_[NodeOf(place.scope)];
            body.total =
                Saturate(body.total + (WideSum{count} * instruction.size()));
            uint64_t& line = body.Line(program_.ToProfileLocation(place.where));
            line = std::max(
                line, Saturate(WideSum{count} *
                               program_.DuplicationFactorOf(place.where)));
            return true;
          });
    }
    std::vector<std::pair<ProfileTrie::Body*, LineLocation>> unrolled_calls;
    for (const Count& branch : counts_.branches) {
      const NameId callee = sampled_.CalleeAt(branch.to);
      if (callee == kNoName) continue;
      uint64_t& head = profile_[profile_.Callee(kNoContext, {}, callee)].head;
      head = SaturatingAdd(head, branch.count);
      const program::Place place = program_.functions().PlaceOf(branch.from);
      if (place.scope == kNoContext) continue;
      const LineLocation where = program_.ToProfileLocation(place.where);
      ProfileTrie::Body& body = profile_[NodeOf(place.scope)];
      body.AddTarget(where, callee, branch.count);
      // The compiler may have moved the call into a rare branch. Then the rest
      // of the line is far hotter than any copy of the call, and is right.
      const WideSum copies = program_.DuplicationFactorOf(place.where);
      if (copies > 1 && 2 * copies * branch.count >= body.Line(where) &&
          program_.code().DetailsOf(branch.from).target)
        unrolled_calls.emplace_back(&body, where);
    }
    for (const auto& [body, where] : unrolled_calls) LimitToCalls(*body, where);
  }

  absl::Status AddVtables() {
    ASSIGN_OR_RETURN(const auto accesses,
                     ReadVtableAccesses(program_, settings_));
    for (const auto [instruction, vtable, count] : accesses) {
      const program::Place place = program_.functions().PlaceOf(instruction);
      if (place.scope != kNoContext)
        profile_.AddVtable(
            NodeOf(place.scope),
            {program_.ToProfileLocation(place.where), vtable, count});
    }
    return absl::OkStatus();
  }

  void AddProbes(const program::Probes& probes,
                 std::span<const DisjointRange> disjoint) {
    std::vector<ContextId> nodes(probes.records().size());
    std::vector<ContextFrame> frames;
    const auto body_of =
        [&](const program::Probe& probe) -> ProfileTrie::Body& {
      if (nodes[probe.record] == kNoContext) {
        frames.clear();
        probes.AppendFrames(probe.record, 0, frames);
        nodes[probe.record] = profile_.Find(frames);
      }
      return profile_[nodes[probe.record]];
    };
    for (const auto& [range, count] : disjoint) {
      for (const program::Probe& probe : probes.In(range)) {
        if (!program_.code().At(probe.address).exists()) continue;
        ProfileTrie::Body& body = body_of(probe);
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
  ProfileTrie& profile_;
  HashMap<ContextId, ContextId> nodes_;  // By scope.
};

}  // namespace

absl::Status AttributePlain(const Counts& counts, Sampled& sampled,
                            const Settings& settings, ProfileTrie& profile) {
  return PlainAttribution(counts, sampled, settings, profile).Run();
}

}  // namespace slimprof::internal::generate
