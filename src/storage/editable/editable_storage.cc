#include "storage/editable/editable_storage.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"
#include "slimprof/backend.h"

namespace slimprof::internal {

std::optional<uint32_t> HashedFunctions::Find(uint32_t id) const {
  const auto entry = map_.find(id);
  if (entry == map_.end()) return std::nullopt;
  return entry->second;
}

void HashedFunctions::CountMemory(UsageCounter& counter) const {
  counter.AddUsed(kFunctionsRole,
                  map_.capacity() * (sizeof(*map_.begin()) + 1));
}

EditableStorage::EditableStorage(bool with_contexts,
                                 std::unique_ptr<NodeStore> nodes)
    : EditableStorage(std::make_shared<NamePool>(),
                      with_contexts ? std::make_shared<ContextTrie>() : nullptr,
                      std::move(nodes)) {}

EditableStorage::EditableStorage(std::shared_ptr<NamePool> pool,
                                 std::shared_ptr<ContextTrie> trie,
                                 std::unique_ptr<NodeStore> nodes)
    : FunctionSource({pool, trie}),
      pool_(std::move(pool)),
      trie_(std::move(trie)),
      nodes_(std::move(nodes)),
      by_key_(nodes_->function_index()) {
  if (by_key_ == nullptr) by_key_ = &hashed_;
  source_ = this;
  nodes_->set_owner({this, pool_.get(), this});
}

absl::Status EditableStorage::Fill(const FunctionSource& source,
                                   const BuildOptions& options) {
  std::vector<NameId> name_map(source.names().size());
  for (const auto [id, name] : NameReader(source.names())) {
    ASSIGN_OR_RETURN(name_map[Index(id)], pool_->Intern(name));
  }
  pool_->ShrinkToFit();
  source.names().Release();
  std::vector<ContextId> context_map = {kNoContext};
  if (trie_ != nullptr) {
    ASSIGN_OR_RETURN(context_map,
                     trie_->InternAll(*source.contexts(), name_map));
  }
  ResizeFunctions(source.size());
  RETURN_IF_ERROR(ScanFunctions(
      source, options.scan, [&](size_t function, FunctionTree& tree) {
        tree.MapNames(name_map);
        functions_[function] = nodes_->MakeFunction(tree);
        functions_[function]->head = tree.head;
        functions_[function]->context =
            context_map[Index(source.key(function).context)];
      }));
  IndexFunctions();
  return absl::OkStatus();
}

void EditableStorage::ResizeFunctions(size_t size) {
  functions_ = std::vector<std::unique_ptr<EditableFunction>>(size);
}

void EditableStorage::IndexFunctions() {
  by_key_->Reserve(size());
  if (by_key_ == &hashed_) {
    for (uint32_t i = 0; i < size(); ++i) hashed_.Set(KeyId(key(i)), i);
    return;
  }
  // By id, so that each insertion into a sorted map appends.
  std::vector<std::pair<uint32_t, uint32_t>> entries(size());
  for (uint32_t i = 0; i < size(); ++i) entries[i] = {KeyId(key(i)), i};
  std::ranges::sort(entries);
  for (const auto& [id, function] : entries) by_key_->Set(id, function);
}

FunctionKey EditableStorage::key(size_t function) const {
  return {functions_[function]->root->name, functions_[function]->context};
}

absl::Status EditableStorage::Decode(size_t function,
                                     FunctionTree& tree) const {
  tree.Clear();
  tree.head = functions_[function]->head;
  nodes_->Export(*functions_[function]->root, {}, tree);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> EditableStorage::Total(size_t function) const {
  return functions_[function]->root->total;
}

std::optional<size_t> EditableStorage::FindKey(FunctionKey key) const {
  const std::optional<uint32_t> function = by_key_->Find(KeyId(key));
  // A faulty map must get as far as the conformance check's verdict.
  if (!function || *function >= size()) return std::nullopt;
  return *function;
}

std::optional<size_t> EditableStorage::FindName(NameRef name) const {
  if (trie_ != nullptr) return FunctionSource::FindName(name);
  const std::optional<NameId> id = pool_->Find(name);
  return id ? FindKey({*id}) : std::nullopt;
}

std::optional<size_t> EditableStorage::FindContext(ContextId context) const {
  return trie_ != nullptr ? FindKey({kNoName, context}) : std::nullopt;
}

absl::StatusOr<FunctionSamples> EditableStorage::Open(size_t function) const {
  const EditableFunction& held = *functions_[function];
  return FunctionSamples(nodes_.get(), held.root, held.head, held.context);
}

void EditableStorage::AddMemoryUsage(MemoryUsage& usage) const {
  FunctionSource::AddMemoryUsage(usage);
  UsageCounter counter(usage);
  counter.AddUsed(kFunctionsRole, AllocatedBytes(functions_));
  by_key_->CountMemory(counter);
  for (const auto& function : functions_)
    nodes_->CountMemory(*function, counter);
}

absl::StatusOr<NameId> EditableStorage::Intern(NameRef name) {
  const size_t guids = pool_->guid_only_count();
  absl::StatusOr<NameId> id = pool_->Intern(name);
  if (trie_ != nullptr && pool_->guid_only_count() < guids)
    trie_->ForgetOrder();
  return id;
}

absl::StatusOr<EditableFunction*> EditableStorage::FunctionAt(
    std::span<const Frame> frames) {
  FunctionKey key;
  if (trie_ == nullptr) {
    ASSIGN_OR_RETURN(key.name, Intern(frames[0].function));
  } else {
    std::vector<ContextFrame> ids;
    for (const Frame& frame : frames) {
      ASSIGN_OR_RETURN(const NameId name, Intern(frame.function));
      ids.push_back({name, frame.call_site});
    }
    ASSIGN_OR_RETURN(const ContextId context, trie_->Intern(ids));
    key = trie_->Key(context);
  }
  if (const auto function = FindKey(key)) return functions_[*function].get();
  functions_.push_back(nodes_->MakeFunction({.nodes = {{.name = key.name}}}));
  functions_.back()->context = key.context;
  by_key_->Set(KeyId(key), static_cast<uint32_t>(size() - 1));
  return functions_.back().get();
}

void EditableStorage::EraseFunction(size_t function) {
  by_key_->Set(KeyId(key(size() - 1)), static_cast<uint32_t>(function));
  by_key_->Erase(KeyId(key(function)));
  std::swap(functions_[function], functions_.back());
  functions_.pop_back();
}

}  // namespace slimprof::internal

namespace slimprof {

Backend::Built Backend::BuildEditable(
    const internal::SourcePtr& source, const internal::BuildOptions& options,
    std::unique_ptr<internal::NodeStore> nodes) {
  auto storage = std::make_shared<internal::EditableStorage>(
      source->contexts() != nullptr, std::move(nodes));
  RETURN_IF_ERROR(storage->Fill(*source, options));
  return storage;
}

}  // namespace slimprof
