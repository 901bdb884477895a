#include "slimprof/function_editor.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "storage/editable/editable_storage.h"
#include "storage/profile/union_source.h"
#include "storage/tree/tree_builder.h"
#include "storage/tree/tree_merge.h"

namespace slimprof {
namespace internal {
namespace {

NodeInfo& InfoOf(void* node) { return *static_cast<NodeInfo*>(node); }

void Increase(uint64_t& count, uint64_t by) {
  count = SaturatingAdd(count, by);
}

absl::Status TooDeep() { return InvalidArgument(TooDeepMessage()); }

// Adds a function that may lie anywhere, even in the very nodes that change.
//
// The rule is that of MergeTrees(), which needs two trees. One is a copy of the
// function. The other mirrors the nodes that the copy meets, with their
// metadata and no counts, so the cost follows what is added. Their sum is then
// the metadata to set and the counts to add.
class NodeAdder {
 public:
  explicit NodeAdder(EditableStorage& storage) : storage_(storage) {}

  absl::Status Copy(FunctionSamples other, NameId name, size_t levels_left) {
    builder_.Start(copy_, name);
    copy_.head = other.head();
    CopyNode(other, levels_left);
    builder_.Finish();
    RETURN_IF_ERROR(status_);
    // Here its names may have another order, or coincide.
    problem_ = Canonicalize(copy_, storage_.names(), Collision::kMerge);
    return absl::OkStatus();
  }

  // A node that `is_new` is not yet part of the profile, so the copy comes
  // first.
  MergeProblem AddTo(NodeInfo& node, bool is_new, uint64_t* head,
                     uint64_t weight) {
    FunctionTree mirror;
    builder_.Start(mirror, node.name);
    Mirror(copy_.root(), node);
    builder_.Finish();
    if (is_new) mirror.nodes[0].attributes = copy_.root().attributes;
    std::array<MergeTerm, 2> terms = {{{&mirror}, {&copy_, weight}}};
    MergeTrees(terms, storage_.names(), Collision::kMerge, sum_);
    if (problem_ == MergeProblem::kNone) problem_ = terms[1].problem;
    if (head != nullptr) Add(*head, sum_.head);
    Store(sum_.root(), node);
    return problem_;
  }

 private:
  NameId Intern(Name name) {
    const absl::StatusOr<NameId> id = storage_.Intern(name.Ref(scratch_));
    status_.Update(id.status());
    return id.value_or(kNoName);
  }

  void CopyNode(FunctionSamples view, size_t levels_left) {
    builder_.node().total = view.total();
    builder_.node().checksum = view.checksum();
    builder_.node().attributes = view.attributes();
    view.ForEachRecord([&](LineLocation where, uint64_t count) {
      builder_.Add({where, count});
    });
    view.ForEachCallTarget([&](LineLocation where, Name name, uint64_t count) {
      builder_.AddTarget({where, Intern(name), count});
    });
    view.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
      builder_.AddVtable({where, Intern(name), count});
    });
    view.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
      if (levels_left == 0) return status_.Update(TooDeep());
      builder_.Open(where, Intern(inlinee.name()));
      CopyNode(inlinee, levels_left - 1);
      builder_.Close();
    });
  }

  void Mirror(const Node& added, const NodeInfo& held) {
    builder_.node().checksum = held.checksum;
    builder_.node().attributes = held.attributes;
    for (const Node& inlinee : Inlinees(added)) {
      const void* found = storage_.nodes().FindInlinee(
          &held, inlinee.call_site,
          storage_.names().Get(inlinee.name, scratch_));
      if (found == nullptr) continue;
      builder_.Open(inlinee.call_site, inlinee.name);
      Mirror(inlinee, *static_cast<const NodeInfo*>(found));
      builder_.Close();
    }
  }

  void Add(uint64_t& held, uint64_t count) {
    bool saturated = false;
    held = SaturatingAdd(held, count, saturated);
    if (saturated && problem_ == MergeProblem::kNone)
      problem_ = MergeProblem::kSaturated;
  }

  void Store(const Node& from, NodeInfo& to) {
    to.checksum = from.checksum;
    to.attributes = from.attributes;
    Add(to.total, from.total);
    for (const Record& record : sum_.RecordsOf(from))
      Add(storage_.nodes().RecordAt(to, record.where), record.count);
    for (const auto& [where, name, count] : sum_.TargetsOf(from))
      Add(storage_.nodes().CountAt(to, CountKind::kCallTarget, where, name),
          count);
    for (const auto& [where, name, count] : sum_.VtablesOf(from))
      Add(storage_.nodes().CountAt(to, CountKind::kVtable, where, name), count);
    for (const Node& inlinee : Inlinees(from))
      Store(inlinee,
            storage_.nodes().InlineeAt(to, inlinee.call_site, inlinee.name));
  }

  EditableStorage& storage_;
  FunctionTree copy_;
  FunctionTree sum_;
  TreeBuilder builder_;
  std::string scratch_;
  absl::Status status_;
  MergeProblem problem_ = MergeProblem::kNone;
};

}  // namespace
}  // namespace internal

