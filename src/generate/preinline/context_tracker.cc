#include "generate/preinline/context_tracker.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "base/errors.h"
#include "generate/counts.h"
#include "ops/frames.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal::generate {

ContextTracker::ContextTracker(const FunctionSource& source)
    : source_(source),
      trie_(*source.contexts()),
      vertices_(trie_.size()),
      profiles_(source.size()),
      operands_(FunctionSource::kPrefetchBatch),
      tops_(source.names().size()) {
  for (size_t name = 0; name < tops_.size(); ++name)
    guids_.push_back(source.names().GuidAt(ToNameId(name)));
  for (uint32_t profile = 0; profile < profiles_.size(); ++profile) {
    // A location on the last frame tells nothing about inlining.
    const ContextId context = trie_.Plain(source.key(profile).context);
    profiles_[profile].last = profile;
    AddProfile(profile, context);
    // The trie may have vertices that lead to no function.
    for (ContextId id = context;
         id != kNoContext && !vertices_[Index(id)].linked; id = CallerOf(id)) {
      const ContextTrie::Vertex vertex = trie_.vertex(id);
      vertices_[Index(id)].name = vertex.name;
      Link(id, vertex.parent);
    }
  }
}

void ContextTracker::Link(ContextId id, ContextId caller) {
  Vertex& vertex = vertices_[Index(id)];
  vertex.linked = true;
  vertex.caller = caller;
  vertex.previous = kNoContext;
  vertex.next = std::exchange(vertices_[Index(caller)].first_callee, id);
  if (vertex.next != kNoContext) vertices_[Index(vertex.next)].previous = id;
  if (caller == kNoContext) tops_[Index(vertex.name)] = id;
}

void ContextTracker::Unlink(ContextId id) {
  Vertex& vertex = vertices_[Index(id)];
  if (std::exchange(vertex.moved, false)) moved_.erase(EdgeTo(id));
  vertex.linked = false;
  (vertex.previous != kNoContext
       ? vertices_[Index(vertex.previous)].next
       : vertices_[Index(vertex.caller)].first_callee) = vertex.next;
  if (vertex.next != kNoContext)
    vertices_[Index(vertex.next)].previous = vertex.previous;
}

ContextId ContextTracker::Find(ContextId caller, LineLocation call_site,
                               NameId name) const {
  const Vertex& parent = vertices_[Index(caller)];
  if (parent.first_callee == kNoContext) return kNoContext;
  if (const Vertex& first = vertices_[Index(parent.first_callee)];
      first.next == kNoContext)
    return first.name == name &&
                   trie_.call_site(parent.first_callee) == call_site
               ? parent.first_callee
               : kNoContext;
  if (parent.has_moved_callees) {
    const auto moved = moved_.find(Edge{caller, Ordinal(call_site), name});
    if (moved != moved_.end()) return moved->second;
  }
  const std::optional<ContextId> original =
      trie_.Find({caller, name, call_site});
  return original && vertices_[Index(*original)].linked &&
                 CallerOf(*original) == caller
             ? *original
             : kNoContext;
}

void ContextTracker::AppendCallees(ContextId id,
                                   std::vector<ContextId>& callees) const {
  const size_t first = callees.size();
  for (id = vertices_[Index(id)].first_callee; id != kNoContext;
       id = vertices_[Index(id)].next)
    callees.push_back(id);
  std::ranges::sort(std::span(callees).subspan(first), {},
                    [this](ContextId callee) {
                      const LineLocation call_site = CallSiteOf(callee);
                      return std::pair(CalleeOrder(call_site, GuidOf(callee)),
                                       Ordinal(call_site));
                    });
}

void ContextTracker::AddProfile(uint32_t profile, ContextId to) {
  uint32_t& held = vertices_[Index(to)].profile;
  profiles_[profile].context = held == kNoProfile ? to : kNoContext;
  if (held == kNoProfile) {
    held = profile;
  } else {
    profiles_[std::exchange(profiles_[held].last, profiles_[profile].last)]
        .next = profile;
  }
}

