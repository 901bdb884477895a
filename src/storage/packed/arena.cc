#include "storage/packed/arena.h"

#include <optional>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "base/status_macros.h"
#include "slimprof/backends/arena.h"
#include "storage/name_merge.h"
#include "storage/packed/packed_functions.h"
#include "storage/packed/packed_storage.h"

namespace slimprof {
namespace internal {
namespace {

class ArenaStorage final : public PackedStorage {
 public:
  explicit ArenaStorage(Tables tables)
      : PackedStorage(std::move(tables)), functions_(name_bytes()) {}

  // An empty `context_map` keeps the source's context ids.
  absl::Status Fill(const FunctionSource& source, const NameMap& name_map,
                    const std::vector<ContextId>& context_map,
                    const BuildOptions& options) {
    functions_.Resize(source.size());
    PerWorker<std::optional<PackedFunctions::Writer>> writers(
        ScanWorkers(source, options.threads));
    for (size_t i = 0; i < writers.size(); ++i) writers[i].emplace(functions_);
    RETURN_IF_ERROR(ScanFunctions(
        source, options,
        [&](size_t worker, size_t function, FunctionTree& tree) {
          tree.MapNames(name_map.ids);
          ContextId context =
              contexts() == nullptr ? kNoContext : source.key(function).context;
          if (!context_map.empty()) context = context_map[Index(context)];
          return writers[worker]->Add(function, tree, context);
        }));
    for (size_t i = 0; i < writers.size(); ++i) writers[i]->Finish();
    return absl::OkStatus();
  }

  size_t size() const override { return functions_.size(); }
  FunctionKey key(size_t function) const override {
    return functions_.key(function);
  }
  absl::Status Decode(size_t function, FunctionTree& tree) const override {
    functions_[function].Unpack(name_bytes(), tree);
    return absl::OkStatus();
  }
  absl::StatusOr<uint64_t> Total(size_t function) const override {
    return functions_.total(function);
  }
  absl::StatusOr<FunctionSamples> Open(size_t function) const override {
    return View(functions_[function]);
  }
  void AddMemoryUsage(MemoryUsage& usage) const override {
    FunctionSource::AddMemoryUsage(usage);
    functions_.AddMemoryUsage(usage);
  }

 private:
  PackedFunctions functions_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Storage>> BuildArena(
    const SourcePtr& source, const BuildOptions& options) {
  ASSIGN_OR_RETURN(MergedNames merged,
                   MergeNameTables({&source->tables().names, 1}));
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
  auto storage = std::make_shared<ArenaStorage>(std::move(tables));
  RETURN_IF_ERROR(storage->Fill(*source, name_map, context_map, options));
  return storage;
}

}  // namespace internal

Backend ArenaBackend() { return {"arena", false, internal::BuildArena}; }

}  // namespace slimprof
