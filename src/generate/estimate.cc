#include "generate/estimate.h"

#include <algorithm>

namespace slimprof::internal::generate {
namespace {

// So that the mean of a block with one sample does not round to 0.
constexpr uint64_t kScale = 16;

// Where the blocks of `range` begin, and its end. A call does not end one.
std::vector<Address> FindBlocks(const program::Code& code,
                                program::AddressRange range) {
  std::vector<Address> starts = {range.begin, range.end};
  code.ForEach(range, [&](Address at, program::Instruction instruction) {
    if (instruction.kind() == program::Kind::kPlain ||
        instruction.kind() == program::Kind::kCall)
      return true;
    starts.push_back(at + instruction.size());
    const Address target = code.TargetOf(at).value_or(kOutside);
    if (target > range.begin && target < range.end) starts.push_back(target);
    return true;
  });
  std::ranges::sort(starts);
  return starts;
}

}  // namespace

std::vector<Count> SpreadOverBlocks(std::span<const Count> samples,
                                    program::Program& program) {
  std::vector<Count> ranges;
  const program::Piece* piece = nullptr;
  std::vector<Address> blocks;
  while (!samples.empty()) {
    const Address address = samples[0].from;
    if (const program::Piece* next = program.functions().PieceAt(address);
        next != piece) {
      piece = next;
      if (piece != nullptr) blocks = FindBlocks(program.code(), piece->range);
    }
    program::AddressRange block = {address, address + 1};
    if (piece != nullptr) {
      const auto end = std::ranges::upper_bound(blocks, address);
      block = {end[-1], *end};
    }
    WideSum sum = 0;
    for (; !samples.empty() && samples[0].from < block.end;
         samples = samples.subspan(1))
      sum += samples[0].count;
    size_t instructions = 0;
    Address last = address;
    program.code().ForEach(block, [&](Address at, program::Instruction) {
      ++instructions;
      last = at;
      return true;
    });
    instructions = std::max<size_t>(instructions, 1);
    ranges.push_back(
        {kNoContext, block.begin, last,
         Saturate(((kScale * sum) + instructions - 1) / instructions)});
  }
  return ranges;
}

}  // namespace slimprof::internal::generate
