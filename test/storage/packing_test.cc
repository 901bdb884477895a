// The packed forms at the edges of their fields. What goes in must come out.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/packed_rows.h"
#include "storage/tree/node_packer.h"
#include "support/checks.h"

namespace slimprof::internal {
namespace {

// Each power of two and its neighbours.
std::vector<uint64_t> Edges(unsigned bits) {
  std::vector<uint64_t> edges;
  for (unsigned bit = 0; bit < bits; ++bit) {
    const uint64_t power = uint64_t{1} << bit;
    edges.insert(edges.end(), {power - 1, power, power + 1, power + power - 1});
  }
  return edges;
}

bool SurvivesPacking(const FunctionTree& tree, unsigned name_bits) {
  NodePacker packer(name_bits);
  const uint32_t offset = test::Value(packer.Add(tree, kNoContext));
  const ByteBuffer block = packer.Seal();
  const PackedFunction function(reinterpret_cast<const uint8_t*>(block.data()) +
                                offset);
  FunctionTree unpacked;
  function.Unpack(name_bits, unpacked);
  return function.Name(name_bits) == tree.root().name &&
         unpacked.root().name == tree.root().name && SameTree(tree, unpacked);
}

TEST(PackedEntry, KeepsEveryWidthOfEachFieldBesideTheOthers) {
  std::vector<uint64_t> lines = {0xff, 0x100, 0xffff, 0x10000, 0xffffffff};
  for (uint64_t line = 0; line <= 16; ++line) lines.push_back(line);
  constexpr uint64_t kTotal = 77;
  std::vector<uint64_t> counts = {0, kTotal};
  for (unsigned bits = 8; bits <= 64; bits += 8)
    counts.insert(counts.end(),
                  {uint64_t{1} << (bits - 8), ~uint64_t{0} >> (64 - bits)});
  for (const uint64_t line : lines) {
    for (const uint64_t discriminator : Edges(32)) {
      const LineLocation where{static_cast<uint32_t>(line),
                               static_cast<uint32_t>(discriminator)};
      FunctionTree tree;
      for (const uint64_t count : counts) {
        const auto i = static_cast<uint32_t>(tree.nodes.size());
        tree.nodes.push_back({.call_site = {i},
                              .name = NameId{1},
                              .total = kTotal,
                              .records = {i, i + 1}});
        tree.records.push_back({where, count});
      }
      tree.nodes[0].size = static_cast<uint32_t>(counts.size());
      ASSERT_TRUE(SurvivesPacking(tree, 1)) << line << "." << discriminator;
    }
  }
}

TEST(PackedNode, KeepsEveryTotalBesideEveryWidthOfName) {
  for (unsigned bits = 1; bits <= 32; ++bits) {
    const auto largest =
        std::min<uint64_t>((uint64_t{1} << bits) - 1, kMaxIds - 1);
    for (const uint64_t total : Edges(64)) {
      for (const NameId name : {NameId{0}, ToNameId(largest)}) {
        ASSERT_TRUE(
            SurvivesPacking({.nodes = {{.name = name, .total = total}}}, bits))
            << total << " beside " << bits << " bits";
      }
    }
  }
}

// The ends of groups take two bytes until a list may pass 64 KiB.
TEST(PackedList, KeepsTheWidestEntriesAtEveryLengthNearALimit) {
  for (const uint32_t size :
       {6U, 7U, 16U, 17U, 33U, 2977U, 2978U, 2979U, 4000U}) {
    FunctionTree tree{
        .nodes = {
            {.name = NameId{5}, .records = {0, size}, .targets = {0, size}}}};
    for (uint32_t i = 0; i < size; ++i) {
      const LineLocation where{(i + 1) << 17U, ~i};
      tree.records.push_back({where, ~uint64_t{i / 3}});
      tree.targets.push_back({where, NameId{~(i + 2)}, ~uint64_t{i}});
    }
    EXPECT_TRUE(SurvivesPacking(tree, 32)) << size;
  }
}

TEST(PackedRows, KeepsEveryRowWhileItsColumnsWiden) {
  PackedRows<3> rows;
  std::vector<PackedRows<3>::Row> model;
  for (unsigned i = 0; i < 3300; ++i) {
    const auto number = [&](unsigned bits) {
      return static_cast<uint32_t>(MixHash(i, bits) &
                                   ((uint64_t{1} << bits) - 1));
    };
    rows.Append(model.emplace_back(PackedRows<3>::Row{
        number(i / 100), number(i / 1000), number(i == 3000 ? 32 : 0)}));
    if (i % 7 == 0) {
      model[i / 2][0] /= 2;
      rows.Set(i / 2, 0, model[i / 2][0]);
    }
    if (i % 500 == 0) rows.ShrinkToFit();
  }
  ASSERT_EQ(rows.size(), model.size());
  for (size_t i = 0; i < model.size(); ++i) {
    for (size_t column = 0; column < 3; ++column)
      ASSERT_EQ(rows.At(i, column), model[i][column]) << i;
  }
}

}  // namespace
}  // namespace slimprof::internal
