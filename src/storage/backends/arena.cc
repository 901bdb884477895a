#include "slimprof/backends/arena.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "names/name_merge.h"
#include "storage/profile/packed_functions.h"
#include "storage/profile/packed_queries.h"
#include "storage/profile/storage.h"
#include "storage/profile/survey.h"

namespace slimprof {
namespace internal {
namespace {

class ArenaStorage final : public Storage {
 public:
  ArenaStorage(Tables tables, std::shared_ptr<const PackedFunctions> functions)
      : packed_(std::move(tables), std::move(functions)),
        queries_(packed_, packed_.functions()->name_bits()) {
    source_ = &packed_;
  }

  PackedSource& packed() { return packed_; }

  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    return queries_.HandleOf((*packed_.functions())[function]);
  }

 private:
  PackedSource packed_;
  PackedQueries queries_;
};

// The way from the ids of a source to those of the arena. Empty if they agree.
struct IdMaps {
  std::vector<NameId> names;
  std::vector<ContextId> contexts = {};
};

// What one worker needs to pack runs of functions.
struct Packer {
  // The packer recalls a subtree by its bytes in the file, so a run is released
  // only when its block is closed.
  Packer(const FunctionSource& from, PackedFunctions& to,
         const std::optional<Surveyor>& empty)
      : source(from),
        writer(to,
               [&from](size_t run) {
                 const auto [begin, end] = RunsOf(from.size())[run];
                 from.Release(begin, end);
               }),
        surveyor(empty) {}

  absl::Status Add(size_t function, const IdMaps& maps) {
    if (direct != nullptr && !surveyor) {
      if (const auto offset =
              direct->Pack(function, maps.names, writer.Start(function))) {
        writer.Set(function, *offset);
        return absl::OkStatus();
      }
    }
    RETURN_IF_ERROR(source.Decode(function, tree));
    tree.MapNames(maps.names);
    if (surveyor) surveyor->Add(function, tree);
    const ContextId context = source.contexts() == nullptr
                                  ? kNoContext
                                  : source.key(function).context;
    return writer.Add(
        function, tree,
        maps.contexts.empty() ? context : maps.contexts[Index(context)]);
  }

  const FunctionSource& source;
  const DirectPacking* direct = DirectPacking::Of(source);
  PackedFunctions::Writer writer;
  std::optional<Surveyor> surveyor;
  FunctionTree tree;
};

// The copy needs nothing of `source` afterwards. Functions keep their numbers.
absl::StatusOr<std::shared_ptr<Storage>> BuildArena(
    const SourcePtr& source, const BuildOptions& options) {
  ASSIGN_OR_RETURN(
      MergedNames merged,
      MergeNameTables({&source->tables().names, 1}, options.scan.threads));
  const auto* packed = dynamic_cast<const PackedSource*>(source.get());
  if (packed != nullptr && packed->frozen() &&
      merged.names == source->tables().names) {
    auto same =
        std::make_shared<ArenaStorage>(source->tables(), packed->functions());
    if (options.survey) same->packed().set_survey(packed->survey());
    return same;
  }
  IdMaps maps{std::move(merged.maps[0].ids)};
  Tables tables{std::move(merged.names), source->tables().contexts};
  if (tables.contexts != nullptr && !(maps.names.empty() && source->frozen())) {
    auto contexts = std::make_shared<ContextTrie>();
    ASSIGN_OR_RETURN(maps.contexts,
                     contexts->InternAll(*tables.contexts, maps.names));
    contexts->ShrinkToFit();
    tables.contexts = std::move(contexts);
  }
  auto functions =
      std::make_shared<PackedFunctions>(NameBits(tables.names->size()));
  functions->Resize(source->size());
  std::optional<Surveyor> surveyor;
  // The usual summary of contexts adds them up first, and takes its own pass.
  if (options.survey)
    surveyor.emplace(tables, source->size(), tables.contexts == nullptr);
  const Work work =
      WorkOn(*source, options.scan.threads, 2 * PackedFunctions::kBlockBytes);
  PerWorker<Packer> packers(work, *source, *functions, surveyor);
  RETURN_IF_ERROR(
      ScanRuns(*source, work, options.scan,
               [&](size_t worker, size_t begin, size_t end) {
                 for (size_t function = begin; function < end; ++function)
                   RETURN_IF_ERROR(packers[worker].Add(function, maps));
                 return absl::OkStatus();
               }));
  surveyor = std::move(packers[0].surveyor);
  for (size_t i = 0; i < packers.size(); ++i) {
    packers[i].writer.Finish();
    const auto other = std::exchange(packers[i].surveyor, std::nullopt);
    if (i > 0 && other && surveyor) surveyor->Add(*other);
  }
  auto arena =
      std::make_shared<ArenaStorage>(std::move(tables), std::move(functions));
  if (surveyor) arena->packed().set_survey(surveyor->Finish(arena->source()));
  return arena;
}

}  // namespace
}  // namespace internal

Backend ArenaBackend() { return {"arena", false, internal::BuildArena}; }

}  // namespace slimprof
