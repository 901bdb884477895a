#include "io/binary/transcoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

namespace slimprof::internal {
namespace {

// The most that is read between two checks of the position: four numbers.
constexpr size_t kReadAhead = 4 * sizeof(uint64_t);

// Its steps take the position and return the next, or null to give up.
class Transcoder {
 public:
  using Position = const uint8_t*;

  struct Placed {
    NameId name;
    uint32_t offset;
    size_t height;
  };

  Transcoder(const TranscoderInput& input, NodePacker& packer)
      : input_(input),
        packer_(packer),
        origins_(packer.origins(input.section.size())),
        end_(reinterpret_cast<Position>(input.function.data() +
                                        input.function.size())),
        stacks_(packer.StartNodes()) {}

  [[gnu::always_inline]] Position Subtree(Position at, size_t depth,
                                          Placed& placed) {
    if (at > end_) return nullptr;
    const Position start = at;
    const uint64_t name = Number(at);
    if (name >= input_.name_count) return nullptr;
    placed.name = MapName(name);
    // The encoding ends by itself, so equal bytes are an equal subtree.
    NodePacker::Origin& origin =
        origins_[MixHash(0, Load<uint64_t>(start)) & (origins_.size() - 1)];
    if (Matches(origin, start)) {
      placed.offset = origin.offset;
      placed.height = origin.height;
      return start + origin.size;
    }
    at = NewNode(at, depth, placed);
    if (at != nullptr && at - start <= UINT16_MAX) {
      origin = {Load<decltype(origin.first)>(start), start, placed.offset,
                static_cast<uint16_t>(at - start),
                static_cast<uint16_t>(placed.height)};
    }
    return at;
  }

  Position end() const { return end_; }

 private:
  [[gnu::always_inline]] bool Matches(const NodePacker::Origin& origin,
                                      Position start) const {
    const size_t known = std::min<size_t>(origin.size, origin.first.size());
    return SameFewBytes(origin.first.data(), start, known) &&
           IsOurs(origin.bytes) && origin.size <= end_ - start &&
           (origin.size == known ||
            std::memcmp(origin.bytes + known, start + known,
                        origin.size - known) == 0);
  }

  // In another file, the same bytes stand for other names.
  bool IsOurs(Position bytes) const {
    return reinterpret_cast<uintptr_t>(bytes) -
               reinterpret_cast<uintptr_t>(input_.section.data()) <
           input_.section.size();
  }

  // A number of more than 8 bytes spoils the function.
  [[gnu::always_inline]] uint64_t Number(Position& at) {
    if (*at < 0x80) [[likely]]
      return *at++;
    return LongNumber(at);
  }
  [[gnu::always_inline]] uint64_t LongNumber(Position& at) {
    const auto word = Load<uint64_t>(at);
    spoiled_ |= (~word & kUlebFlags) == 0;
    return TakeWordUleb(word, at);
  }

  [[gnu::always_inline]] LineLocation Location(Position& at) {
    const uint64_t line = Number(at);
    const uint64_t discriminator = Number(at);
    spoiled_ |= (line > kMaxLineOffset) | (discriminator > UINT32_MAX);
    return {static_cast<uint32_t>(line), static_cast<uint32_t>(discriminator)};
  }

  NameId MapName(uint64_t name) const {
    return input_.name_map.empty() ? ToNameId(name) : input_.name_map[name];
  }
  bool Fits(Position at, uint64_t count, uint64_t least_bytes) const {
    return at <= end_ &&
           count * least_bytes <= static_cast<uint64_t>(end_ - at);
  }

  Position Targets(Position at, LineLocation where, uint64_t count) {
    if (!Fits(at, count, 2)) return nullptr;
    const std::span<NamedCount> targets(stacks_.targets.Push(count), count);
    for (NamedCount& target : targets) {
      const uint64_t name = Number(at);
      if (name >= input_.name_count) return nullptr;
      target = {where, MapName(name), Number(at)};
      if (at > end_) return nullptr;
    }
    std::ranges::sort(targets, {}, &NamedCount::name);
    return std::ranges::adjacent_find(targets, {}, &NamedCount::name) ==
                   targets.end()
               ? at
               : nullptr;
  }

  [[gnu::always_inline]] Position Records(Position at) {
    const uint64_t count = Number(at);
    if (!Fits(at, count, 4)) return nullptr;
    uint64_t least = 0;
    for (Record& record : std::span(stacks_.records.Push(count), count)) {
      const LineLocation where = Location(at);
      record = {where, LongNumber(at)};
      spoiled_ |= Ordinal(where) < least;
      least = Ordinal(where) + 1;
      if (const uint64_t targets = Number(at); targets != 0) [[unlikely]] {
        at = Targets(at, where, targets);
        if (at == nullptr) return nullptr;
      }
      if (at > end_) return nullptr;
    }
    return at;
  }

  Position NewNode(Position at, size_t depth, Placed& placed) {
    const NodePacker::OpenNodes::Marks marks = stacks_.Mark();
    const uint64_t total = LongNumber(at);
    at = Records(at);
    if (at == nullptr) return nullptr;
    uint64_t left = Number(at);
    placed.height = 0;
    for (std::pair<uint64_t, size_t> least; left > 0; --left) {
      if (at > end_ || depth == kMaxInlineDepth) return nullptr;
      const LineLocation where = Location(at);
      Placed inlinee;
      at = Subtree(at, depth + 1, inlinee);
      if (at == nullptr || std::pair<uint64_t, size_t>(
                               Ordinal(where), Index(inlinee.name)) < least)
        return nullptr;
      least = {Ordinal(where), size_t{Index(inlinee.name)} + 1};
      placed.height = std::max(placed.height, inlinee.height + 1);
      *stacks_.inlinees.Push(1) = {where, inlinee.offset};
    }
    if (spoiled_ || at > end_ || depth + placed.height > kMaxInlineDepth)
      return nullptr;
    placed.offset = packer_.AppendNode(stacks_.Take(marks, placed.name, total));
    return at;
  }

  const TranscoderInput& input_;
  NodePacker& packer_;
  std::span<NodePacker::Origin> origins_;
  Position end_;
  NodePacker::OpenNodes& stacks_;
  bool spoiled_ = false;
};

}  // namespace

std::optional<uint32_t> Transcode(const TranscoderInput& input,
                                  NodePacker& packer) {
  const size_t after = input.section.data() + input.section.size() -
                       (input.function.data() + input.function.size());
  if (after < kReadAhead || input.function.size() > kMaxTreeEntries)
    return std::nullopt;
  Transcoder transcoder(input, packer);
  Transcoder::Placed root = {};
  const uint8_t* end = transcoder.Subtree(
      reinterpret_cast<const uint8_t*>(input.function.data()), 0, root);
  return end == transcoder.end() ? std::optional(root.offset) : std::nullopt;
}

}  // namespace slimprof::internal
