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
  runs_.resize(RunsOf(functions).size());
}

void PackedFunctions::Prefetch(std::span<const uint32_t> functions) const {
  for (const uint32_t function : functions)
    PrefetchLine(runs_[function / kFunctionsPerRun] + offsets_[function]);
  for (const uint32_t function : functions)
    PrefetchLine((*this)[function].root);
}

// A block is a sequence of nodes, with a header after those of each function.
void PackedFunctions::MapNames(std::span<const NameId> name_map) {
  const auto mapped = [&](NameId name) {
    assert(Index(name) < name_map.size() &&
           uint64_t{Index(name_map[Index(name)])} >> name_bits_ == 0);
    return name_map[Index(name)];
  };
  const auto rename = [&, bytes = BytesFor(name_bits_)](const uint8_t* field) {
    const NameId name = mapped(ToNameId(LoadBytes(field, bytes)));
    std::memcpy(const_cast<uint8_t*>(field), &name, bytes);
    return field + bytes;
  };
  const uint8_t* block = nullptr;
  const uint8_t* next = nullptr;
  for (size_t function = 0; function < size(); ++function) {
    if (block != runs_[function / kFunctionsPerRun])
      next = block = runs_[function / kFunctionsPerRun];
    while (next != block + offsets_[function]) {
      assert(next < block + offsets_[function]);
      const PackedNode node(next, name_bits_);
      PackedNode::SetName(const_cast<uint8_t*>(next), name_bits_,
                          mapped(node.name));
      next = node.Records().End();
      for (const size_t count : {node.target_count, node.vtable_count}) {
        if (count == 0) continue;
        EntryCursor entry(next, count, node.total, node.name_bytes);
        while (entry.Next()) rename(entry.name_field());
        next = entry.End();
      }
    }
    const PackedFunction header(next);
    next = header.repeats_name() ? rename(header.end) : header.end;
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
