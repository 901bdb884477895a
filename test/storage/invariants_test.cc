// The assertions behind the packed formats, which release builds leave out.

#include <memory>

#include "gtest/gtest.h"
#include "names/packed_names.h"
#include "storage/profile/tree_list.h"
#include "storage/tree/function_tree.h"
#include "storage/tree/node_packer.h"

namespace slimprof::internal {
namespace {

constexpr NameId kA{0};
constexpr NameId kB{1};

std::shared_ptr<const NameTable> TwoNames() {
  PackedNames::Builder builder;
  builder.Add("a");
  builder.Add("b");
  return builder.Finish();
}

FunctionTree CanonicalTree() {
  return {
      .nodes = {{.name = kA, .size = 3, .records = {0, 2}, .targets = {0, 2}},
                {.call_site = {3}, .name = kA},
                {.call_site = {3}, .name = kB}},
      .records = {{{1}, 5}, {{2}, 5}},
      .targets = {{{2}, kA, 1}, {{2}, kB, 1}}};
}

TEST(IsCanonical, NoticesEachFlaw) {
  const auto names = TwoNames();
  EXPECT_TRUE(IsCanonical(CanonicalTree(), &*names));
  const auto survives = [&](void (*damage)(FunctionTree&)) {
    FunctionTree tree = CanonicalTree();
    damage(tree);
    return IsCanonical(tree, &*names);
  };
  EXPECT_FALSE(survives([](auto& tree) { tree.records[0].where = {2}; }));
  EXPECT_FALSE(survives([](auto& tree) { tree.targets[1].where = {4}; }));
  EXPECT_FALSE(survives([](auto& tree) { tree.targets[1].name = kA; }));
  EXPECT_FALSE(
      survives([](auto& tree) { std::swap(tree.nodes[1], tree.nodes[2]); }));
  EXPECT_FALSE(survives([](auto& tree) { tree.nodes[2].size = 2; }));
  EXPECT_FALSE(survives([](auto& tree) { tree.nodes[2].name = NameId{2}; }));
  EXPECT_FALSE(survives([](auto& tree) { tree.nodes[1].vtables = {0, 1}; }));
}

#ifndef NDEBUG
TEST(InvariantsDeathTest, ABrokenOneEndsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  FunctionTree tree = CanonicalTree();
  tree.nodes[0].name = NameId{256};
  EXPECT_DEATH(NodePacker(8).Add(tree, kNoContext).IgnoreError(), "CanHold");
  std::swap(tree.records[0], tree.records[1]);
  EXPECT_DEATH(NodePacker(32).Add(tree, kNoContext).IgnoreError(),
               "IsCanonical");

  TreeList list({TwoNames()});
  ASSERT_TRUE(list.Add(CanonicalTree()).ok());
  EXPECT_DEATH(list.Decode(0, tree).IgnoreError(), "runs_.* != nullptr");

  PackedNames::Builder builder;
  builder.Add("b");
  EXPECT_DEATH(builder.Add("a"), "previous_ < text");
}
#endif

}  // namespace
}  // namespace slimprof::internal
