#include <algorithm>
#include <memory>

#include "base/counts.h"
#include "base/errors.h"
#include "base/losses.h"
#include "ops/derive.h"
#include "slimprof/layout.h"
#include "storage/profile/tree_list.h"
#include "storage/profile/view.h"
#include "storage/tree/tree_builder.h"

namespace slimprof {
namespace internal {
namespace {

// Makes `flat` the node alone, with a call in place of each inlinee. Tells
// whether its total saturated.
bool Outline(const FunctionTree& tree, const Node& node, TreeBuilder& builder,
             FunctionTree& flat) {
  builder.Start(flat, node.name);
  builder.AddLinesOf(tree, node);
  for (const NamedCount& target : tree.TargetsOf(node))
    builder.AddTarget(target);
  for (const NamedCount& vtable : tree.VtablesOf(node))
    builder.AddVtable(vtable);
  bool saturated = false;
  uint64_t total = node.total;
  for (const Node& inlinee : Inlinees(node)) {
    const uint64_t calls = tree.EntryEstimate(inlinee);
    builder.Add({inlinee.call_site, calls});
    builder.AddTarget({inlinee.call_site, inlinee.name, calls});
    total =
        SaturatingAdd(total - std::min(total, inlinee.total), calls, saturated);
  }
  builder.node().total = total;

  builder.Finish();
  return saturated;
}

absl::StatusOr<Profile> FlattenInlinees(const Profile& profile,
                                        const FunctionSource& source,
                                        const LayoutOptions& options) {
  // A function's own metadata comes before that of its inlined copies.
  const auto functions = std::make_shared<TreeList>(source.tables());
  const auto copies = std::make_shared<TreeList>(source.tables());
  FunctionTree tree;
  FunctionTree flat;
  TreeBuilder builder;
  for (const uint32_t function : KeyOrder(source)) {
    RETURN_IF_ERROR(source.Decode(function, tree));
    for (const Node& node : tree.nodes) {
      const bool saturated = Outline(tree, node, builder, flat);
      if (Canonicalize(flat, source.names(), Collision::kRepeat) !=
              MergeProblem::kNone ||
          saturated) {
        RETURN_IF_ERROR(ReportLoss(
            options.warn,
            ProblemMessage("", source, {node.name}, MergeProblem::kSaturated)));
      }
      RETURN_IF_ERROR((&node == &tree.root() ? functions : copies)->Add(flat));
    }
  }
  functions->Finish(/*tables_frozen=*/false);
  copies->Finish(/*tables_frozen=*/false);
  ASSIGN_OR_RETURN(const SumPtr sum,
                   UnionSource::Create({{functions}, {copies}},
                                       {.collision = Collision::kFold}));
  const auto set_head = [](FunctionTree& sum_tree) {
    sum_tree.head = sum_tree.EntryEstimate(sum_tree.root());
  };
  ASSIGN_OR_RETURN(Profile result,
                   Derive(profile, ViewEdited(sum, set_head), options.threads));
  RETURN_IF_ERROR(sum->ReportLosses("", options.warn));
  return result;
}

}  // namespace
}  // namespace internal

absl::StatusOr<Profile> Flatten(const Profile& profile,
                                const LayoutOptions& options) {
  return internal::CatchOutOfMemory([&]() -> absl::StatusOr<Profile> {
    const internal::SourcePtr source = internal::DataOf(profile).functions;
    if (source->contexts() == nullptr)
      return internal::FlattenInlinees(profile, *source, options);
    ASSIGN_OR_RETURN(const internal::SumPtr sum,
                     AddUpContexts(WithoutAttributes(source)));
    return DeriveSum(profile, sum, options);
  });
}

}  // namespace slimprof
