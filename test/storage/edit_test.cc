// Random edits, checked against a model made of std::map.

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "slimprof/backends/densemap.h"
#include "slimprof/backends/flatmap.h"
#include "slimprof/backends/sortedvec.h"
#include "slimprof/write.h"
#include "support/checks.h"
#include "support/profiles.h"
#include "support/random_text.h"

namespace slimprof::test {
namespace {

using Place = std::pair<LineLocation, std::string>;

void AddTo(uint64_t& sum, uint64_t count, uint64_t weight = 1) {
  uint64_t product = 0;
  if (__builtin_mul_overflow(count, weight, &product) ||
      __builtin_add_overflow(sum, product, &sum))
    sum = UINT64_MAX;
}

struct Model {
  uint64_t total = 0;
  uint64_t head = 0;
  std::map<LineLocation, uint64_t> records;
  std::map<Place, uint64_t> targets;
  std::map<Place, uint64_t> vtables;
  std::map<Place, Model> inlinees;

  void Add(const Model& other, uint64_t weight) {
    AddTo(total, other.total, weight);
    AddTo(head, other.head, weight);
    for (const auto& [key, count] : other.records)
      AddTo(records[key], count, weight);
    for (const auto& [key, count] : other.targets)
      AddTo(targets[key], count, weight);
    for (const auto& [key, count] : other.vtables)
      AddTo(vtables[key], count, weight);
    for (const auto& [key, inlinee] : other.inlinees)
      inlinees[key].Add(inlinee, weight);
  }
  bool operator==(const Model&) const = default;
};

// Also checks the order of visits, and that lookups agree with them.
Model Observe(FunctionSamples node) {
  Model model{.total = node.total(), .head = node.head()};
  const auto append = [](auto& map, const auto& key, auto value) {
    EXPECT_TRUE(map.empty() || map.rbegin()->first < key);
    map.emplace(key, std::move(value));
  };
  node.ForEachRecord([&](LineLocation where, uint64_t count) {
    EXPECT_EQ(node.SamplesAt(where), count);
    append(model.records, where, count);
  });
  node.ForEachCallTarget([&](LineLocation where, Name name, uint64_t count) {
    append(model.targets, Place(where, name.ToString()), count);
  });
  node.ForEachVtable([&](LineLocation where, Name name, uint64_t count) {
    append(model.vtables, Place(where, name.ToString()), count);
  });
  node.ForEachInlinee([&](LineLocation where, FunctionSamples inlinee) {
    EXPECT_EQ(
        node.FindInlinee(where, inlinee.name().ToString()).value().total(),
        inlinee.total());
    append(model.inlinees, Place(where, inlinee.name().ToString()),
           Observe(inlinee));
  });
  return model;
}

std::map<std::string, Model> Observe(const Profile& profile) {
  std::map<std::string, Model> functions;
  EXPECT_OK(profile.ForEachFunction([&](FunctionSamples function) {
    functions[function.name().ToString()] = Observe(function);
  }));
  return functions;
}

Place RandomPlace(Dice& dice) {
  return {
      {static_cast<uint32_t>(dice.Below(4)),
       dice.OneIn(4) ? UINT32_MAX - static_cast<uint32_t>(dice.Below(2)) : 0},
      RandomName(dice.Below(4))};
}

void EditNode(Dice& dice, FunctionEditor editor, Model& model) {
  const Place place = RandomPlace(dice);
  const auto& [where, name] = place;
  const uint64_t count = dice.OneIn(30) ? UINT64_MAX - 5 : dice.Below(1000);
  switch (dice.Below(13)) {
    case 0:
      editor.AddTotal(count);
      AddTo(model.total, count);
      break;
    case 1:
      editor.AddSamples(where, count);
      AddTo(model.records[where], count);
      break;
    case 2:
      editor.MaxSamples(where, count);
      model.records[where] = std::max(model.records[where], count);
      break;
    case 3:
      ASSERT_OK(editor.AddCallTarget(where, name, count));
      model.records.try_emplace(where);
      AddTo(model.targets[place], count);
      break;
    case 4:
      ASSERT_OK(editor.AddVtable(where, name, count));
      AddTo(model.vtables[place], count);
      break;
    case 5:
      EXPECT_EQ(editor.EraseRecord(where), model.records.erase(where) != 0);
      std::erase_if(model.targets, [&](const auto& target) {
        return target.first.first == place.first;
      });
      break;
    case 6:
      EXPECT_EQ(editor.EraseCallTarget(where, name),
                model.targets.erase(place) != 0);
      break;
    case 7:
      EXPECT_EQ(editor.EraseVtable(where, name),
                model.vtables.erase(place) != 0);
      break;
    case 8:
      EXPECT_EQ(editor.EraseInlinee(where, name),
                model.inlinees.erase(place) != 0);
      break;
    default:
      EditNode(dice, Value(editor.Inlinee(where, name)), model.inlinees[place]);
  }
}

class EditTest : public testing::TestWithParam<Backend> {};

TEST_P(EditTest, FollowsTheModel) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Dice dice(seed);
    Profile profile = Value(Profile::Create(GetParam()));
    std::map<std::string, Model> model;
    for (int step = 0; step < 2000; ++step) {
      const std::string name = RandomName(dice.Below(6));
      if (dice.OneIn(60)) {
        EXPECT_EQ(Value(profile.Erase(name)), model.erase(name) != 0);
        continue;
      }
      FunctionEditor editor = Value(profile.Edit(name));
      Model& function = model[name];
      if (dice.OneIn(40)) {
        const auto [other, copy] =
            *model.begin();  // Perhaps the function itself.
        ASSERT_OK(editor.Merge(Value(profile.Find(other)).value(), 3));
        function.Add(copy, 3);
      } else if (dice.OneIn(20)) {
        ASSERT_OK(editor.AddHead(2));
        AddTo(function.head, 2);
      } else {
        EditNode(dice, editor, function);
      }
    }
    ASSERT_TRUE(Observe(profile) == model) << "seed " << seed;
    const std::string bytes = Value(SerializeProfile(profile));
    for (const Backend backend : AllBackends()) {
      EXPECT_TRUE(Observe(Parse(bytes, backend)) == model)
          << "seed " << seed << " on " << backend.name();
    }
  }
}