void ContextTracker::PromoteToTop(ContextId id) {
  Unlink(id);
  AddBelow(id, kNoContext);
}

// Puts the unlinked `id` below `caller`, or adds it to the equal context there.
void ContextTracker::AddBelow(ContextId id, ContextId caller) {
  const ContextId twin = caller == kNoContext
                             ? Top(NameOf(id))
                             : Find(caller, trie_.call_site(id), NameOf(id));
  if (twin == kNoContext) {
    Link(id, caller);
    if (caller == kNoContext) return;
    moved_[EdgeTo(id)] = id;
    vertices_[Index(id)].moved = vertices_[Index(caller)].has_moved_callees =
        true;
    return;
  }
  if (ProfileAt(id) != kNoProfile)
    AddProfile(std::exchange(vertices_[Index(id)].profile, kNoProfile), twin);
  for (ContextId callee;
       (callee = vertices_[Index(id)].first_callee) != kNoContext;) {
    Unlink(callee);
    AddBelow(callee, twin);
  }
}

absl::Status ContextTracker::DecodeOne(uint32_t profile, FunctionTree& tree) {
  if (!profiles_[profile].has_sum) return source_.Decode(profile, tree);
  tree = sums_[profile];
  // A profile that has been added to another is read here for the last time.
  if (ContextOf(profile) == kNoContext) sums_.erase(profile);
  return absl::OkStatus();
}

absl::Status ContextTracker::Decode(uint32_t profile, FunctionTree& tree) {
  RETURN_IF_ERROR(DecodeOne(profile, tree));
  uint32_t attributes =
      tree.root().attributes | (IsInlined(profile) ? kShouldBeInlined : 0);
  Profile& own = profiles_[profile];
  const bool grows = own.next != kNoProfile;
  while (own.next != kNoProfile) {
    absl::InlinedVector<uint32_t, FunctionSource::kPrefetchBatch> batch;
    for (; own.next != kNoProfile && batch.size() + 1 < operands_.size();
         own.next = profiles_[own.next].next)
      batch.push_back(own.next);
    source_.Prefetch(batch);
    absl::InlinedVector<MergeTerm, FunctionSource::kPrefetchBatch> operands = {
        {&tree}};
    for (const uint32_t added : batch) {
      FunctionTree& operand = operands_[operands.size()];
      RETURN_IF_ERROR(DecodeOne(added, operand));
      attributes |= operand.root().attributes & kShouldBeInlined;
      operands.push_back({&operand});
    }
    MergeTrees(operands, source_.names(), Collision::kFold, operands_[0]);
    std::swap(tree, operands_[0]);
  }
  tree.nodes[0].attributes = attributes;
  if (grows) {
    own.last = profile;
    own.has_sum = true;
    sums_[profile] = tree;
  }
  return absl::OkStatus();
}

absl::StatusOr<SourcePtr> ContextTracker::Result() {
  std::vector<ContextId> callees;
  const auto trie = std::make_shared<ContextTrie>();
  auto list = std::make_shared<TreeList>(Tables{source_.tables().names, trie});
  FunctionTree tree;
  for (std::vector<std::pair<ContextId, ContextId>> open = {{}};
       !open.empty();) {
    const auto [old_id, new_id] = open.back();
    open.pop_back();
    if (ProfileAt(old_id) != kNoProfile) {
      RETURN_IF_ERROR(Decode(ProfileAt(old_id), tree));
      RETURN_IF_ERROR(list->Add(tree, new_id));
    }
    callees.clear();
    AppendCallees(old_id, callees);
    for (const ContextId callee : callees)
      open.emplace_back(
          callee, Intern(*trie, ContextTrie::Vertex{new_id, NameOf(callee),
                                                    CallSiteOf(callee)}));
  }
  list->Finish(/*tables_frozen=*/true);
  return list;
}

}  // namespace slimprof::internal::generate
