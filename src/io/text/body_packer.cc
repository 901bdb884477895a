#include "io/text/body_packer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/bytes.h"
#include "io/text/grammar.h"

namespace slimprof::internal {
namespace {

// A line that begins before the limit can be read this far without a check.
constexpr size_t kReadAhead = 96;
constexpr uint64_t kEachByte = 0x0101010101010101;

// Null unless `at` begins with 1 to 19 digits. Lengths are hard to predict, so
// up to 7 digits take no branch.
[[gnu::always_inline]] inline const char* ScanNumber(const char* at,
                                                     uint64_t& value) {
  uint64_t digits = Load<uint64_t>(at) ^ ('0' * kEachByte);
  const uint64_t others =
      (digits | (digits + (6 * kEachByte))) & (0xf0 * kEachByte);
  if (others == 0) [[unlikely]] {
    const auto [end, error] = std::from_chars(at, at + 20, value);
    return end == at + 20 ? nullptr : end;
  }
  const unsigned length = std::countr_zero(others) / 8;
  if (length == 0) return nullptr;
  digits <<= 64 - (8 * length);
  digits = ((digits * 10) + (digits >> 8U)) & 0x00ff00ff00ff00ff;
  digits = ((digits * 100) + (digits >> 16U)) & 0x0000ffff0000ffff;
  value = ((digits * 10000) + (digits >> 32U)) & 0xffffffff;
  return at + length;
}

// "LINE[.DISCRIMINATOR]: ".
[[gnu::always_inline]] inline const char* ScanLocation(const char* at,
                                                       LineLocation& where) {
  uint64_t line = 0;
  uint64_t discriminator = 0;
  at = ScanNumber(at, line);
  if (at != nullptr && *at == '.') at = ScanNumber(at + 1, discriminator);
  if (at == nullptr || std::memcmp(at, ": ", 2) != 0 || line > kMaxLineOffset ||
      discriminator > UINT32_MAX)
    return nullptr;
  where = {static_cast<uint32_t>(line), static_cast<uint32_t>(discriminator)};
  return at + 2;
}

// "NAME:TOTAL", from `at` to the line feed at `feed`. Empty if it is anything
// else.
[[gnu::always_inline]] inline std::string_view ScanInlinee(const char* at,
                                                           const char* feed,
                                                           uint64_t& total) {
  const char* digits = feed[-1] == '\r' ? feed - 1 : feed;
  while (IsDigit(digits[-1])) --digits;
  if (digits[-1] != ':' || ScanNumber(digits, total) == nullptr) return {};
  const std::string_view name(at, digits - 1);
  return name.starts_with(kVtablesKeyword) ? std::string_view() : name;
}

}  // namespace

BodyPacker::BodyPacker(NamePool& names, size_t input_bytes)
    : names_(names),
      known_(std::clamp<size_t>(std::bit_ceil(input_bytes / 1024), 16, 8192)) {
  // Real files have a new name in about every kilobyte.
  names.Reserve(std::min<size_t>(input_bytes / 512, 1U << 18U));
}

[[gnu::always_inline]] inline BodyPacker::Line BodyPacker::LineAt(
    const char* at) const {
  for (const char* block = at; block < limit_; block += 16) {
    const uint64_t first = Load<uint64_t>(block) ^ (' ' * kEachByte);
    const uint64_t second = Load<uint64_t>(block + 8) ^ (' ' * kEachByte);
    const unsigned spaces = (std::countr_zero(first) +
                             (first == 0 ? std::countr_zero(second) : 0)) /
                            8;
    if (spaces < 16)
      return {block + spaces, static_cast<size_t>(block + spaces - at)};
  }
  return {};
}

// A few words choose the slot. If they collide, it only costs a full lookup.
[[gnu::always_inline]] inline NameId BodyPacker::Intern(std::string_view text) {
  const size_t word = std::min<size_t>(text.size(), 8);
  const auto at = [&](size_t offset) {
    return Load<uint64_t>(text.data() + offset) & kByteMasks[word];
  };
  const size_t last = text.size() - word;
  const uint64_t hash =
      MixHash(at(last) + text.size(), std::rotl(at(last / 2), 21) ^
                                          std::rotl(at(last - (last / 4)), 42) ^
                                          at(last / 4));
  KnownName& known = known_[hash & (known_.size() - 1)];
  if (std::string_view(known.text, known.size) == text) return known.id;
  const uint64_t full_hash = HashSpelling(text);
  NameId id = names_.FindSpelling(text, full_hash).value_or(kNoName);
  if (id == kNoName && text.find('\r') == std::string_view::npos &&
      text.find('\0') == std::string_view::npos) {
    id = names_.Intern(text, full_hash).value_or(kNoName);
  }
  if (id != kNoName)
    known = {names_.Get(id).text().data(), static_cast<uint32_t>(text.size()),
             id};
  return id;
}

BodyPacker::Line BodyPacker::AddTargets(const char* at, LineLocation where) {
  if (at >= limit_) return {};
  std::string_view text(at, limit_);
  targets_.clear();
  for (std::string_view line = SkipSpaces(ConsumeLine(text)); !line.empty();) {
    auto& [name, count] = targets_.emplace_back();
    if (!ConsumeNamedCount(line, name, count)) return {};
  }
  std::ranges::sort(targets_);
  for (size_t i = 0; i < targets_.size(); ++i) {
    const auto& [name, count] = targets_[i];
    // At the limit, the line may go on.
    const NameId id = text.empty() || (i > 0 && targets_[i - 1].first == name)
                          ? kNoName
                          : Intern(name);
    if (id == kNoName) return {};
    *open_->targets.Push(1) = {where, id, count};
  }
  return LineAt(text.data());
}

BodyPacker::Line BodyPacker::PackNode(Line line, size_t depth, NameId name,
                                      uint64_t total, uint32_t& offset) {
  NodePacker::OpenNodes& open = *open_;
  const NodePacker::OpenNodes::Marks marks = open.Mark();
  NodeHash hash(name, total);
  uint64_t least_record = 0;
  std::pair<uint64_t, std::string_view> last_inlinee;
  while (line.depth == depth) {
    LineLocation where;
    const char* at = ScanLocation(line.content, where);
    if (at == nullptr) return {};
    uint64_t count = 0;
    if (IsDigit(*at)) {
      at = ScanNumber(at, count);
      if (at == nullptr ||
          Ordinal(where) < std::exchange(least_record, Ordinal(where) + 1))
        return {};
      *open.records.Push(1) = {where, count};
      hash.Add(where, count);
      if (*at == '\r' && at[1] == '\n') ++at;
      line = *at == '\n'  ? LineAt(at + 1)
             : *at == ' ' ? AddTargets(at, where)
                          : Line();
      continue;
    }
    if (at >= limit_ || depth > kMaxInlineDepth) return {};
    PrefetchAhead({at, limit_});
    const auto* feed =
        static_cast<const char*>(std::memchr(at, '\n', limit_ - at));
    if (feed == nullptr) return {};
    const std::pair inlinee(Ordinal(where), ScanInlinee(at, feed, count));
    if (inlinee.second.empty() ||
        inlinee <= std::exchange(last_inlinee, inlinee))
      return {};
    const NameId callee = Intern(inlinee.second);
    if (callee == kNoName) return {};
    uint32_t placed = 0;
    line = PackNode(LineAt(feed + 1), depth + 1, callee, count, placed);
    *open.inlinees.Push(1) = {where, placed};
    hash.Add(where, placed);
  }
  if (line.content == nullptr || line.depth > depth) return {};
  offset = packer_->PlaceNode(open.Take(marks, name, total), hash);
  return line;
}

std::optional<uint32_t> BodyPacker::Pack(std::string_view& text, NameId name,
                                         uint64_t total, NodePacker& packer) {
  if (text.size() <= kReadAhead) return std::nullopt;
  packer_ = &packer;
  open_ = &packer.StartNodes();
  // No function can then have too many entries.
  limit_ = text.data() + std::min(text.size() - kReadAhead, kMaxTreeEntries);
  uint32_t offset = 0;
  const Line next = PackNode(LineAt(text.data()), 1, name, total, offset);
  // After a blank line or a comment, the body may go on.
  if (next.content == nullptr ||
      std::string_view("\n\r\t#\xef").find(*next.content) !=
          std::string_view::npos)
    return std::nullopt;
  text.remove_prefix(next.content - text.data());
  return offset;
}

}  // namespace slimprof::internal