TEST_P(EditTest, CreatesAndErasesContexts) {
  Profile profile =
      Value(Profile::Create(GetParam(), {.context_sensitive = true}));
  const std::vector<Frame> frames = {{"m", {1, 2}}, {"f"}};
  Value(profile.Edit(frames)).AddSamples({1}, 4);
  Value(profile.Edit(frames)).AddTotal(9);
  Value(profile.Edit("m")).AddTotal(1);
  EXPECT_EQ(ToText(profile), "[m:1.2 @ f]:9:0\n 1: 4\n[m]:1:0\n");
  EXPECT_TRUE(Value(profile.Erase("m")));
  EXPECT_EQ(ToText(profile), "[m:1.2 @ f]:9:0\n 1: 4\n");
  EXPECT_FALSE(Value(Profile::Create(GetParam())).Edit(frames).ok());
}

TEST_P(EditTest, TakesANameAndItsGuidForOne) {
  Profile profile = Parse("f:1:0\n 1: i:2\n", GetParam());
  Value(Value(profile.Edit(GuidOf("f"))).Inlinee({1}, GuidOf("i"))).AddTotal(5);
  EXPECT_EQ(ToText(profile), "f:1:0\n 1: i:7\n");
}

TEST_P(EditTest, KeepsHandlesValidWhileOthersGrow) {
  Profile profile = Value(Profile::Create(GetParam()));
  FunctionEditor function = Value(profile.Edit("f"));
  FunctionEditor inlinee = Value(function.Inlinee({500}, "i"));
  for (uint32_t i = 0; i < 300; ++i) {
    ASSERT_OK(profile.Edit(absl::StrCat("g", i)));
    ASSERT_OK(function.Inlinee({i}, "i"));
  }
  inlinee.AddTotal(3);
  EXPECT_EQ(function.samples().FindInlinee({500}, "i").value().total(), 3U);
  EXPECT_FALSE(inlinee.AddHead(1).ok());
}

TEST_P(EditTest, LeavesOutAConflictingChecksum) {
  Profile profile = Parse("f:1:0\n 1: 1\n !CFGChecksum: 7\n", GetParam());
  const Profile other = Parse("f:5:0\n 1: 5\n !CFGChecksum: 8\n");
  std::vector<std::string> warnings;
  ASSERT_OK(
      Value(profile.Edit("f"))
          .Merge(Value(other.Find("f")).value(), 1, CollectInto(warnings)));
  EXPECT_EQ(ToText(profile), "f:1:0\n 1: 1\n !CFGChecksum: 7\n");
  EXPECT_EQ(warnings.size(), 1U);
}

TEST_P(EditTest, GivesAttributesOnlyToANodeThatItCreates) {
  const Profile other = Parse(
      "f:5:1\n 1: old:2\n  !Attributes: 2\n 1: young:3\n  !Attributes: 2\n "
      "!Attributes: 2\n");
  const FunctionSamples added = Value(other.Find("f")).value();
  Profile profile = Parse("f:0:0\n 1: old:0\n", GetParam());
  ASSERT_OK(Value(profile.Edit("f")).Merge(added));
  // As llvm-profdata and MergeProfiles() add the two.
  EXPECT_EQ(ToText(profile),
            "f:5:1\n 1: old:2\n 1: young:3\n  !Attributes: 2\n");

  FunctionEditor created = Value(profile.Edit("g"));
  ASSERT_OK(created.Merge(added));
  EXPECT_EQ(created.samples().attributes(), 2U);
  FunctionEditor second = Value(profile.Edit("h"));
  const Profile empty = Parse("h:0:0\n");
  ASSERT_OK(second.Merge(Value(empty.Find("h")).value()));
  ASSERT_OK(second.Merge(added));
  EXPECT_EQ(second.samples().attributes(), 0U);
}

INSTANTIATE_TEST_SUITE_P(Editable, EditTest,
                         testing::Values(DenseMapBackend(), FlatMapBackend(),
                                         SortedVecBackend()),
                         BackendName);

}  // namespace
}  // namespace slimprof::test
