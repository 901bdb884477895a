// How BinarySource finds where its functions lie.

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "base/errors.h"
#include "base/memory.h"
#include "io/binary/binary_source.h"

namespace slimprof::internal {
namespace {

// Reads an entry of an offset table, with one load if both numbers are short.
[[gnu::always_inline]] inline bool TakeEntry(std::string_view& table,
                                             uint64_t& key, uint64_t& offset) {
  const uint64_t word = table.size() >= sizeof(uint64_t)
                            ? Load<uint64_t>(table.data())
                            : kUlebFlags;
  const uint64_t stops = ~word & kUlebFlags;
  const uint64_t later_stops = stops & (stops - 1);
  if (later_stops == 0) [[unlikely]] {
    Cursor cursor(Region{table});
    key = cursor.Uleb("a name");
    offset = cursor.Uleb("an offset");
    table = cursor.rest();
    return cursor.ok();
  }
  const uint64_t both = JoinUlebBits(word & (later_stops ^ (later_stops - 1)));
  const unsigned key_bits = 7 * ((std::countr_zero(stops) + 1) / 8);
  key = both & ((uint64_t{1} << key_bits) - 1);
  offset = both >> key_bits;
  table.remove_prefix((std::countr_zero(later_stops) + 1) / 8);
  return true;
}

void CheckOffset(Cursor& table, size_t start, uint64_t offset, uint64_t base,
                 const Region& region) {
  if (offset - base < region.bytes.size()) return;
  table.Fail(start, "the function offset ", offset, " is outside the ",
             region.bytes.size(), " bytes of functions");
}

// A bit for each hash that BinarySource::HashKeys() may give for `needed`.
std::vector<bool> FilterFor(std::span<const std::string> needed,
                            const NameTable& names) {
  std::vector<bool> filter(std::bit_ceil(1024 * needed.size()));
  for (const std::string& text : needed) {
    const NameRef name =
        names.guid_only_count() == 0 ? NameRef(text) : GuidOf(text);
    const uint64_t hash =
        names.ordered() ? MixHash(0, Index(names.Find(name).value_or(kNoName)))
                        : HashSpelling(name);
    filter[hash & (filter.size() - 1)] = true;
  }
  return filter;
}

}  // namespace

bool BinarySource::ScanTableFor(std::span<const std::string> needed,
                                const Bodies& bodies, Cursor table) {
  const Region& region = bodies.region;
  const size_t count = table.UlebCount("the number of function offsets", 2);
  // With many names, the filter would cost more than the whole table.
  if (contexts() != nullptr || !table.ok() || needed.size() > count / 16 ||
      size() + count > kMaxIds)
    return false;
  struct Found {
    uint32_t key;
    uint64_t begin;
    uint64_t end;
  };
  std::vector<Found> found;
  const std::vector<bool> filter = FilterFor(needed, names());
  const size_t name_count = names().size();
  std::string_view rest = table.rest();
  constexpr size_t kBatch = 256;
  std::array<uint32_t, kBatch> keys;
  std::array<uint64_t, kBatch> hashes;
  // An entry's offset is also where the function before it ends.
  std::array<uint64_t, kBatch + 1> offsets;
  uint64_t key = 0;
  if (!TakeEntry(rest, key, offsets[0]) || offsets[0] != 0) return false;
  for (size_t left = count; left > 0;) {
    const size_t batch = std::min(left, kBatch);
    for (size_t i = 0; i < batch; ++i) {
      if (key >= name_count) return false;
      keys[i] = static_cast<uint32_t>(key);
      uint64_t end = region.bytes.size();
      if ((--left > 0 && !TakeEntry(rest, key, end)) || end <= offsets[i])
        return false;
      offsets[i + 1] = end;
    }
    HashKeys({keys.data(), batch}, hashes.data());
    for (size_t i = 0, mask = filter.size() - 1; i < batch; ++i) {
      if (filter[hashes[i] & mask])
        found.push_back({keys[i], offsets[i], offsets[i + 1]});
    }
    offsets[0] = offsets[batch];
  }
  if (!rest.empty()) return false;
  // Each gets a section that ends where it does.
  for (const Found& function : found) {
    keys_.push_back(function.key);
    offsets_.push_back(function.begin);
    sections_.push_back({bodies, size()});
    sections_.back().region.bytes = region.bytes.substr(0, function.end);
  }
  return true;
}

absl::Status BinarySource::Scan(const Bodies& bodies, bool most_are_needed) {
  const Region& region = bodies.region;
  Cursor cursor(region);
  while (!cursor.at_end()) {
    if (size() == kMaxIds) return OutOfIds("functions");
    offsets_.push_back(cursor.position());
    if (!bodies.composite) cursor.Uleb("a head count");
    keys_.push_back(ReadKey(cursor));
    RETURN_IF_ERROR(cursor.status());
    SkipNodes(cursor, {&names(), encoding_.has_vtables, bodies.composite});
    RETURN_IF_ERROR(StatusIn(cursor, size() - 1));
    if (!most_are_needed && !region.inflated)
      input_->Release(
          {region.bytes.data() + offsets_.back(), cursor.rest().data()});
  }
  sections_.push_back({bodies, size()});
  return absl::OkStatus();
}

size_t BinarySource::CountUnknownBlocks(const Region& region) const {
  size_t count = 0;
  for (Cursor cursor(region); !cursor.at_end();) {
    ReadKey(cursor);
    count += SkipNodes(cursor, {&names(), encoding_.has_vtables, true});
  }
  return count;
}

absl::Status BinarySource::ScanTable(const Bodies& bodies, Cursor table,
                                     uint64_t base) {
  const size_t first = size();
  const size_t count = table.UlebCount("the number of function offsets", 2);
  if (first + count > kMaxIds) return OutOfIds("functions");
  if (first + count > keys_.capacity()) {
    // An exact fit for each of many sections would copy all that came before.
    const size_t capacity = first + std::max(count, first / 8);
    ReserveToFill(keys_, capacity);
    ReserveToFill(offsets_, capacity);
  }

  while (size() < first + count && table.ok()) {
    keys_.push_back(ReadKey(table));
    const size_t start = table.position();
    const uint64_t offset = table.Uleb("a function offset");
    CheckOffset(table, start, offset, base, bodies.region);
    offsets_.push_back(offset - base);
  }
  return EndSection(bodies, first, table);
}

absl::Status BinarySource::ScanIndexedTable(const Bodies& bodies, Cursor table,
                                            size_t first_name) {
  const size_t first = size();
  if (first + (table.left() / sizeof(uint32_t)) > kMaxIds)
    return OutOfIds("functions");
  for (size_t name = first_name; !table.at_end(); ++name) {
    const size_t start = table.position();
    const uint32_t offset = table.U32("a function offset");
    // It says that the name has no function, which need not be true.
    if (offset == UINT32_MAX) {
      keys_.resize(first);
      offsets_.resize(first);
      return Scan(bodies, /*most_are_needed=*/true);
    }
    CheckOffset(table, start, offset, 0, bodies.region);
    keys_.push_back(static_cast<uint32_t>(name));
    offsets_.push_back(offset);
  }
  return EndSection(bodies, first, table);
}

absl::Status BinarySource::EndSection(const Bodies& bodies, size_t first,
                                      Cursor& table) {
  table.ExpectEnd("the offset table");
  const std::span<const uint64_t> added = std::span(offsets_).subspan(first);
  const bool ascending =
      std::ranges::adjacent_find(added, std::greater_equal()) == added.end();
  if (!ascending) SortByOffset(first);
  if (added.empty() ? !bodies.region.bytes.empty() : added[0] != 0) {
    table.Fail(0, "the offset table leaves out the first function");
  }
  if (!ascending && std::ranges::adjacent_find(added) != added.end()) {
    table.Fail(0, "the offset table gives two functions one offset");
  }
  sections_.push_back({bodies, size()});
  return table.status();
}

// A table of contexts comes in context order. Radix passes sort it several
// times faster than comparisons would.
void BinarySource::SortByOffset(size_t first) {
  std::span<uint64_t> offsets = std::span(offsets_).subspan(first);

  constexpr unsigned kBits = 11;
  std::span<uint32_t> keys = std::span(keys_).subspan(first);
  std::vector<uint64_t> spare_offsets(offsets.size());
  std::vector<uint32_t> spare_keys(keys.size());
  std::span<uint64_t> to_offsets = spare_offsets;
  std::span<uint32_t> to_keys = spare_keys;
  const auto width =
      static_cast<unsigned>(std::bit_width(std::ranges::max(offsets)));
  for (unsigned shift = 0; shift < width; shift += kBits) {
    const auto digit = [shift](uint64_t offset) {
      return (offset >> shift) % (1U << kBits);
    };
    std::array<uint32_t, 1U << kBits> next = {};
    for (const uint64_t offset : offsets) ++next[digit(offset)];
    uint32_t sum = 0;
    for (uint32_t& slot : next) sum += std::exchange(slot, sum);
    for (size_t i = 0; i < offsets.size(); ++i) {
      const uint32_t to = next[digit(offsets[i])]++;
      to_offsets[to] = offsets[i];
      to_keys[to] = keys[i];
    }
    std::swap(offsets, to_offsets);
    std::swap(keys, to_keys);
  }
  if (offsets.data() != spare_offsets.data()) return;
  std::ranges::copy(offsets, to_offsets.begin());
  std::ranges::copy(keys, to_keys.begin());
}

}  // namespace slimprof::internal
