// Prints the statistics by which generated profiles are fitted to real ones.

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "base/errors.h"
#include "base/losses.h"
#include "cli/framework/json.h"
#include "common/command_line.h"
#include "common/random.h"
#include "slimprof/backends/arena.h"
#include "slimprof/read.h"
#include "storage/profile/profile_data.h"

namespace slimprof::bench {
namespace {

using namespace internal;  // NOLINT(google-build-using-namespace)

// Sums over profiles, each taken on its own.
class Shape {
 public:
  absl::Status Add(const Profile& profile) {
    const SourcePtr source = DataOf(profile).functions;
    subtrees_.clear();
    FunctionTree tree;
    for (size_t function = 0; function < source->size(); ++function) {
      RETURN_IF_ERROR(source->Decode(function, tree));
      AddNode(tree, tree.root(), 0);
    }
    std::string previous;
    for (const NameId id : source->names().SortedIds()) {
      std::string name = source->names().ToString(id);
      name_bytes_ += name.size();
      prefix_bytes_ += std::ranges::mismatch(name, previous).in1 - name.begin();
      previous = std::move(name);
    }
    functions_ += source->size();
    names_ += source->names().size();
    arena_bytes_ += profile.GetMemoryUsage().heap();
    return absl::OkStatus();
  }

  internal::cli::Json Report() const {
    const auto per = [](uint64_t a, uint64_t b) {
      return static_cast<double>(a) /
             static_cast<double>(std::max<uint64_t>(b, 1));
    };
    return {{"functions", functions_},
            {"records_per_node", per(records_, nodes_)},
            {"inlinees_per_function", per(nodes_ - functions_, functions_)},
            {"inlinees_per_inner_node", per(nodes_ - functions_, inner_nodes_)},
            {"mean_depth", per(depths_, nodes_)},
            {"max_depth", max_depth_},
            {"zero_share", per(zeros_, records_)},
            {"targets_per_record", per(targets_, records_)},
            {"names_per_node", per(names_, nodes_)},
            {"name_bytes", per(name_bytes_, names_)},
            {"shared_prefix_bytes", per(prefix_bytes_, names_)},
            {"repeated_share", per(repeats_, nodes_)},
            {"arena_bytes_per_record", per(arena_bytes_, records_)}};
  }

 private:
  // Returns a hash of the subtree.
  uint64_t AddNode(const FunctionTree& tree, const Node& node, uint64_t depth) {
    uint64_t hash = Mix(Index(node.name), node.total);
    for (const Record& record : tree.RecordsOf(node)) {
      hash = Mix(hash, Ordinal(record.where), record.count);
      zeros_ += record.count == 0 ? 1 : 0;
    }
    for (const NamedCount& target : tree.TargetsOf(node))
      hash = Mix(hash, Index(target.name), target.count);
    for (const Node& inlinee : Inlinees(node))
      hash = Mix(hash, Ordinal(inlinee.call_site),
                 AddNode(tree, inlinee, depth + 1));
    ++nodes_;
    inner_nodes_ += node.size > 1 ? 1 : 0;
    records_ += node.records.size();
    targets_ += node.targets.size();
    depths_ += depth;
    max_depth_ = std::max(max_depth_, depth);
    repeats_ += subtrees_.insert(hash).second ? 0 : 1;
    return hash;
  }

  absl::flat_hash_set<uint64_t> subtrees_;
  uint64_t functions_ = 0, nodes_ = 0, inner_nodes_ = 0, repeats_ = 0;
  uint64_t records_ = 0, zeros_ = 0, targets_ = 0;
  uint64_t depths_ = 0, max_depth_ = 0;
  uint64_t names_ = 0, name_bytes_ = 0, prefix_bytes_ = 0;
  uint64_t arena_bytes_ = 0;
};

absl::Status Run(const std::vector<std::string>& paths) {
  if (paths.empty())
    return absl::InvalidArgumentError("no profile given; see --help");
  Shape shape;
  for (const std::string& path : paths) {
    ASSIGN_OR_RETURN(
        const Profile profile,
        ReadProfile(path, ArenaBackend(), {.warn = internal::IgnoreWarning}));
    RETURN_IF_ERROR(shape.Add(profile));
  }
  absl::PrintF("%s\n", shape.Report().DumpOnOneLine());
  return absl::OkStatus();
}

}  // namespace
}  // namespace slimprof::bench

int main(int argc, char** argv) {
  namespace bench = slimprof::bench;
  return bench::ExitCode(bench::Run(bench::ParseCommandLine(
      argc, argv,
      "Usage: profile_shape PROFILE...\nPrints their average shape as JSON.",
      {})));
}
