#include "slimprof/function_editor.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/out_of_memory.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/strings.h"
#include "storage/editable/editable_storage.h"
#include "storage/tree/tree_builder.h"
#include "storage/tree/tree_merge.h"

namespace slimprof {
namespace internal {
namespace {

NodeInfo& InfoOf(void* node) { return *static_cast<NodeInfo*>(node); }

void Increase(uint64_t& count, uint64_t by) {
  count = SaturatingAdd(count, by);
}

absl::Status TooDeep() {
  return absl::InvalidArgumentError(
      absl::StrCat("inlining is deeper than the limit of ", kMaxInlineDepth));
}

// Adds one view to a node. It copies the view first, which may be of the very
// nodes that change.
class ViewMerger {
 public:
  ViewMerger(EditableStorage& storage, uint64_t weight)
      : storage_(storage), weight_(weight) {}

  absl::Status Copy(FunctionSamples view, size_t levels_left) {
    builder_.Start(tree_, kNoName);
    CopyNode(view, levels_left);
    builder_.Finish();
    return status_;
  }

  // Tells whether the checksums allowed it.
  bool AddTo(NodeInfo& node) { return AddNode(tree_.root(), node); }

  void Add(uint64_t& sum, uint64_t count) {
    bool saturated = false;
    sum = SaturatingAdd(sum, SaturatingMultiply(count, weight_, saturated),
                        saturated);
    if (saturated) Note(MergeProblem::kSaturated);
  }

  MergeProblem problem() const { return problem_; }

 private:
  void Note(MergeProblem problem) {
    if (problem_ == MergeProblem::kNone) problem_ = problem;
  }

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

  bool AddNode(const Node& from, NodeInfo& to) {
    if (to.checksum != 0 && to.checksum != from.checksum) {
      Note(MergeProblem::kChecksumMismatch);
      return false;
    }
    // An empty node counts as new, and so takes the attributes.
    if (to.total == 0 && to.attributes == 0 && !storage_.FirstRecord(&to) &&
        !storage_.FirstCallSite(&to)) {
      to.attributes = from.attributes;
    }
    to.checksum = from.checksum;
    Add(to.total, from.total);
    for (const Record& record : tree_.RecordsOf(from)) {
      Add(storage_.RecordAt(to, record.where), record.count);
    }
    for (const auto& [where, name, count] : tree_.TargetsOf(from)) {
      Add(storage_.CountAt(to, CountKind::kCallTarget, where, name), count);
    }
    for (const auto& [where, name, count] : tree_.VtablesOf(from)) {
      Add(storage_.CountAt(to, CountKind::kVtable, where, name), count);
    }
    for (const Node& inlinee : Inlinees(from)) {
      AddNode(inlinee, storage_.InlineeAt(to, inlinee.call_site, inlinee.name));
    }
    return true;
  }

  EditableStorage& storage_;
  uint64_t weight_;
  FunctionTree tree_;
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
  if (function_ == nullptr) return {storage_, node_};
  return {storage_, node_, function_->head, function_->context};
}

void FunctionEditor::AddTotal(uint64_t count) {
  Increase(InfoOf(node_).total, count);
}

absl::Status FunctionEditor::AddHead(uint64_t count) {
  if (function_ == nullptr) {
    return absl::FailedPreconditionError("an inlinee has no head count");
  }
  Increase(function_->head, count);
  return absl::OkStatus();
}

void FunctionEditor::SetChecksum(uint64_t checksum) {
  InfoOf(node_).checksum = checksum;
}

void FunctionEditor::SetAttributes(uint32_t attributes) {
  InfoOf(node_).attributes = attributes;
}

void FunctionEditor::AddSamples(LineLocation where, uint64_t count) {
  Increase(storage_->RecordAt(InfoOf(node_), where), count);
}

void FunctionEditor::MaxSamples(LineLocation where, uint64_t count) {
  uint64_t& held = storage_->RecordAt(InfoOf(node_), where);
  held = std::max(held, count);
}

absl::Status FunctionEditor::AddCallTarget(LineLocation where, NameRef callee,
                                           uint64_t count) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(callee));
    AddSamples(where, 0);
    Increase(
        storage_->CountAt(InfoOf(node_), CountKind::kCallTarget, where, name),
        count);
    return absl::OkStatus();
  });
}

absl::Status FunctionEditor::AddVtable(LineLocation where, NameRef vtable,
                                       uint64_t count) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(vtable));
    Increase(storage_->CountAt(InfoOf(node_), CountKind::kVtable, where, name),
             count);
    return absl::OkStatus();
  });
}

absl::StatusOr<FunctionEditor> FunctionEditor::Inlinee(LineLocation where,
                                                       NameRef callee) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<FunctionEditor> {
    if (depth_ == kMaxInlineDepth) return internal::TooDeep();
    ASSIGN_OR_RETURN(const NameId name, storage_->Intern(callee));
    return FunctionEditor(storage_,
                          &storage_->InlineeAt(InfoOf(node_), where, name),
                          nullptr, depth_ + 1);
  });
}

absl::Status FunctionEditor::Merge(FunctionSamples other, uint64_t weight,
                                   const WarningHandler& warn) {
  return internal::CatchOutOfMemory([&]() -> absl::Status {
    internal::ViewMerger merger(*storage_, weight);
    RETURN_IF_ERROR(merger.Copy(other, kMaxInlineDepth - depth_));
    if (merger.AddTo(InfoOf(node_)) && function_ != nullptr) {
      merger.Add(function_->head, other.head());
    }
    if (merger.problem() != internal::MergeProblem::kNone) {
      internal::Warn(
          warn,
          absl::StrCat(internal::Printable(samples().name().ToString()), ": ",
                       internal::ToAbsl(Describe(merger.problem()))));
    }
    return absl::OkStatus();
  });
}

bool FunctionEditor::EraseRecord(LineLocation where) {
  return storage_->EraseRecord(InfoOf(node_), where);
}

bool FunctionEditor::EraseCallTarget(LineLocation where, NameRef callee) {
  const auto name = storage_->names().Find(callee);
  return name && storage_->EraseCount(InfoOf(node_), CountKind::kCallTarget,
                                      where, *name);
}

bool FunctionEditor::EraseVtable(LineLocation where, NameRef vtable) {
  const auto name = storage_->names().Find(vtable);
  return name &&
         storage_->EraseCount(InfoOf(node_), CountKind::kVtable, where, *name);
}

bool FunctionEditor::EraseInlinee(LineLocation where, NameRef callee) {
  const auto name = storage_->names().Find(callee);
  return name && storage_->EraseInlinee(InfoOf(node_), where, *name);
}

}  // namespace slimprof
