#include "generate/context_moves.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/errors.h"
#include "generate/counts.h"
#include "ops/frames.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal::generate {

ContextMoves::ContextMoves(const FunctionSource& source)
    : source_(source),
      trie_(*source.contexts()),
      vertices_(trie_.size()),
      profiles_(source.size()) {
  for (uint32_t profile = 0; profile < profiles_.size(); ++profile) {
    // A location on the last frame tells nothing about inlining.
    const ContextId place = trie_.Plain(source.key(profile).context);
    profiles_[profile].last = profile;
    AddProfile(profile, place);
    // The trie may have vertices that lead to no function.
    for (ContextId id = place; id != kNoContext && !vertices_[Index(id)].linked;
         id = trie_.caller(id))
      Link(id, trie_.caller(id));
  }
}

void ContextMoves::Link(ContextId id, ContextId caller) {
  Vertex& vertex = vertices_[Index(id)];
  vertex.linked = true;
  vertex.caller = caller;
  vertex.previous = kNoContext;
  vertex.next = std::exchange(vertices_[Index(caller)].first_callee, id);
  if (vertex.next != kNoContext) vertices_[Index(vertex.next)].previous = id;
  if (caller != trie_.caller(id)) moved_[EdgeTo(id)] = id;
}

void ContextMoves::Unlink(ContextId id) {
  Vertex& vertex = vertices_[Index(id)];
  if (vertex.caller != trie_.caller(id)) moved_.erase(EdgeTo(id));
  vertex.linked = false;
  (vertex.previous != kNoContext
       ? vertices_[Index(vertex.previous)].next
       : vertices_[Index(vertex.caller)].first_callee) = vertex.next;
  if (vertex.next != kNoContext)
    vertices_[Index(vertex.next)].previous = vertex.previous;
}

ContextId ContextMoves::Find(ContextId caller, LineLocation call_site,
                             NameId name) const {
  const std::optional<ContextId> original =
      trie_.Find({caller, name, call_site});
  if (original && vertices_[Index(*original)].linked &&
      CallerOf(*original) == caller)
    return *original;
  const auto moved = moved_.find(Edge{caller, Ordinal(call_site), name});
  return moved == moved_.end() ? kNoContext : moved->second;
}

std::vector<ContextId> ContextMoves::CalleesOf(ContextId id) const {
  std::vector<ContextId> callees;
  for (id = vertices_[Index(id)].first_callee; id != kNoContext;
       id = vertices_[Index(id)].next)
    callees.push_back(id);
  std::ranges::sort(callees, {}, [this](ContextId callee) {
    return std::pair(
        CalleeOrder(CallSiteOf(callee), source_.names().GuidAt(NameOf(callee))),
        Ordinal(CallSiteOf(callee)));
  });
  return callees;
}

void ContextMoves::AddProfile(uint32_t profile, ContextId to) {
  uint32_t& held = vertices_[Index(to)].profile;
  profiles_[profile].place = held == kNoProfile ? to : kNoContext;
  if (held == kNoProfile) {
    held = profile;
  } else {
    profiles_[std::exchange(profiles_[held].last, profiles_[profile].last)]
        .next = profile;
  }
}

void ContextMoves::MoveToTop(ContextId id) {
  Unlink(id);
  AddBelow(id, kNoContext);
}

// `id` is in no list.
void ContextMoves::AddBelow(ContextId id, ContextId caller) {
  const ContextId twin =
      Find(caller, caller == kNoContext ? LineLocation{} : trie_.call_site(id),
           NameOf(id));
  if (twin == kNoContext) return Link(id, caller);
  if (ProfileAt(id) != kNoProfile)
    AddProfile(std::exchange(vertices_[Index(id)].profile, kNoProfile), twin);
  for (ContextId callee;
       (callee = vertices_[Index(id)].first_callee) != kNoContext;) {
    Unlink(callee);
    AddBelow(callee, twin);
  }
}

absl::Status ContextMoves::Decode(uint32_t profile, FunctionTree& tree) const {
  RETURN_IF_ERROR(source_.Decode(profile, tree));
  uint32_t attributes =
      tree.root().attributes | (IsInlined(profile) ? kShouldBeInlined : 0);
  FunctionTree more;
  FunctionTree sum;
  while ((profile = profiles_[profile].next) != kNoProfile) {
    RETURN_IF_ERROR(source_.Decode(profile, more));
    attributes |= more.root().attributes & kShouldBeInlined;
    std::array<MergePart, 2> parts = {{{&tree}, {&more}}};
    MergeTrees(parts, source_.names(), Collision::kFold, sum);
    std::swap(tree, sum);
  }
  tree.nodes[0].attributes = attributes;
  return absl::OkStatus();
}

absl::StatusOr<SourcePtr> ContextMoves::Result() const {
  const auto trie = std::make_shared<ContextTrie>();
  const auto list =
      std::make_shared<TreeList>(Tables{source_.tables().names, trie});
  FunctionTree tree;
  for (std::vector<std::pair<ContextId, ContextId>> open = {{}};
       !open.empty();) {
    const auto [old_id, new_id] = open.back();
    open.pop_back();
    if (ProfileAt(old_id) != kNoProfile) {
      RETURN_IF_ERROR(Decode(ProfileAt(old_id), tree));
      RETURN_IF_ERROR(list->Add(tree, new_id));
    }
    for (const ContextId callee : CalleesOf(old_id))
      open.emplace_back(
          callee, Intern(*trie, ContextTrie::Vertex{new_id, NameOf(callee),
                                                    CallSiteOf(callee)}));
  }
  list->Finish(/*tables_frozen=*/true);
  return list;
}

}  // namespace slimprof::internal::generate
