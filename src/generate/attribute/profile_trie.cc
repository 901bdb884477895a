#include "generate/attribute/profile_trie.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/tree_builder.h"
#include "storage/tree/tree_merge.h"

namespace slimprof::internal::generate {
uint64_t& ProfileTrie::Body::Line(LineLocation where) {
  const auto at = std::ranges::lower_bound(
      lines, Ordinal(where), {},
      [](const Record& line) { return Ordinal(line.where); });
  return (at != lines.end() && at->where == where ? at
                                                  : lines.insert(at, {where}))
      ->count;
}

void ProfileTrie::Body::AddTarget(LineLocation where, NameId callee,
                                  uint64_t count) {
  Line(where);
  const auto key = [](const NamedCount& entry) {
    return std::pair(Ordinal(entry.where), entry.name);
  };
  const NamedCount more{where, callee, count};
  auto* const at = std::ranges::lower_bound(targets, key(more), {}, key);
  if (at == targets.end() || key(*at) != key(more))
    return void(targets.insert(at, more));
  at->count = SaturatingAdd(at->count, count);
}

void ProfileTrie::Body::Add(LineLocation where, uint64_t count) {
  uint64_t& line = Line(where);
  line = SaturatingAdd(line, count);
  total = SaturatingAdd(total, count);
}

void ProfileTrie::Body::RaiseLines() {
  for (std::span<const NamedCount> left = targets; !left.empty();) {
    uint64_t& line = Line(left[0].where);
    WideSum calls = 0;
    for (const NamedCount& target : TakeAt(left, left[0].where))
      calls += target.count;
    line = std::max(line, Saturate(calls));
  }
}

uint64_t ProfileTrie::Body::SumOfLines() const {
  WideSum sum = 0;
  for (const Record& line : lines) sum += line.count;
  return Saturate(sum);
}

ContextId ProfileTrie::Find(std::span<const ContextFrame> frames) {
  if (last_path_.size() < frames.size()) last_path_.resize(frames.size());
  ContextTrie::Vertex vertex;
  for (size_t i = 0; i < frames.size(); ++i) {
    vertex.name = frames[i].name;
    if (last_path_[i].first != vertex)
      last_path_[i] = {vertex, Intern(*trie_, vertex)};
    vertex = {last_path_[i].second, kNoName, frames[i].location};
  }
  return vertex.parent;
}

ProfileTrie::Body& ProfileTrie::operator[](ContextId id) {
  while (Index(id) >= bodies_.size()) bodies_.emplace_back();
  Body& body = bodies_[Index(id)];
  body.exists = true;
  return body;
}

void ProfileTrie::AddUpTotals() {
  ForEachUpward([this](ContextId id, const Body& body) {
    const ContextId caller = trie_->caller(id);
    if (caller != kNoContext)
      (*this)[caller].total = SaturatingAdd((*this)[caller].total, body.total);
  });
}

absl::Status ProfileTrie::Add(ProfileTrie other) {
  ASSIGN_OR_RETURN(const std::vector<ContextId> ids,
                   trie_->InternAll(other.trie(), {}));
  while (bodies_.size() < trie_->size()) bodies_.emplace_back();
  other.ForEachUpward([&](ContextId id, Body& more) {
    Body& body = bodies_[Index(ids[Index(id)])];
    if (!body.exists) return void(body = std::move(more));
    body.total = SaturatingAdd(body.total, more.total);
    body.head = SaturatingAdd(body.head, more.head);
    body.attributes |= more.attributes;
    for (const auto& [where, count] : more.lines) {
      uint64_t& line = body.Line(where);
      line = SaturatingAdd(line, count);
    }
    for (const auto& [where, callee, count] : more.targets)
      body.AddTarget(where, callee, count);
  });
  return absl::OkStatus();
}

// Turns bodies into packed functions.
class ProfileTrie::Packer {
 public:
  Packer(ProfileTrie& profile, Tables tables, ChecksumOf checksum_of)
      : profile_(profile),
        checksum_of_(checksum_of),
        list_(std::make_shared<TreeList>(std::move(tables))) {}

  absl::Status Add(ContextId id) {
    builder_.Start(tree_, profile_.trie().function(id));
    tree_.head = profile_[id].head;
    Fill(id);
    builder_.Finish();
    // This sorts names, and adds up the vtables.
    static_cast<void>(Canonicalize(tree_, list_->names(), Collision::kRepeat));
    return list_->Add(tree_, list_->contexts() == nullptr ? kNoContext : id);
  }

  SourcePtr Finish() {
    list_->Finish(/*tables_frozen=*/true);
    return list_;
  }

 private:
  void Fill(ContextId id) {
    const Body& body = profile_[id];
    Node& node = builder_.node();
    node.total = body.total;
    node.attributes = body.attributes;
    node.checksum = checksum_of_(node.name);
    for (const Record& line : body.lines) builder_.Add(line);
    for (const NamedCount& target : body.targets) builder_.AddTarget(target);
    if (const auto found = profile_.vtables_.find(id);
        found != profile_.vtables_.end()) {
      for (const NamedCount& vtable : found->second) builder_.AddVtable(vtable);
    }
    if (list_->contexts() != nullptr) return;
    for (const ContextId inlinee :
         profile_.trie().Children(id, list_->names())) {
      builder_.Open(profile_.trie().call_site(inlinee),
                    profile_.trie().function(inlinee));
      Fill(inlinee);
      builder_.Close();
    }
  }

  ProfileTrie& profile_;
  ChecksumOf checksum_of_;
  std::shared_ptr<TreeList> list_;
  TreeBuilder builder_;
  FunctionTree tree_;
};

absl::StatusOr<SourcePtr> ProfileTrie::ToContexts(
    std::shared_ptr<const NameTable> names, ChecksumOf checksum_of) {
  Packer packer(*this, {std::move(names), trie_}, checksum_of);
  for (size_t id = 1; id < bodies_.size(); ++id) {
    if (bodies_[id].exists) RETURN_IF_ERROR(packer.Add(ToContextId(id)));
  }
  return packer.Finish();
}

absl::StatusOr<SourcePtr> ProfileTrie::ToNested(
    std::shared_ptr<const NameTable> names, ChecksumOf checksum_of) {
  const std::span<const ContextId> functions =
      trie_->Children(kNoContext, *names);
  Packer packer(*this, {std::move(names)}, checksum_of);
  for (const ContextId id : functions) RETURN_IF_ERROR(packer.Add(id));
  return packer.Finish();
}

}  // namespace slimprof::internal::generate
