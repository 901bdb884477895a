#include "storage/packed/packed_functions.h"

#include <utility>

#include "base/status_macros.h"

namespace slimprof::internal {
namespace {

// Subtrees are shared only within a block, but each writer keeps one open.
constexpr size_t kBlockBytes = size_t{3} << 20U;

}  // namespace

absl::Status PackedFunctions::Writer::Add(size_t function,
                                          const FunctionTree& tree,
                                          ContextId context) {
  if (function % kFunctionsPerRun == 0) {
    if (packer_.open_bytes() >= kBlockBytes) Seal();
    open_runs_.push_back(function / kFunctionsPerRun);
  }
  ASSIGN_OR_RETURN(functions_->offsets_[function], packer_.Add(tree, context));
  return absl::OkStatus();
}

void PackedFunctions::Writer::Seal() {
  if (open_runs_.empty()) return;
  const char* block = blocks_.emplace_back(packer_.Seal()).data();
  for (const size_t run : open_runs_) {
    functions_->runs_[run] = reinterpret_cast<const uint8_t*>(block);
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

void PackedFunctions::AddMemoryUsage(MemoryUsage& usage) const {
  uint64_t bytes = 0;
  for (const ByteBuffer& block : blocks_) {
    bytes += block.size();
    usage.slack += block.capacity() - block.size();
  }
  usage.nodes += bytes - record_bytes_;
  usage.records += record_bytes_;
  usage.index += (offsets_.capacity() * sizeof(uint32_t)) +
                 (runs_.capacity() * sizeof(const uint8_t*));
}

}  // namespace slimprof::internal
