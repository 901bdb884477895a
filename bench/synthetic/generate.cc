#include "synthetic/generate.h"

#include <algorithm>

#include "base/errors.h"
#include "slimprof/backends/lazy.h"
#include "storage/profile/profile_data.h"
#include "storage/tree/tree_builder.h"
#include "synthetic/program.h"

namespace slimprof::bench {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

// No real profile is deeper, and it bounds the size of a function.
constexpr size_t kMaxDepth = 44;

// Gives counts to the routines of one function. `heat` is how often a node ran.
class Sampler {
 public:
  Sampler(const Program& program, uint64_t seed)
      : program_(program), preset_(program.preset()), random_(seed) {}

  uint64_t FirstHeat() { return LogUniform(random_, preset_.count_bits); }
  uint64_t CalleeHeat(uint64_t heat) {
    return random_.Chance(preset_.cold_percent) ? 0 : Near(heat);
  }

  void Fill(uint64_t routine, uint64_t heat, FunctionTree& tree) {
    builder_.Start(tree, program_.NameOf(routine));
    tree.head = heat;
    AddNode(routine, heat);
    builder_.Finish();
  }

 private:
  uint64_t Near(uint64_t heat) {
    return heat == 0 || random_.Chance(50)
               ? heat
               : 1 + (heat / 4) + random_.Below(heat + (heat / 2));
  }

  void AddTargets(uint64_t routine, LineLocation where, uint64_t count) {
    Random code(Mix(routine, Ordinal(where)));
    if (code.Below(1000) >= preset_.calls_per_mille) return;
    std::vector<NameId> callees;
    do {
      callees.push_back(program_.NameOf(
          program_.TopLevelRoutine(code.Below(preset_.functions))));
    } while (code.Chance(30));
    std::ranges::sort(callees);
    callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
    for (const NameId callee : callees)
      builder_.AddTarget({where, callee, 1 + random_.Below(count)});
  }

  // Returns the node's total, in which a line counts once for each instruction.
  uint64_t AddNode(uint64_t routine, uint64_t heat) {
    const Program::Routine code = program_.Describe(routine);
    uint64_t total = 0;
    for (const LineLocation where : code.lines) {
      const uint64_t count =
          random_.Chance(preset_.zero_percent) ? 0 : Near(heat);
      builder_.Add({where, count});
      if (count != 0) AddTargets(routine, where, count);
      total +=
          count * (preset_.contexts ? 1 : 1 + (Mix(routine, where.line) % 12));
    }
    for (const auto& [where, callee] : code.calls) {
      if (preset_.contexts || builder_.depth() > kMaxDepth) break;
      builder_.Open(where, program_.NameOf(callee));
      total += AddNode(callee, CalleeHeat(heat));
      builder_.Close();
    }
    builder_.node().total = total;
    if (preset_.contexts) builder_.node().checksum = 1 + (Mix(routine) >> 14U);
    return total;
  }

  const Program& program_;
  const Preset& preset_;
  Random random_;
  TreeBuilder builder_;
};

class SampledRun final : public FunctionSource {
 public:
  struct Entry {
    uint32_t routine;
    ContextId context;
    uint64_t heat;
  };

  SampledRun(Program program, uint64_t seed,
             std::shared_ptr<const ContextTrie> contexts,
             std::vector<Entry> entries)
      : FunctionSource({program.names(), std::move(contexts)}),
        program_(std::move(program)),
        seed_(seed),
        entries_(std::move(entries)) {}

  size_t size() const override { return entries_.size(); }
  FunctionKey key(size_t function) const override {
    return {program_.NameOf(entries_[function].routine),
            entries_[function].context};
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    Sampler(program_, Mix(seed_, function))
        .Fill(entries_[function].routine, entries_[function].heat, tree);
    return absl::OkStatus();
  }
  bool frozen() const override { return true; }

 private:
  Program program_;
  uint64_t seed_;
  std::vector<Entry> entries_;
};

// Adds the context and all that it calls, until there are enough.
absl::Status AddContexts(const Program& program, Sampler& sampler,
                         const ContextTrie::Vertex& vertex, uint64_t routine,
                         uint64_t heat, ContextTrie& trie,
                         std::vector<SampledRun::Entry>& entries) {
  if (entries.size() == program.preset().functions) return absl::OkStatus();
  ASSIGN_OR_RETURN(const ContextId context, trie.Intern(vertex));
  entries.push_back({static_cast<uint32_t>(routine), context, heat});
  if (trie.Depth(context) > kMaxDepth) return absl::OkStatus();
  for (const auto& [where, callee] : program.Describe(routine).calls) {
    RETURN_IF_ERROR(
        AddContexts(program, sampler, {context, program.NameOf(callee), where},
                    callee, sampler.CalleeHeat(heat), trie, entries));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Profile> Generate(const Preset& preset, uint64_t seed,
                                 uint64_t run, uint64_t coverage) {
  const Program program(preset, seed);
  Sampler sampler(program, Mix(seed, run, 1));
  const auto trie = preset.contexts ? std::make_shared<ContextTrie>() : nullptr;
  std::vector<SampledRun::Entry> entries;
  for (uint64_t function = 0; function < preset.functions; ++function) {
    if (Mix(seed, run, function, 2) % 100 >= coverage) continue;
    const uint64_t routine = program.TopLevelRoutine(function);
    const uint64_t heat = sampler.FirstHeat();
    if (trie == nullptr) {
      entries.push_back({static_cast<uint32_t>(routine), kNoContext, heat});
    } else {
      RETURN_IF_ERROR(AddContexts(program, sampler,
                                  {kNoContext, program.NameOf(routine), {}},
                                  routine, heat, *trie, entries));
    }
  }
  const ProfileFlags flags{.context_sensitive = preset.contexts,
                           .probe_based = preset.contexts,
                           .flow_sensitive = preset.flow_sensitive};
  return MakeProfile({std::make_shared<SampledRun>(program, Mix(seed, run, 3),
                                                   trie, std::move(entries)),
                      {flags}},
                     LazyBackend());
}

}  // namespace slimprof::bench
