#include "storage/backends/arena.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "base/status_macros.h"
#include "names/name_merge.h"
#include "slimprof/backends/arena.h"
#include "storage/profile/packed_functions.h"
#include "storage/profile/packed_storage.h"

namespace slimprof {
namespace internal {
namespace {

class ArenaStorage final : public PackedStorage {
 public:
  ArenaStorage(Tables tables, std::shared_ptr<const PackedFunctions> functions)
      : PackedStorage(std::move(tables), functions->name_bytes()),
        functions_(std::move(functions)) {}

  std::shared_ptr<const PackedFunctions> packed() const override {
    return functions_;
  }
  size_t size() const override { return functions_->size(); }
  FunctionKey key(size_t function) const override {
    return functions_->key(function);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    (*functions_)[function].Unpack(name_bytes(), tree);
    return absl::OkStatus();
  }
  absl::StatusOr<uint64_t> Total(size_t function) const override {
    return functions_->total(function);
  }
  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    return View((*functions_)[function]);
  }
  void AddMemoryUsage(MemoryUsage& usage) const override {
    FunctionSource::AddMemoryUsage(usage);
    functions_->AddMemoryUsage(usage);
  }

 private:
  std::shared_ptr<const PackedFunctions> functions_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Storage>> BuildArena(
    const SourcePtr& source, const BuildOptions& options) {
  ASSIGN_OR_RETURN(MergedNames merged,
                   MergeNameTables({&source->tables().names, 1}));
  if (merged.names == source->tables().names && source->packed() != nullptr) {
    return std::make_shared<ArenaStorage>(source->tables(), source->packed());
  }
  const NameMap& name_map = merged.maps[0];
  Tables tables{std::move(merged.names), source->tables().contexts};
  std::vector<ContextId> context_map;
  if (tables.contexts != nullptr &&
      !(name_map.ids.empty() && source->frozen())) {
    auto contexts = std::make_shared<ContextTrie>();
    ASSIGN_OR_RETURN(context_map,
                     contexts->InternAll(*tables.contexts, name_map.ids));
    tables.contexts = std::move(contexts);
  }
  auto functions =
      std::make_shared<PackedFunctions>(NameBytes(tables.names->size()));
  functions->Resize(source->size());
  PerWorker<std::optional<PackedFunctions::Writer>> writers(
      ScanWorkers(*source, options.threads));
  for (size_t i = 0; i < writers.size(); ++i) writers[i].emplace(*functions);
  RETURN_IF_ERROR(
      ScanRuns(*source, options, [&](size_t worker, size_t begin, size_t end) {
        return writers[worker]->AddRun(*source, begin, end, name_map.ids,
                                       context_map);
      }));
  for (size_t i = 0; i < writers.size(); ++i) writers[i]->Finish();
  return std::make_shared<ArenaStorage>(std::move(tables),
                                        std::move(functions));
}

}  // namespace internal

Backend ArenaBackend() { return {"arena", false, internal::BuildArena}; }

}  // namespace slimprof
