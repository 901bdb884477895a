#include "slimprof/backends/arena.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "names/name_merge.h"
#include "storage/profile/packed_functions.h"
#include "storage/profile/packed_queries.h"
#include "storage/profile/survey.h"

namespace slimprof {
namespace internal {
namespace {

class ArenaStorage final : public PackedSource<PackedStorage> {
 public:
  ArenaStorage(Tables tables, std::shared_ptr<const PackedFunctions> functions)
      : PackedSource(std::move(tables), functions->name_bits()) {
    functions_ = std::move(functions);
  }

  std::shared_ptr<const Survey> survey() const override { return survey_; }
  void set_survey(std::shared_ptr<const Survey> survey) {
    survey_ = std::move(survey);
  }
  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    return HandleOf((*functions_)[function]);
  }
  void AddMemoryUsage(MemoryUsage& usage) const override {
    PackedSource::AddMemoryUsage(usage);
    if (survey_ != nullptr) usage.index += survey_->HeapBytes();
  }

 private:
  std::shared_ptr<const Survey> survey_;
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
                 from.Release(
                     run * kFunctionsPerRun,
                     std::min(from.size(), (run + 1) * kFunctionsPerRun));
               }),
        surveyor(empty) {}

  absl::Status Add(size_t function, const IdMaps& maps) {
    if (!surveyor) {
      if (const auto offset =
              source.Pack(function, maps.names, writer.Start(function))) {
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
  if (merged.names == source->tables().names && source->packed() != nullptr) {
    auto same =
        std::make_shared<ArenaStorage>(source->tables(), source->packed());
    if (options.survey) same->set_survey(source->survey());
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
    const auto part = std::exchange(packers[i].surveyor, std::nullopt);
    if (i > 0 && part && surveyor) surveyor->Add(*part);
  }
  auto arena =
      std::make_shared<ArenaStorage>(std::move(tables), std::move(functions));
  if (surveyor) arena->set_survey(surveyor->Finish(*arena));
  return arena;
}

}  // namespace
}  // namespace internal

Backend ArenaBackend() { return {"arena", false, internal::BuildArena}; }

}  // namespace slimprof
