// What a profile holds, in flat arrays: one file as it was read, or a sum.
#ifndef SLIMPROF_INSTR_STORE_RECORDS_H_
#define SLIMPROF_INSTR_STORE_RECORDS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "instr/store/layout.h"
#include "instr/store/uniformity.h"
#include "slimprof/instr.h"
#include "slimprof/internal/name_id.h"

namespace slimprof::internal::instr {

inline constexpr uint32_t kNone = 0xffffffff;

// Positions in one of a table's arrays.
struct Slice {
  size_t begin = 0;
  size_t size = 0;
};

struct Site {
  size_t begin = 0;
  uint32_t size = 0;
  // The rest is for a sum.
  uint32_t room = 0;
  bool by_value = false;  // Else the values are in the order of their file.
  bool has_repeats = false;
  bool is_large = false;  // Then they are in no order, and have an index.
};

// What most records lack.
struct Extras {
  Slice bitmap = {};
  std::array<Slice, kValueKinds> sites = {};
  uint32_t uniformity = kNone;
  // The rest is for a sum. Adding zeros to a counter above the cap has an
  // effect.
  bool above_cap = false;
  bool met_again = false;
};

struct Record {
  // In a sum: the first input that had counts for it, or else the first that
  // had it. A sum has no other use for `in_sum`.
  uint32_t& lead_input() { return in_sum; }
  uint32_t lead_input() const { return in_sum; }

  Guid guid;
  uint64_t hash;
  size_t first_counter;
  uint32_t counter_count;  // Never 0.
  NameId name;
  uint32_t extras = kNone;
  // In a file, the record of the sum that has this key, if that is known.
  uint32_t in_sum = kNone;
};

struct RecordTable {
  std::span<const uint64_t> CountersOf(const Record& record) const {
    return {counters.data() + record.first_counter, record.counter_count};
  }
  std::span<uint64_t> CountersOf(const Record& record) {
    return {counters.data() + record.first_counter, record.counter_count};
  }
  const Extras& ExtrasOf(const Record& record) const {
    static constexpr Extras kNoExtras;
    return record.extras == kNone ? kNoExtras : extras[record.extras];
  }
  std::span<const uint8_t> BitmapOf(const Record& record) const {
    if (record.extras == kNone) return {};
    const Slice bitmap = extras[record.extras].bitmap;
    return {bitmaps.data() + bitmap.begin, bitmap.size};
  }
  std::span<const Site> SitesOf(const Record& record, size_t kind) const {
    if (record.extras == kNone) return {};
    const Slice of_kind = extras[record.extras].sites[kind];
    return {sites.data() + of_kind.begin, of_kind.size};
  }
  std::span<const ValueCount> ValuesOf(const Site& site) const {
    return {values.data() + site.begin, site.size};
  }
  std::span<ValueCount> ValuesOf(const Site& site) {
    return {values.data() + site.begin, site.size};
  }
  const Uniformity& UniformityOf(const Record& record) const {
    static const Uniformity kNoUniformity;
    const uint32_t index = ExtrasOf(record).uniformity;
    return index == kNone ? kNoUniformity : uniformities[index];
  }
  bool IsPseudo(const Record& record) const {
    return counters[record.first_counter] > kCounterCap;
  }

  // Gives `record` some if it has none.
  Extras& MakeExtras(Record& record) {
    if (record.extras != kNone) return extras[record.extras];
    record.extras = static_cast<uint32_t>(extras.size());
    return extras.emplace_back();
  }
  Uniformity& MakeUniformity(Record& record) {
    uint32_t& index = MakeExtras(record).uniformity;
    if (index != kNone) return uniformities[index];
    index = static_cast<uint32_t>(uniformities.size());
    return uniformities.emplace_back();
  }
  // Keeps the capacity.
  void Clear() {
    records.clear();
    counters.clear();
    extras.clear();
    bitmaps.clear();
    sites.clear();
    values.clear();
    uniformities.clear();
    met_again.clear();
  }

  std::vector<Record> records;
  std::vector<uint64_t> counters;
  std::vector<Extras> extras;
  std::vector<uint8_t> bitmaps;
  std::vector<Site> sites;
  std::vector<ValueCount> values;
  std::vector<Uniformity> uniformities;
  // In a file, the extras of the sum's records to which it adds no count. That
  // still changes the order of their values.
  std::vector<uint32_t> met_again;
};

// The functions of one run, in the order in which each was first called.
struct Trace {
  uint64_t weight = 1;
  std::vector<Guid> functions = {};
};

// All of a profile but its records.
struct Properties {
  uint64_t flags = 0;
  std::vector<std::string> binary_ids = {};
  std::vector<NameId> vtable_names = {};
  std::vector<Trace> traces = {};
  uint64_t traces_seen = 0;
};

enum class FileFormat : uint8_t { kEmpty, kRaw, kIndexed, kText };

// Ends the warning for a raw file that has sites, and nothing of their values.
inline constexpr std::string_view kLacksValues =
    ": it has no value data, as in continuous mode; only its counters count";

// One input, whole and checked. Its records are in file order, and keys may
// repeat.
struct InstrFile {
  FileFormat format = FileFormat::kEmpty;
  // 0 for text. The profiles in one raw file may differ.
  uint32_t version = 0;
  uint32_t oldest_version = 0;
  bool marked_front_end = false;  // By `:fe`, in text.
  // The flags that decide which edges are counted, of any IR profile in a raw
  // file.
  std::optional<uint64_t> edge_flags = {};
  // These two also count what a merge has left out of `table`.
  uint64_t size = 0;
  size_t record_count = 0;
  Properties properties = {};
  RecordTable table = {};
  std::vector<std::string> warnings = {};
};

}  // namespace slimprof::internal::instr

#endif  // SLIMPROF_INSTR_STORE_RECORDS_H_