using internal::CountKind;
using internal::Increase;
using internal::InfoOf;
using internal::NameId;

FunctionSamples FunctionEditor::samples() const {
  if (function_ == nullptr) return {&storage_->nodes(), node_};
  return {&storage_->nodes(), node_, function_->head, function_->context};
}

void FunctionEditor::AddTotal(uint64_t count) {
  Increase(InfoOf(node_).total, count);
}

void FunctionEditor::SetTotal(uint64_t count) { InfoOf(node_).total = count; }

absl::Status FunctionEditor::AddHead(uint64_t count) {
  return SetHead(internal::SaturatingAdd(samples().head(), count));
}

absl::Status FunctionEditor::SetHead(uint64_t count) {
  if (function_ == nullptr) {
    return internal::FailedPrecondition("an inlinee has no head count");
  }
  function_->head = count;
  return absl::OkStatus();
}

void FunctionEditor::SetChecksum(uint64_t checksum) {
  InfoOf(node_).checksum = checksum;
}

void FunctionEditor::SetAttributes(uint32_t attributes) {
  InfoOf(node_).attributes = attributes;
}

void FunctionEditor::AddSamples(LineLocation where, uint64_t count) {
  Increase(storage_->nodes().RecordAt(InfoOf(node_), where), count);
}

void FunctionEditor::SetSamples(LineLocation where, uint64_t count) {
  storage_->nodes().RecordAt(InfoOf(node_), where) = count;
}

void FunctionEditor::MaxSamples(LineLocation where, uint64_t count) {
  uint64_t& held = storage_->nodes().RecordAt(InfoOf(node_), where);
  held = std::max(held, count);
}

absl::Status FunctionEditor::AddCallTarget(LineLocation where, NameRef callee,
                                           uint64_t count) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(callee));
    AddSamples(where, 0);
    Increase(storage_->nodes().CountAt(InfoOf(node_), CountKind::kCallTarget,
                                       where, name),
             count);
    return absl::OkStatus();
  });
}

absl::Status FunctionEditor::AddVtable(LineLocation where, NameRef vtable,
                                       uint64_t count) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(vtable));
    Increase(storage_->nodes().CountAt(InfoOf(node_), CountKind::kVtable, where,
                                       name),
             count);
    return absl::OkStatus();
  });
}

absl::StatusOr<FunctionEditor> FunctionEditor::Inlinee(LineLocation where,
                                                       NameRef callee) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<FunctionEditor> {
    if (depth_ == kMaxInlineDepth) return internal::TooDeep();
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(callee));
    const bool is_new =
        storage_->nodes().FindInlinee(node_, where, callee) == nullptr;
    return FunctionEditor(
        storage_, &storage_->nodes().InlineeAt(InfoOf(node_), where, name),
        nullptr, depth_ + 1, is_new);
  });
}

absl::Status FunctionEditor::Merge(FunctionSamples other, uint64_t weight,
                                   const WarningHandler& warn) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    internal::NodeInfo& node = InfoOf(node_);
    internal::NodeAdder adder(*storage_);
    RETURN_IF_ERROR(adder.Copy(other, node.name, kMaxInlineDepth - depth_));
    const bool untouched = std::exchange(created_node_, false) &&
                           node.total == 0 && node.attributes == 0 &&
                           !storage_->nodes().FirstRecord(node_) &&
                           !storage_->nodes().FirstCallSite(node_);
    const internal::MergeProblem problem =
        adder.AddTo(node, untouched,
                    function_ == nullptr ? nullptr : &function_->head, weight);
    if (problem != internal::MergeProblem::kNone) {
      return internal::ReportLoss(
          warn, internal::ProblemMessage("", *storage_, {node.name}, problem));
    }
    return absl::OkStatus();
  });
}

bool FunctionEditor::EraseRecord(LineLocation where) {
  return storage_->nodes().EraseRecord(InfoOf(node_), where);
}

bool FunctionEditor::EraseCallTarget(LineLocation where, NameRef callee) {
  const auto name = storage_->names().Find(callee);
  return name && storage_->nodes().EraseCount(
                     InfoOf(node_), CountKind::kCallTarget, where, *name);
}

bool FunctionEditor::EraseVtable(LineLocation where, NameRef vtable) {
  const auto name = storage_->names().Find(vtable);
  return name && storage_->nodes().EraseCount(InfoOf(node_), CountKind::kVtable,
                                              where, *name);
}

bool FunctionEditor::EraseInlinee(LineLocation where, NameRef callee) {
  const auto name = storage_->names().Find(callee);
  return name && storage_->nodes().EraseInlinee(InfoOf(node_), where, *name);
}

}  // namespace slimprof
