#include "storage/profile/packed_functions.h"

#include <cassert>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"

namespace slimprof::internal {

absl::Status PackedFunctions::Writer::Add(size_t function,
                                          const FunctionTree& tree,
                                          ContextId context) {
  ASSIGN_OR_RETURN(const uint32_t offset, Start(function).Add(tree, context));
  Set(function, offset);
  return absl::OkStatus();
}

NodePacker& PackedFunctions::Writer::Start(size_t function) {
  const size_t run = function / kFunctionsPerRun;
  if (open_runs_.empty() || open_runs_.back() != run) {
    if (packer_.open_bytes() >= kBlockBytes) Seal();
    open_runs_.push_back(run);
  }
  return packer_;
}

void PackedFunctions::Writer::Seal() {
  // A run may have been started for a function that never came.
  if (!open_runs_.empty() && open_runs_.back() == functions_->runs_.size())
    open_runs_.pop_back();
  if (open_runs_.empty()) return;
  const char* block = blocks_.emplace_back(packer_.Seal()).data();
  for (const size_t run : open_runs_) {
    functions_->runs_[run] = reinterpret_cast<const uint8_t*>(block);
    if (sealed_) sealed_(run);
  }
  open_runs_.clear();
}

void PackedFunctions::Writer::Finish() {
  Seal();
  for (ByteBuffer& block : blocks_) {
    functions_->blocks_.push_back(std::move(block));
  }
  functions_->record_bytes_ += packer_.record_bytes();
  functions_->offsets_.shrink_to_fit();
}

void PackedFunctions::Resize(size_t functions) {
  offsets_.resize(functions);
  runs_.resize(RunCount(functions));
}

// A block is a sequence of nodes, with a header after those of each function.
void PackedFunctions::MapNames(std::span<const NameId> name_map) {
  const auto rename = [&](const uint8_t* field) {
    const size_t id = LoadBytes(field, name_bytes_);
    assert(id < name_map.size() &&
           ByteWidth(Index(name_map[id])) <= name_bytes_);
    std::memcpy(const_cast<uint8_t*>(field), &name_map[id], name_bytes_);
  };
  const uint8_t* block = nullptr;
  const uint8_t* next = nullptr;
  for (size_t function = 0; function < size(); ++function) {
    if (block != runs_[function / kFunctionsPerRun])
      next = block = runs_[function / kFunctionsPerRun];
    while (next != block + offsets_[function]) {
      assert(next < block + offsets_[function]);
      const PackedNode node(next, name_bytes_);
      rename(next + 1);
      next = node.Records().End();
      for (const size_t count : {node.target_count, node.vtable_count}) {
        if (count == 0) continue;
        EntryCursor entry(next, count, name_bytes_);
        while (entry.Next()) rename(entry.name_field());
        next = entry.End();
      }
    }
    for (int field = 0; field < 3; ++field) GetUleb(next);
  }
}

void PackedFunctions::AddMemoryUsage(MemoryUsage& usage) const {
  uint64_t bytes = 0;
  for (const ByteBuffer& block : blocks_) {
    bytes += block.size();
    usage.slack += AllocatedBytes(block.capacity()) - block.size();
  }
  usage.nodes += bytes - record_bytes_;
  usage.records += record_bytes_;
  usage.index += AllocatedBytes(offsets_) + AllocatedBytes(runs_);
}

}  // namespace slimprof::internal
